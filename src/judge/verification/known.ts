import { groupBy } from "../../base/collections.js";
import type { Finding } from "../../model/finding.js";
import type { AnyWork, Work } from "../../work/work.js";
import { committedPart, hasCommit, taskIdsOf } from "../../work/work.js";
import type { GitInquiry, Pairing } from "../inquiry.js";
import type { VerifiedBreak } from "./verify.js";

/** The open conflicts that verifiers have found among these very commits. Nothing is run. */
export function knownBreaks({ git, policy, inspection }: GitInquiry, among: AnyWork[]): VerifiedBreak[] {
  const open = inspection.logical === "off" ? [] : policy.decisions.verifierConflicts();
  if (open.length === 0) return [];
  const atCommit = groupBy(among.filter(hasCommit), (work) => committedPart(work).commit.sha);
  return open.flatMap(({ finding, base, sides: stored }) => {
    const works = stored.flatMap(({ ref, sha }) => {
      const there = atCommit.get(sha) ?? [];
      return there.find(({ label }) => label === ref) ?? there[0] ?? [];
    });
    if (base !== git.base.label || works.length < stored.length) return [];
    const sides = works.length === 1 ? [git.base, ...works] : works;
    const nameOf = (ref: string) => works[stored.findIndex((side) => side.ref === ref)]?.name ?? ref;
    const actions = finding.actions?.map((action) => ({ ...action, ref: nameOf(action.ref) }));
    const named: Finding = { ...finding, refs: sides.map(({ name }) => name), task_ids: taskIdsOf(...sides), actions };
    return [{ works, sides, findings: [named] }];
  });
}

/** The pairings with a known break added, each to that of the two pieces of work that `pairOf` gives. */
export function withKnownBreaks(
  pairings: Pairing[],
  breaks: VerifiedBreak[],
  pairOf: (sides: Work[]) => Work[],
): Pairing[] {
  const all = [...pairings];
  for (const { sides, findings } of breaks) {
    const [first, second] = pairOf(sides);
    if (!first || !second) continue;
    const index = all.findIndex((pairing) => pairing.first.name === first.name && pairing.second.name === second.name);
    const pairing = all[index] ?? { first, second, clashes: [], findings: [] };
    all[index < 0 ? all.length : index] = { ...pairing, findings: [...pairing.findings, ...findings] };
  }
  return all;
}
