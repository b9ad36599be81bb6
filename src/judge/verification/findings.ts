import { posix } from "node:path";
import { structuredPatch } from "diff";
import { decodeBlob } from "../../base/text.js";
import { shellLine, someOf } from "../../base/wording.js";
import type { Change } from "../../git/index.js";
import { changedFiles } from "../../git/index.js";
import type { Evidence, Finding } from "../../model/finding.js";
import { LIMITS } from "../../model/limits.js";
import type { ReportedFailure, Verifier } from "../../model/verifier.js";
import { isCommand } from "../../model/verifier.js";
import type { FailingSet } from "../../verify/causes.js";
import type { BaseView } from "../../work/survey.js";
import type { Work } from "../../work/work.js";
import { taskIdsOf } from "../../work/work.js";
import { assigned, revisionOf } from "../findings/actions.js";
import { quote, remark } from "../findings/evidence.js";

const FAILURES_QUOTED = 5;
const FILES_PER_SIDE = 3;
const DIFFED_BYTES = 256 * 1024;
const DIFFED_EDITS = 400;
const HEADLINE_CHARS = 300;

const wordsOf = (text: string) => new Set(text.match(/[\p{L}\p{N}_$-]{2,}/gu));

/** The word by which other files refer to a file. */
function stemOf(path: string): string {
  const { dir, name } = posix.parse(path);
  return /^(index|mod|lib|main|__init__)$/.test(name) ? posix.basename(dir) || name : (name.split(".")[0] ?? name);
}

/** Tells whether the failures, or the files that they are in, name a file. */
export async function namedBy(
  { view, base }: BaseView,
  failures: Pick<ReportedFailure, "path" | "message">[],
  writers: Work[],
) {
  const names = failures.flatMap(({ path }) =>
    path ? [...writers, base].map(({ commit }) => `${commit.sha}:${path}`) : [],
  );
  const blobs = await view.engine.objects.blobs(names, DIFFED_BYTES);
  const words = wordsOf(
    [...failures.map(({ message }) => message), ...blobs.map((blob) => blob && decodeBlob(blob))].join("\n"),
  );
  return (path: string) => words.has(stemOf(path));
}

/** `sides` are the cause's work, after the base where that is a side. */
export async function failureFinding(
  git: BaseView,
  verifier: Verifier,
  cause: FailingSet<Work>,
  sides: Work[],
): Promise<Finding> {
  const { items, result } = cause;
  const failures = cause.failures.slice(0, FAILURES_QUOTED);
  const clues = failures.length > 0 ? failures : [{ id: "", path: "", line: 0, message: result.output }];
  const isNamed = await namedBy(git, clues, items);
  const last = items.at(-1) as Work;
  const quotes = await Promise.all(
    sides.map(async (side) => {
      const { own, upstream } = await git.view.engine.projector.fork(
        git.base.commit,
        (side === git.base ? last : side).commit,
      );
      const changes = changedFiles(side === git.base ? upstream : own);
      const failing = changes.filter(({ path }) => failures.some((failure) => failure.path === path));
      const related = failing.length > 0 ? failing : changes.filter(({ path }) => isNamed(path));
      // Of all that the base has gained, a few files taken at random would only mislead.
      const chosen = related.length > 0 || (side === git.base && changes.length > FILES_PER_SIDE) ? related : changes;
      return Promise.all(chosen.slice(0, FILES_PER_SIDE).map((change) => quoteChange(git, side, change, clues)));
    }),
  );
  const located = failures.filter(({ path }) => path);
  const writerOf = (path: string) =>
    sides.findLast((_, index) => quotes[index]?.some((each) => each.path === path)) ?? last;
  const evidence = [
    ...quotes.flatMap((ofSide) => ofSide.slice(0, 1)),
    ...located.map(({ path, message }) => remark(writerOf(path), path, message.slice(0, LIMITS.evidenceChars))),
    ...(isCommand(verifier)
      ? [{ ...remark(last, "", ""), text: result.output.slice(0, 2 * LIMITS.evidenceChars) || "(no output)" }]
      : []),
    ...quotes.flatMap((ofSide) => ofSide.slice(1)),
  ];
  const { what, next } = wordingOf(verifier, sides, git.base);
  const further = sides.slice(2).map(plainName);
  const actions = items.map((side) => {
    const rivals = sides.filter((other) => other !== side).map(revisionOf);
    const merge = rivals.length > 0 && { command: shellLine("git", "merge", ...rivals) };
    return {
      ref: side.name,
      text: merge ? `Merge ${someOf(rivals)} to see the failure, and mend it` : "Mend the failure",
      ...merge,
    };
  });
  const finding: Finding = {
    type: "logical",
    rule: isCommand(verifier) ? "verification_failed" : "type_error",
    severity: "high",
    description: `${what}: ${headlineOf(cause)}`,
    files: [...new Set(evidence.flatMap(({ path }) => path || []))].sort(),
    refs: sides.map(({ name }) => name),
    task_ids: taskIdsOf(...sides),
    symbol: [verifier.name, ...further].join(" with "),
    evidence,
    recommendation: next,
    actions,
  };
  return assigned(finding, sides, git.base);
}

/** The same however a request spelt the ref. */
export function plainName({ label, name }: Work): string {
  return label ?? name;
}

/** The name of the verifier behind a finding. */
export function verifierNameOf({ symbol }: Pick<Finding, "symbol">): string {
  return symbol.split(" ")[0] ?? "";
}

function wordingOf(verifier: Verifier, sides: Work[], base: Work): { what: string; next: string } {
  const check = isCommand(verifier) ? `'${verifier.name}'` : "the type check";
  const names = sides.filter((side) => side !== base).map(({ name }) => name);
  if (sides.length === 1)
    return { what: `${names[0]} fails ${check} by itself`, next: `Mend the failure on ${names[0]}.` };
  if (names.length === 1) {
    return {
      what: `${names[0]} fails ${check} once it is merged with ${base.name}`,
      next: `Merge ${base.name} into ${names[0]}, and mend the failure there.`,
    };
  }
  return {
    what: `${someOf(names, LIMITS.refsPerCulprit)} fail ${check} only together`,
    next: "Merge these branches on a scratch branch to see the failure, and change one of them to fit the rest.",
  };
}

function headlineOf({ failures, result }: FailingSet<Work>): string {
  const [first] = failures;
  const lines = result.output.split("\n").filter((line) => line.trim());
  const said = first?.message ?? lines.find((line) => /error|fail|assert|panic/i.test(line)) ?? lines.at(-1);
  const place = first?.path ? `${first.path}${first.line ? `:${first.line}` : ""}: ` : "";
  const text = (said ?? `exit status ${result.exit_code}`).replace(/\s+/g, " ").trim().slice(0, HEADLINE_CHARS);
  return `${place}${text}${failures.length > 1 ? ` (and ${failures.length - 1} more)` : ""}`;
}

/** The lines that a side wrote at the failure, else those that share most words with it. */
async function quoteChange(
  { view }: BaseView,
  side: Work,
  change: Change,
  failures: ReportedFailure[],
): Promise<Evidence> {
  const { path, before, after, kind } = change;
  if (!after) return remark(side, path, "deleted this file");
  const blobs = kind === "file" ? await view.engine.objects.blobs([after, before || after], DIFFED_BYTES) : [];
  const [now, old] = blobs.map((blob) => blob && decodeBlob(blob));
  const options = { context: 0, maxEditLength: before ? DIFFED_EDITS : undefined, stripTrailingCr: true };
  const patch =
    now !== undefined && old !== undefined && structuredPatch("", "", before ? old : "", now, "", "", options);
  const added = (patch ? patch.hunks : []).map(({ newStart, lines }) => ({
    line: newStart,
    lines: lines.filter((line) => line.startsWith("+")).map((line) => line.slice(1)),
    words: wordsOf(lines.join("\n")),
  }));
  const at = failures.find((failure) => failure.path === path)?.line ?? 0;
  const said = wordsOf(failures.map(({ message }) => message).join("\n"));
  const distanceOf = ({ line, lines, words }: (typeof added)[number]) =>
    at > 0 ? Math.max(line - at, at - line - lines.length + 1, 0) : -[...words].filter((word) => said.has(word)).length;
  const [nearest] = added.sort((a, b) => distanceOf(a) - distanceOf(b));
  if (!nearest) return remark(side, path, "changed this file");
  // Of a long addition, the failing line and those after it.
  const skipped =
    nearest.lines.length > LIMITS.evidenceLines && distanceOf(nearest) === 0 ? Math.max(at - nearest.line, 0) : 0;
  return quote(side, {
    path,
    line: nearest.line + skipped,
    lines: nearest.lines.slice(skipped, skipped + LIMITS.evidenceLines),
  });
}
