import { groupBy } from "../../base/collections.js";
import { someOf } from "../../base/wording.js";
import type { GateVerdict, Outcome, PredispatchVerdict } from "../../model/check.js";
import { type CoveredAnswer, coverageOfAnswer } from "../../model/coverage-text.js";
import type { Evidence, Finding, Warning } from "../../model/finding.js";
import type { Matrix, Train } from "../../model/fleet.js";
import type { RunProgress, SearchAnswer } from "../../model/verification.js";
import { counted, type Line, styled } from "./terminal.js";

/** What a command that needs no service found. A gate's verdict does not name its refs. */
export type LocalAnswer =
  | { kind: "gate"; verdict: GateVerdict; base: string; topic: string }
  | { kind: "predispatch"; verdict: PredispatchVerdict }
  | { kind: "matrix"; verdict: Matrix }
  | { kind: "search"; verdict: SearchAnswer & RunProgress };

const QUOTED_PLACES = 6;
const QUOTED_LINES = 4;
const OUTPUT_LINES = 20;

function evidenceLines({ ref, path, line, text }: Evidence): Line[] {
  const lines = text.trimEnd().split("\n");
  const most = path ? QUOTED_LINES : OUTPUT_LINES;
  const rest = lines.length - most;
  return [
    styled("quiet", path ? `    ${ref}  ${path}${line ? `:${line}` : ""}` : "    the verifier's output"),
    ...lines.slice(0, most).map((quoted) => `      | ${quoted}`),
    ...(rest > 0 ? [styled("quiet", `      and ${counted(rest, "more line")}`)] : []),
  ];
}

function findingLine({ severity, rule, description, uncommitted }: Finding): Line {
  return styled(severity, `  ${severity} ${rule}${uncommitted ? " (uncommitted)" : ""}: ${description}`);
}

export function findingLines(finding: Finding): Line[] {
  const { evidence, recommendation, actions = [] } = finding;
  const rest = evidence.length - QUOTED_PLACES;
  return [
    "",
    findingLine(finding),
    ...evidence.slice(0, QUOTED_PLACES).flatMap(evidenceLines),
    ...(rest > 0 ? [styled("quiet", `    and ${counted(rest, "more place")}, which --json lists`)] : []),
    ...(actions.length === 0 && recommendation ? [`    Next: ${recommendation}`] : []),
    ...actions.flatMap(({ ref, text, command }) => [
      `    Next${ref && `, on ${ref}`}: ${text}`,
      ...(command ? [`      $ ${command}`] : []),
    ]),
  ];
}

/** Leaves out the warning that only repeats `error`. */
export function warningLines(warnings: Warning[], error = ""): Line[] {
  const lines = warnings.filter(({ message }) => message !== error).map(({ message }) => `warning: ${message}`);
  return lines.length > 0 ? ["", ...lines.map((line) => styled("unknown", line))] : [];
}

function headline(outcome: Outcome, texts: Record<Outcome, string>) {
  return { style: outcome, text: `${outcome}: ${texts[outcome]}` };
}

function coverageLine(answer: CoveredAnswer): Line {
  return styled("quiet", `coverage: ${coverageOfAnswer(answer)}`);
}

function detailLines(verdict: GateVerdict | PredispatchVerdict): Line[] {
  const { outcome, conflicted_files, findings, warnings, error } = verdict;
  const uncounted =
    outcome === "clean" && findings.some(({ type, severity }) => type === "logical" && severity === "high");
  return [
    ...conflicted_files.map((path) => `  ${path}`),
    ...findings.flatMap(findingLines),
    ...(uncounted ? ["", "git merges this, but the result would be broken. With --logical that is a conflict."] : []),
    ...warningLines(warnings, outcome === "unknown" ? error : ""),
    ...(findings.length + warnings.length > 0 ? [""] : []),
    coverageLine(verdict),
  ];
}

function gateHeadline(verdict: GateVerdict, base: string, topic: string) {
  return headline(verdict.outcome, {
    clean: `${topic} merges into ${base}`,
    conflict: `${topic} conflicts with ${base} in ${counted(verdict.conflicted_files.length, "file")}`,
    unknown: verdict.error,
  });
}

function predispatchHeadline(verdict: PredispatchVerdict) {
  const { outcome, topic_ref, base_ref, conflicting_ref, conflicted_files, error } = verdict;
  const unmatched = verdict.warnings.some(({ code }) => code === "no_match");
  return headline(outcome, {
    clean: `${topic_ref} merges into ${base_ref}${unmatched ? ", but a pattern matched no branch" : " and with the work in flight"}`,
    conflict: `${topic_ref} conflicts with ${conflicting_ref || base_ref} in ${counted(conflicted_files.length, "file")}`,
    unknown: error,
  });
}

function pairLines(
  a: string,
  b: string,
  { conflicted_files, findings }: Pick<GateVerdict, "conflicted_files" | "findings">,
) {
  return [
    styled("heading", `${a} and ${b}${conflicted_files.length > 0 ? `: ${conflicted_files.join(", ")}` : ""}`),
    ...findings.map(findingLine),
  ];
}

function matrixHeadline({ outcome, refs, base_ref, base_conflicts, pairs, unchecked, error }: Matrix) {
  const totals = [
    `${counted(refs.length, "ref")} compared on ${base_ref}`,
    `${counted(pairs.length, "pair")} with findings`,
    `${base_conflicts.length} at odds with the base`,
    ...(unchecked.length > 0 ? [`${unchecked.length} not checked`] : []),
  ].join(", ");
  return headline(outcome, { clean: totals, conflict: totals, unknown: error || totals });
}

/** The totals come last, where a terminal leaves them in view. */
function matrixLines(matrix: Matrix): Line[] {
  const { base_ref, base_conflicts, pairs, warnings, error } = matrix;
  const details = [
    ...base_conflicts.flatMap((entry) => pairLines(entry.ref, base_ref, entry)),
    ...pairs.flatMap((pair) => pairLines(pair.ref_a, pair.ref_b, pair)),
    ...warningLines(warnings, error).slice(1),
  ];
  return [...details, ...(details.length > 0 ? [""] : []), coverageLine(matrix), matrixHeadline(matrix)];
}

function searchHeadline(search: SearchAnswer & RunProgress) {
  const { outcome, base_ref, verified, broken_alone, culprits, unverified, runs, error } = search;
  const totals = [
    `${counted(verified.length, "ref")} verified on ${base_ref}`,
    `${counted(culprits.length, "set")} failing together`,
    `${broken_alone.length} failing alone`,
    ...(unverified.length > 0 ? [`${unverified.length} not verified`] : []),
    `in ${counted(runs, "run")}`,
  ].join(", ");
  return headline(outcome, { clean: totals, conflict: totals, unknown: error || totals });
}

function searchLines(search: SearchAnswer & RunProgress): Line[] {
  const { broken_alone, culprits, unverified, warnings, error } = search;
  const details = [
    ...[...culprits, ...broken_alone].flatMap(({ findings }) => findings.flatMap(findingLines)),
    ...[...groupBy(unverified, ({ code }) => code)].flatMap(([code, refs]) => [
      "",
      `not verified (${code}): ${someOf(
        refs.map(({ ref }) => ref),
        10,
      )}`,
    ]),
    ...warningLines(warnings, error),
  ].slice(1);
  return [...details, ...(details.length > 0 ? [""] : []), coverageLine(search), searchHeadline(search)];
}

export function headlineOf(answer: LocalAnswer) {
  if (answer.kind === "gate") return gateHeadline(answer.verdict, answer.base, answer.topic);
  if (answer.kind === "predispatch") return predispatchHeadline(answer.verdict);
  return answer.kind === "matrix" ? matrixHeadline(answer.verdict) : searchHeadline(answer.verdict);
}

export function answerLines(answer: LocalAnswer): Line[] {
  if (answer.kind === "matrix") return matrixLines(answer.verdict);
  if (answer.kind === "search") return searchLines(answer.verdict);
  return [headlineOf(answer), ...detailLines(answer.verdict)];
}

export function trainLines(train: Train): Line[] {
  const { outcome, base_ref, landable, ejected, unchecked, findings, warnings, error } = train;
  const totals = `${counted(landable.length, "ref")} can land on ${base_ref}, ${ejected.length} ejected${unchecked.length > 0 ? `, ${unchecked.length} not checked` : ""}`;
  return [
    ...landable.map((ref, index) => `${index + 1}. ${ref}`),
    ...findings.map(findingLine),
    ...ejected.flatMap(({ ref, reason, findings: causes }) => [
      styled("heading", `${ref} is ejected: ${reason}`),
      ...causes.map(findingLine),
    ]),
    ...warningLines(warnings, error),
    "",
    coverageLine(train),
    headline(outcome, { clean: totals, conflict: totals, unknown: error || totals }),
  ];
}
