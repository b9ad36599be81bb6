import type { View } from "../git/repository.js";
import { type Comparison, compare, type Pairing } from "../judge/compare.js";
import { withLogic } from "../judge/names/extend.js";
import type { Party } from "../judge/party.js";
import type { LogicalMode } from "../model/check.js";
import { type Finding, isConflict } from "../model/finding.js";
import type { ServedRepo } from "./served-repo.js";

export interface Question {
  base: Party;
  candidate: Party;
  others: Party[];
  logical: LogicalMode;
}

/** Compares a candidate with the base and with other work, as this repository's operator wants it judged. */
export async function judge(
  repo: ServedRepo,
  { engine }: View,
  { base, candidate, others, logical }: Question,
): Promise<Comparison> {
  // A failure here shows again in the analysis itself.
  if (logical !== "off") void repo.analyse(engine, (analyser) => analyser.readAhead(base.commit, candidate.commit));
  const textual = await compare(engine, base, candidate, others);
  const comparison = logical === "off" ? textual : await withLogic(repo.analyse, engine, candidate, textual);
  const weighed = (pairing: Pairing) => ({ ...pairing, findings: repo.weigh(pairing.findings) });
  return { ...comparison, withBase: weighed(comparison.withBase), withOthers: comparison.withOthers.map(weighed) };
}

/** Whether a finding makes a predispatch verdict a conflict. */
export function counts(finding: Finding, logical: LogicalMode): boolean {
  return isConflict(finding) && (finding.type !== "logical" || logical === "block");
}

/** Whether a finding stops a merge that git would make. */
export function stopsMerge({ type, severity }: Finding, logical: LogicalMode): boolean {
  return logical === "block" && type === "logical" && severity === "high";
}

/** The files that keep a candidate from landing on the base: git's conflicts, and those of the findings that stop a merge. */
export function stoppingFiles({ merge, withBase }: Comparison, logical: LogicalMode): string[] {
  const broken = withBase.findings.filter((finding) => stopsMerge(finding, logical)).flatMap(({ files }) => files);
  return [...new Set([...merge.conflicts.map(({ path }) => path), ...broken])].sort();
}
