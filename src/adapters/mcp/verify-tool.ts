import { segment } from "../../base/api-client.js";
import { DeconflictError } from "../../model/errors.js";
import type { CulpritSearch } from "../../model/verification.js";
import { isFinished } from "../../model/verification.js";
import type { Answer } from "./answer.js";
import { coverageDigest, digest, labelled, SHOWN } from "./answer.js";
import { Branch, Name, tool } from "./tool.js";

const OUTPUT_LINES = 20;

const ENDINGS = {
  clean: ["The merged work passes.", "Carry on."],
  conflict: [
    "The merged work fails.",
    "If your branch is named, mend the failure there, commit, and call verify_work again.",
  ],
  unknown: [
    "Unknown: not all of the work could be verified.",
    "Do not take this as a pass. Fix the cause and ask again.",
  ],
} as const;

const NOTHING_RAN = [
  "No verifier ran, since there is no committed work that one reads.",
  "If you expected a run, commit your work and name its branch in refs.",
] as const;

function searchAnswer(search: CulpritSearch): Answer {
  const { verification_id, status, outcome, error, runs, culprits, broken_alone, unverified, verified } = search;
  if (!isFinished(search)) {
    return {
      lines: [`Still ${status}, after ${runs} runs.`],
      nextStep: `Go on working, and call verify_work later with verification_id ${verification_id}.`,
      data: { verification_id, status, outcome, runs },
    };
  }
  const findings = [...culprits, ...broken_alone].flatMap((each) => each.findings);
  const { lines, data } = digest(findings, search.warnings);
  const output =
    findings[0]?.evidence
      .find(({ path }) => path === "")
      ?.text.split("\n")
      .slice(0, OUTPUT_LINES) ?? [];
  const coverage = coverageDigest(search);
  const [headline, nextStep] = outcome === "clean" && runs + search.reused === 0 ? NOTHING_RAN : ENDINGS[outcome];
  return {
    lines: [
      headline,
      ...(error ? [`Error: ${error}`] : []),
      ...lines,
      ...output.map((line) => `  | ${line}`),
      ...labelled(
        "Not verified",
        unverified.map(({ ref, code }) => `${ref} (${code})`),
      ),
      coverage.line,
    ],
    nextStep,
    data: {
      verification_id,
      status,
      outcome,
      error,
      runs,
      verified_count: verified.length,
      culprits: culprits.slice(0, SHOWN).map(({ refs }) => refs),
      broken_alone: broken_alone.slice(0, SHOWN).map(({ ref }) => ref),
      ...data,
      coverage: coverage.data,
    },
  };
}

export const verifyWork = tool({
  name: "verify_work",
  description:
    "Run the project's compiler and tests on work merged into the base, and learn which branches fail, alone or only " +
    "together. Slower than check_branch, and it sees more.",
  readOnly: true,
  input: {
    refs: Branch.array()
      .optional()
      .describe("Your branch, and any others; the commits of all work in flight by default"),
    base_ref: Branch.optional().describe("Where the work will land; the base branch by default"),
    verifier: Name.optional().describe("Only this verifier, such as `typescript`"),
    verification_id: Name.optional().describe("In place of the rest: read an earlier call that had not ended"),
  },
  async run({ verification_id: id, ...request }, api) {
    const search = await (id === undefined
      ? api.send<CulpritSearch>("POST", "/verifications", request)
      : api.get<CulpritSearch>(`/verifications/${segment(id)}`));
    if (!search.culprits) throw new DeconflictError("invalid_request", `${id} did not come from verify_work`);
    return searchAnswer(search);
  },
});
