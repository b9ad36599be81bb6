import { someOf } from "../base/wording.js";
import type { LogicalMode } from "../model/check.js";
import type { Side, Sighting } from "../model/conflict.js";
import { type Finding, higherOf, isConflict, lowerOf, type Severity } from "../model/finding.js";
import { type RuleOverride, usualSeverity } from "../model/rules.js";
import type { Handoff } from "../model/scan.js";
import { claimMatcher } from "../tasks/claims/matcher.js";

/** What people and agents have settled, as far as it bears on a finding. */
export interface Decisions {
  /** Whether a person has let this very logical finding pass. */
  isExcused(finding: Finding): boolean;
  /** Whether a person has resolved this very clash between these sides. */
  wasResolved(sighting: Sighting): boolean;
  sidesOf(conflictId: string): Side[];
  handoffsOf(name: string): Handoff[];
  /** The open conflicts that a verifier's run showed, and that are still present. `sides` leaves out the base. */
  verifierConflicts(): { verifier: string; finding: Finding; base: string | undefined; sides: Side[] }[];
}

const NO_DECISIONS: Decisions = {
  isExcused: () => false,
  wasResolved: () => false,
  sidesOf: () => [],
  handoffsOf: () => [],
  verifierConflicts: () => [],
};

/** Whether a finding makes an early warning a conflict. */
export function counts(finding: Finding, logical: LogicalMode): boolean {
  return isConflict(finding) && (finding.type !== "logical" || logical === "block");
}

/** Whether a finding stops a merge that git would make. */
export function stopsMerge({ type, rule, severity }: Finding, logical: LogicalMode): boolean {
  return logical === "block" && severity === "high" && (type === "logical" || rule === "blocked");
}

/** The operator's say on one repository's findings. Every finding passes through here, whatever its rule. */
export class Policy {
  readonly #entries: (RuleOverride & { covers?: (path: string) => boolean })[];

  constructor(
    overrides: RuleOverride[] = [],
    readonly decisions = NO_DECISIONS,
  ) {
    this.#entries = overrides.map((entry) => ({ ...entry, covers: entry.paths && claimMatcher(entry.paths) }));
  }

  /** Gives findings the severity that the overrides and past resolutions call for, and drops those that are off. */
  apply(findings: Finding[]): Finding[] {
    const kept = this.#entries.length === 0 ? findings : findings.flatMap((finding) => this.#applyTo(finding) ?? []);
    return kept.map((finding) =>
      finding.type === "logical" && isConflict(finding) && this.decisions.isExcused(finding)
        ? { ...finding, severity: "low", description: `${finding.description}; a person has let this pass` }
        : finding,
    );
  }

  /** Each file takes the last override that matches it. A finding takes the highest severity among the files that are not off. */
  #applyTo(finding: Finding): Finding | undefined {
    const files = finding.files.length > 0 ? finding.files : [undefined];
    const severities = files.map((file) => this.#severityAt(finding, file));
    const kept = severities.filter((severity) => severity !== "off");
    if (kept.length === 0) return undefined;
    const severity = kept.reduce(higherOf);
    const off = new Set(finding.files.filter((_, index) => severities[index] === "off"));
    if (off.size === 0) return { ...finding, severity };
    return {
      ...finding,
      severity,
      description: `${finding.description} (the rule is off for ${someOf([...off])})`,
      files: finding.files.filter((file) => !off.has(file)),
      evidence: finding.evidence.filter(({ path }) => !off.has(path)),
    };
  }

  #severityAt({ rule, severity }: Finding, file: string | undefined): Severity | "off" {
    const entry = this.#entries.findLast(
      ({ rule: named, covers }) =>
        (named === rule || named === "*") && (!covers || (file !== undefined && covers(file))),
    );
    if (!entry || entry.severity === "off") return entry?.severity ?? severity;
    // A finding below its rule's usual severity is an unsure one, which no override makes surer.
    return severity === usualSeverity(rule) ? entry.severity : lowerOf(entry.severity, severity);
  }
}
