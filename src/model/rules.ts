import type { Severity } from "./finding.js";

/** Every rule that can give a finding. */
export const RULES = [
  "claim_overlap",
  "undeclared_change",
  "blocked",
  "merge_conflict",
  "concurrent_edit",
  "same_file",
  "signature_mismatch",
  "signature_changed",
  "missing_symbol",
  "duplicate_definition",
  "unimplemented_member",
  "unused_import",
  "migration_clash",
  "config_contradiction",
  "api_contract",
] as const;
export type Rule = (typeof RULES)[number];

/** An operator's say on one rule. Of several that apply to a file, the last wins. */
export interface RuleOverride {
  rule: Rule | "*";
  severity: Severity | "off";
  /** Paths, directories and globs, as in a claim. Absent for the whole repository. */
  paths?: string[];
}
