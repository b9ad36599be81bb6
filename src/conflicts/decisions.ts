import type { Decisions } from "../judge/policy.js";
import { verifierNameOf } from "../judge/verification/findings.js";
import { everySide } from "../model/conflict.js";
import type { Finding } from "../model/finding.js";
import { LIMITS } from "../model/limits.js";
import type { StoredConflict } from "../store/conflict-row.js";
import type { Store } from "../store/store.js";
import type { ConflictIds } from "./identity.js";
import { isAgainstBase, isSameClash } from "./identity.js";

export function wasResolved(stored: StoredConflict | undefined, finding: Finding): boolean {
  return stored?.status === "resolved" && isSameClash(stored.finding, finding);
}

/** What the judge may ask of one repository's resolutions and handoffs. */
export function decisionsIn(repo: string, { conflicts, handoffs }: Store, ids: ConflictIds): Decisions {
  return {
    // The sides play no part, since one becomes the base when it lands.
    isExcused: (finding) =>
      conflicts
        .find({ repo, status: "resolved", type: finding.type, file: finding.files[0] }, undefined, LIMITS.pageSize)
        .filter(({ finding: { rule, symbol } }) => rule === finding.rule && symbol === finding.symbol)
        .some((stored) => stored.life?.resolved?.resolution !== "fixed" && wasResolved(stored, finding)),
    wasResolved: (sighting) => wasResolved(conflicts.get(ids.of(repo, sighting, true)), sighting.finding),
    sidesOf: (id) => {
      const stored = conflicts.get(id);
      return stored ? everySide(stored.subject) : [];
    },
    handoffsOf: (name) => handoffs.involving(repo, name),
    verifierConflicts: () =>
      conflicts
        .ofVerifiers(repo)
        .filter(({ life }) => !life?.absent)
        .map(({ finding, subject }) => ({
          verifier: verifierNameOf(finding),
          finding,
          base: subject.base?.ref,
          sides: everySide(subject).slice(isAgainstBase(subject) ? 1 : 0),
        })),
  };
}
