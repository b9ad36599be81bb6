import type { Outcome } from "./check.js";
import type { Coverage, Level } from "./coverage.js";
import type { Finding } from "./finding.js";

// The dashboard bundles this file, so it imports only types.

const WORDS: Record<Level, { ran: string; name: string }> = {
  merge: { ran: "in git", name: "git" },
  names: { ran: "by names", name: "names" },
  types: { ran: "by types", name: "types" },
  verify: { ran: "by tests", name: "tests" },
};
const GAPS_NAMED = 3;

/** As in "no conflict in git or by names; types and tests did not run". */
export function describeCoverage({ levels, gaps }: Coverage, foundNothing: boolean): string {
  const list = (words: string[], type: Intl.ListFormatType) => new Intl.ListFormat("en-GB", { type }).format(words);
  const ran = levels.map((level) => WORDS[level].ran);
  const skipped = (Object.keys(WORDS) as Level[]).filter((level) => !levels.includes(level));
  const unread = gaps
    .slice(0, GAPS_NAMED)
    .map(({ ref, files, code }) => `${files.length === 1 ? files[0] : ref || "part of the work"} (${code})`);
  const looked = foundNothing ? `no conflict ${list(ran, "disjunction")}` : `compared ${list(ran, "conjunction")}`;
  const names = skipped.map((level) => WORDS[level].name);
  return [
    ran.length > 0 ? looked : "no commits were compared",
    ran.length > 0 && names.length > 0 && `${list(names, "conjunction")} did not run`,
    gaps.length > 0 && `not inspected: ${unread.join(", ")}`,
    gaps.length > GAPS_NAMED && `${gaps.length - GAPS_NAMED} more gaps`,
  ]
    .filter(Boolean)
    .join("; ");
}

/** A verdict, a scan, a matrix or a train. One from a release that had no `coverage` lacks it. */
export interface CoveredAnswer {
  outcome: Outcome;
  coverage?: Coverage;
  findings?: Finding[];
  /** A search has it. It keeps refs that conflict apart, so it says nothing of conflicts between them. */
  verified?: string[];
  pairs?: { findings: Finding[] }[];
  base_conflicts?: { findings: Finding[] }[];
}

/** Under `logical: "warn"` an answer with a break is still `clean`, and must not be worded as "no conflict". */
export function coverageOfAnswer(answer: CoveredAnswer): string {
  const { outcome, coverage, pairs = [], base_conflicts = [] } = answer;
  if (!coverage) return "not recorded";
  const findings = [answer, ...pairs, ...base_conflicts].flatMap((part) => part.findings ?? []);
  return describeCoverage(
    coverage,
    outcome === "clean" && !answer.verified && findings.every(({ severity }) => severity === "low"),
  );
}
