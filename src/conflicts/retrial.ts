import { lowerIfCoordinated } from "../judge/completions/excuses.js";
import { Inspection } from "../judge/inspection.js";
import { verifierNameOf } from "../judge/verification/findings.js";
import { NOT_KNOWN, newAccount } from "../judge/verification/trials.js";
import { sightingsOfBreak, verifiersOf, verifyTree } from "../judge/verification/verify.js";
import { isConflict } from "../model/finding.js";
import { followSides } from "../work/follow.js";
import { committedPart, hasCommit } from "../work/work.js";
import type { Ruling } from "./ledger.js";
import type { RulingContext } from "./rematch.js";
import type { FollowedConflict } from "./sides.js";

/**
 * Rules on a verifier's conflict from the results that are known, and otherwise wishes for them, since the reconciler
 * never waits for a run. `ifAllLanded` is the ruling where nothing is left to try.
 */
export async function retry(
  context: RulingContext,
  { conflict, sides }: FollowedConflict,
  ifAllLanded: Ruling | undefined,
): Promise<Ruling | undefined> {
  const { git, repo } = context;
  if (!git) return undefined;
  const others = await followSides(context, conflict.subject.others ?? [], conflict.scanned);
  const all = [...sides, ...others].map(({ work }) => work).filter((work) => work !== git.base);
  const gone = all.find((work) => work.gone);
  if (gone) return { ended: `${gone.name} is gone`, sideGone: true };
  const waiting = all.filter(({ landed }) => !landed);
  if (waiting.length === 0) return ifAllLanded;
  const [verifier] = await verifiersOf(repo.settings, git, verifierNameOf(conflict));
  if (!verifier || !waiting.every(hasCommit)) return undefined;

  const works = waiting.map((work) => ({ ...committedPart(work), name: work.label ?? work.name }));
  const inquiry = { ...context, git, inspection: new Inspection("block") };
  const report = await verifyTree(inquiry, works, [verifier], newAccount(undefined)).catch((error) => {
    if (error !== NOT_KNOWN) throw error;
    context.wishRetrial?.(conflict.conflict_id, { verifier, base: git.base, works });
  });
  const isUnread = inquiry.inspection.gaps.some(({ files }) => files.some((path) => conflict.files.includes(path)));
  if (!report || report.doubts.length > 0 || isUnread) return undefined;
  const [broken] = report.breaks;
  if (!broken?.findings.some(isConflict)) return { ended: `${verifier.name} no longer shows it` };
  const judged = conflict.scanned ? lowerIfCoordinated(inquiry, broken) : broken;
  const [sighting] = broken.works.length === works.length ? sightingsOfBreak(git.base, judged) : [];
  // Work that now fails by itself may be hiding the collision.
  if (!sighting) return undefined;
  const landed = all.find((work) => work.landed);
  return landed ? { ended: `${landed.name} has landed`, goesOn: sighting } : { holds: sighting };
}
