import { type Finding, isConflict, type Severity, type Warning } from "../model/finding.js";

export interface ReplayedFinding extends Finding {
  /** The merge as recorded differs from git's own in one of the finding's files, as when someone mended the break. */
  edited_in_merge: boolean;
}

export interface ReplayedMerge {
  sha: string;
  parents: [string, string];
  date: string;
  subject: string;
  /** git's answer, or `unknown` when git or the analysis failed. */
  outcome: "clean" | "conflict" | "unknown";
  conflicted_files: string[];
  /** Empty for a textual conflict, which git stops by itself. */
  findings: ReplayedFinding[];
  warnings: Warning[];
  error: string;
}

export interface RuleCount {
  rule: string;
  severity: Severity;
  merges: number;
  findings: number;
}

export interface ReplayReport {
  repo: string;
  ref: string;
  sha: string;
  examined: number;
  textual_conflicts: number;
  unknown: number;
  clean: number;
  /** The clean merges with a medium or high finding, and those that `logical: "block"` would have stopped. */
  flagged: number;
  blocked: number;
  /** `flagged` as a share of `clean`; null when no merge was clean. */
  alarm_rate: number | null;
  /** Over the clean merges. */
  rules: RuleCount[];
  /** Newest first. */
  merges: ReplayedMerge[];
}

const SEVERITIES: Severity[] = ["high", "medium", "low"];

export function summarise(history: Pick<ReplayReport, "repo" | "ref" | "sha">, merges: ReplayedMerge[]): ReplayReport {
  const ending = (outcome: ReplayedMerge["outcome"]) => merges.filter((merge) => merge.outcome === outcome);
  const clean = ending("clean");
  const flagged = clean.filter(({ findings }) => findings.some(isConflict));
  return {
    ...history,
    examined: merges.length,
    textual_conflicts: ending("conflict").length,
    unknown: ending("unknown").length,
    clean: clean.length,
    flagged: flagged.length,
    blocked: flagged.filter(({ findings }) => findings.some(({ severity }) => severity === "high")).length,
    alarm_rate: clean.length > 0 ? flagged.length / clean.length : null,
    rules: SEVERITIES.flatMap((severity) => countsOf(clean, severity)),
    merges,
  };
}

function countsOf(merges: ReplayedMerge[], severity: Severity): RuleCount[] {
  const rulesByMerge = merges.map(({ findings }) =>
    findings.filter((finding) => finding.severity === severity).map(({ rule }) => rule),
  );
  const all = rulesByMerge.flat();
  return [...new Set(all)].sort().map((rule) => ({
    rule,
    severity,
    merges: rulesByMerge.filter((rules) => rules.includes(rule)).length,
    findings: all.filter((other) => other === rule).length,
  }));
}
