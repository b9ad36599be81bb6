import { compareText, groupBy } from "../../base/collections.js";
import { maskSecrets } from "../../code/secrets.js";
import type { Merge } from "../../git/index.js";
import { compare } from "../../judge/compare.js";
import type { GitInquiry } from "../../judge/inquiry.js";
import { conflictedFiles } from "../../judge/inquiry.js";
import { Inspection } from "../../judge/inspection.js";
import { plainName } from "../../judge/verification/findings.js";
import type { RunAccount } from "../../judge/verification/trials.js";
import type { TreeReport, VerifiedBreak } from "../../judge/verification/verify.js";
import { requiredVerifiers, verifyFleet, verifyTree } from "../../judge/verification/verify.js";
import { DeconflictError } from "../../model/errors.js";
import type { RepoSettings } from "../../model/settings.js";
import type { SearchAnswer, SearchRequest, TreeAnswer, VerifyRequest } from "../../model/verification.js";
import { isCommand, TYPESCRIPT } from "../../model/verifier.js";
import { NOT_MERGED } from "../../verify/search.js";
import type { BaseView } from "../../work/survey.js";
import type { Work } from "../../work/work.js";
import { committedPart } from "../../work/work.js";
import type { CheckContext } from "../checks/context.js";
import { resolveLanding } from "../checks/context.js";
import { overFleet } from "../fleet/over-fleet.js";

/** An answer, and the breaks in it with the base that they were seen on. */
export interface Verified<Answer> {
  answer: Answer;
  base?: Work;
  breaks: VerifiedBreak[];
}

const SKIPPED = { code: "verifiers_skipped", message: "the work touches no file that a verifier reads, so none ran" };
const NOT_RUN = { base_ref: "", base_sha: "", ...new Inspection("off").conclude(false), outcome: "unknown" as const };

export function pendingVerdict({ base_ref = "", topic_ref }: VerifyRequest): TreeAnswer {
  const shas = { topic_sha: "", merged_tree_sha: "", projected_sha: "" };
  const run = { test_command: "", test_returncode: -1, output_tail: "" };
  return {
    schema: "mac.projected_merge_contract_gate.v1",
    passed: false,
    ...NOT_RUN,
    base_ref,
    topic_ref,
    ...shas,
    ...run,
    findings: [],
  };
}

export function pendingSearch({ base_ref = "" }: SearchRequest): SearchAnswer {
  return { ...NOT_RUN, base_ref, verified: [], broken_alone: [], culprits: [], unverified: [] };
}

/** Verifies the tree that these make, for an answer that fails closed. */
export async function verifyOrFail(
  inquiry: GitInquiry,
  works: Work[],
  account: RunAccount,
  name?: string,
): Promise<TreeReport> {
  const report = await verifyTree(inquiry, works, await requiredVerifiers(inquiry, name), account);
  if (report.doubts[0] && report.breaks.length === 0) inquiry.inspection.failToVerify(report.doubts[0]);
  if (!report.shown) inquiry.inspection.note([SKIPPED]);
  return report;
}

/** Whether one ref passes the verifiers once it has landed. */
export async function inspectVerify(
  context: CheckContext,
  request: VerifyRequest,
  account: RunAccount,
): Promise<Verified<TreeAnswer>> {
  const inspection = new Inspection("off");
  const verified: Verified<TreeAnswer> = { answer: pendingVerdict(request), breaks: [] };
  const { answer } = verified;
  let isMerged = true;
  await context.repo
    .currentView(
      async (view) => {
        const { base, topic, ends } = await resolveLanding(context, view, request, inspection);
        Object.assign(answer, ends);
        if (!base || !topic) return;
        const inquiry = { ...context, git: { view, base }, inspection };
        const [{ withBase }, merge] = await Promise.all([
          compare(inquiry, topic),
          view.engine.projector.merge(base.commit, topic.commit),
        ]);
        isMerged = withBase.clashes.length === 0;
        answer.findings = withBase.findings;
        if (!isMerged) return void Object.assign(answer, { output_tail: conflictedFiles(withBase).join("\n") });
        Object.assign(answer, {
          merged_tree_sha: merge.tree,
          projected_sha: await projectedSha(inquiry.git, topic, merge),
        });
        const { breaks, shown } = await verifyOrFail(inquiry, [topic], account, request.verifier);
        Object.assign(verified, { base, breaks });
        answer.findings = breaks.flatMap(({ findings }) => findings);
        if (!shown) return;
        const { verifier, result } = shown;
        if (isCommand(verifier))
          Object.assign(answer, {
            test_command: maskSecrets(verifier.run),
            test_returncode: result.exit_code,
            output_tail: result.output,
          });
        else {
          // The compiler's other diagnostics are the base's, or come from dependencies that are not installed.
          const output_tail = breaks[0]?.findings[0]?.description ?? "";
          Object.assign(answer, {
            test_command: verifier.name,
            test_returncode: result.problem ? -1 : Number(output_tail !== ""),
            output_tail,
          });
        }
      },
      context.worktree,
      [request.base_ref, request.topic_ref],
    )
    .catch((error) => {
      account.signal.throwIfAborted();
      inspection.fail(error);
    });
  Object.assign(answer, inspection.conclude(!isMerged || verified.breaks.length > 0));
  if (!isMerged) Object.assign(answer, { error: NOT_MERGED.message, error_code: NOT_MERGED.code });
  answer.passed = answer.outcome === "clean";
  return verified;
}

async function projectedSha({ view, base }: BaseView, { commit }: Work, { tree }: Merge): Promise<string> {
  const { sha } = base.commit;
  const forks = await view.engine.graph.mergeBases(sha, commit.sha);
  if (forks.includes(commit.sha)) return sha;
  return forks.includes(sha) ? commit.sha : view.engine.shadow.commit(tree, [sha, commit.sha]).sha;
}

/** Which refs fail the verifiers, alone or together. Only the background has `isChosen`, which leaves some work out. */
export async function inspectSearch(
  context: CheckContext,
  request: SearchRequest,
  account: RunAccount,
  isChosen?: (work: Work) => boolean,
): Promise<Verified<SearchAnswer>> {
  const { verifier, ...fleet } = request;
  const found: Omit<Verified<never>, "answer"> = { breaks: [] };
  const { verified, broken_alone, culprits, unverified } = pendingSearch(request);
  let commits: { ref: string; sha: string }[] = [];
  const { unchecked, ...answer } = await overFleet(
    { ...context, signal: account.signal },
    { ...fleet, logical: "off" },
    { verified, broken_alone, culprits, unverified },
    async (inquiry, all) => {
      // By its branch, since a worktree's name would stand for the uncommitted changes too.
      const committed = all.map((work) => ({ ...committedPart(work), name: plainName(work) }));
      const works = request.refs ? all : committed.filter((work) => isChosen?.(work) ?? true);
      commits = works.map(({ name, commit }) => ({ ref: name, sha: commit.sha }));
      const { breaks, doubts } = await verifyFleet(inquiry, works, await requiredVerifiers(inquiry, verifier), account);
      Object.assign(found, { base: inquiry.git.base, breaks });
      const blamed = new Set(breaks.flatMap((each) => each.works));
      const sets = [...groupBy(breaks, (each) => JSON.stringify(each.works.map(({ name }) => name).sort()))].sort(
        ([a], [b]) => compareText(a, b),
      );
      for (const [key, same] of sets) {
        const [refs, findings] = [JSON.parse(key) as string[], same.flatMap((each) => each.findings)];
        if (refs.length > 1) culprits.push({ refs, findings });
        else broken_alone.push({ ref: refs[0] as string, findings });
      }
      for (const work of works.filter((each) => !blamed.has(each))) {
        const doubt = doubts.get(work);
        if (doubt) unverified.push({ ref: work.name, ...doubt });
        else verified.push(work.name);
      }
      // A mistyped pattern must not read as a pass.
      if (doubts.size > 0 || (works.length === 0 && request.refs?.length)) inquiry.inspection.markPartial();
      if (works.length > 0 && account.runs + account.reused + doubts.size === 0) inquiry.inspection.note([SKIPPED]);
      return { answer: { verified, broken_alone, culprits, unverified }, conflict: breaks.length > 0 };
    },
    !isChosen,
  );
  const { error, error_code, coverage, warnings } = answer;
  for (const { ref } of error ? commits : []) unverified.push({ ref, code: error_code, message: error });
  for (const ref of unchecked) {
    const code = coverage.gaps.findLast((gap) => gap.ref === ref)?.code ?? "";
    const message = warnings.find((warning) => warning.code === code && warning.message.includes(ref))?.message ?? "";
    unverified.push({ ref, code, message });
  }
  return { answer: { ...answer, commits }, ...found };
}

export function requireKnown(
  { name: repo, verifiers = [], typescript = true }: RepoSettings,
  name: string | undefined,
): void {
  const names = [...(typescript ? [TYPESCRIPT] : []), ...verifiers].map((verifier) => verifier.name);
  if (name === undefined || names.includes(name)) return;
  throw new DeconflictError("invalid_request", `'${repo}' has no verifier named '${name}'`, {
    field: "verifier",
    hint: `it has ${names.join(", ") || "none"}`,
  });
}
