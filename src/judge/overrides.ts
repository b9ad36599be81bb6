import { someOf } from "../base/wording.js";
import { type Finding, higherOf, lowerOf, type Severity } from "../model/finding.js";
import { type RuleOverride, usualSeverity } from "../model/rules.js";
import { claimMatcher } from "../tasks/claims/matcher.js";

/** The operator's say on one repository's findings. Every finding passes through here, whatever its rule. */
export class Overrides {
  readonly #entries: (RuleOverride & { covers?: (path: string) => boolean })[];

  constructor(overrides: RuleOverride[] = []) {
    this.#entries = overrides.map((entry) => ({ ...entry, covers: entry.paths && claimMatcher(entry.paths) }));
  }

  /** Each file takes the last override that matches it. A finding takes the highest severity among the files that are not off. */
  apply(findings: Finding[]): Finding[] {
    return this.#entries.length === 0 ? findings : findings.flatMap((finding) => this.#applyTo(finding) ?? []);
  }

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
