import type { Severity } from "./finding.js";

/** Every rule, with the severity of a finding that is sure. */
const SEVERITIES = {
  claim_overlap: "medium",
  undeclared_change: "low",
  blocked: "high",
  merge_conflict: "high",
  concurrent_edit: "high",
  same_file: "low",
  signature_mismatch: "high",
  signature_changed: "low",
  missing_symbol: "high",
  duplicate_definition: "high",
  unimplemented_member: "high",
  unused_import: "high",
  migration_clash: "high",
  config_contradiction: "high",
  api_contract: "high",
  conflict_markers: "high",
  unparsable_merge: "high",
  number_clash: "high",
  duplicate_work: "medium",
  dropped_change: "medium",
  type_error: "high",
  verification_failed: "high",
} as const satisfies Record<string, Severity>;

export type Rule = keyof typeof SEVERITIES;
export const RULES = Object.keys(SEVERITIES) as readonly Rule[];

export function usualSeverity(rule: string): Severity | undefined {
  return SEVERITIES[rule as Rule];
}

/** Whether it takes a verifier's run to see it. */
export function isVerifierRule(rule: string): boolean {
  return rule === "type_error" || rule === "verification_failed";
}

/** An operator's say on one rule. Of several that apply to a file, the last wins. */
export interface RuleOverride {
  rule: Rule | "*";
  severity: Severity | "off";
  /** Paths, directories and globs, as in a claim. Absent for the whole repository. */
  paths?: string[];
}
