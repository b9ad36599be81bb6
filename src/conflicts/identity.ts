import { isDeepStrictEqual } from "node:util";
import { canonicalJson, digestOf } from "../base/canonical.js";
import { maskSecrets } from "../code/secrets.js";
import type { Sighting } from "../model/conflict.js";
import { type Finding, isConflict } from "../model/finding.js";

/** The same for the same repository, rule, symbol and two sides in either order. Safe as a file name. */
export function conflictId(repo: string, { finding, subject }: Sighting): string {
  const sides = subject.sides.map((side) => (side.task_id ? `task:${side.task_id}` : `ref:${side.ref}`)).sort();
  return `cf-${digestOf([repo, finding.rule, finding.symbol, sides]).slice(0, 20)}`;
}

/** The sightings that count as conflicts, by id. Of several with one id, the first of the most severe stands. */
export function conflictsAmong(repo: string, sightings: Sighting[]): Map<string, Sighting> {
  const conflicts = new Map<string, Sighting>();
  for (const sighting of sightings.filter(({ finding }) => isConflict(finding))) {
    const id = conflictId(repo, sighting);
    const earlier = conflicts.get(id);
    if (!earlier || isWorse(sighting, earlier)) conflicts.set(id, sighting);
  }
  return conflicts;
}

/** Whether two findings quote the same clashing text, whatever their commits, line numbers and order of sides. */
export function isSameClash(a: Finding, b: Finding): boolean {
  // A finding that an earlier version stored may quote a secret.
  const clashOf = ({ files, evidence }: Finding) => [
    files,
    new Set(evidence.map(({ path, text }) => `${path}\0${maskSecrets(text, path)}`)),
  ];
  return isDeepStrictEqual(a.files, b.files) && isDeepStrictEqual(clashOf(a), clashOf(b));
}

/**
 * Whether a sighting adds nothing to the stored one. A dispatcher that polls both branches of a pair sees the
 * conflict from each side, or against each base, in turn, and the stored wording must not flip each time.
 */
export function restates(sighting: Sighting, stored: Sighting): boolean {
  const [now, before] = [sighting.subject, stored.subject];
  if (canonicalJson(now) === canonicalJson(before))
    return canonicalJson(sighting.finding) === canonicalJson(stored.finding);
  const baseMoved = now.base?.ref === before.base?.ref && now.base?.sha !== before.base?.sha;
  const sameSides = [before.sides, before.sides.toReversed()].some(
    (sides) => canonicalJson(sides) === canonicalJson(now.sides),
  );
  return sameSides && !baseMoved && !isWorse(sighting, stored);
}

function isWorse(sighting: Sighting, other: Sighting): boolean {
  return sighting.finding.severity === "high" && other.finding.severity !== "high";
}
