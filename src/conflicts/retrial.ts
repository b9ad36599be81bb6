import { lowerIfCoordinated } from "../judge/completions/excuses.js";
import { Inspection } from "../judge/inspection.js";
import { plainName, verifierNameOf } from "../judge/verification/findings.js";
import { NOT_KNOWN, newAccount } from "../judge/verification/trials.js";
import { retryTree, sightingsOfBreak, verifiersOf } from "../judge/verification/verify.js";
import { type Finding, isConflict } from "../model/finding.js";
import type { RunResult } from "../model/verifier.js";
import { followSides } from "../work/follow.js";
import { committedPart, hasCommit } from "../work/work.js";
import type { Ruling } from "./ledger.js";
import type { RulingContext } from "./rematch.js";
import type { FollowedConflict } from "./sides.js";

/**
 * Rules on a verifier's conflict from the results that are known, and otherwise wishes for them, since the reconciler
 * never waits for a run. Once every side has landed, a blocking conflict lasts while the base has its failure.
 */
export async function retry(
  context: RulingContext,
  { conflict, sides }: FollowedConflict,
): Promise<Ruling | undefined> {
  const { git, repo } = context;
  if (!git) return undefined;
  const others = await followSides(context, conflict.subject.others ?? [], conflict.scanned);
  const all = [...sides, ...others].map(({ work }) => work).filter((work) => work !== git.base);
  const gone = all.find((work) => work.gone);
  if (gone) return { ended: `${gone.name} is gone`, sideGone: true };
  const waiting = all.filter(({ landed }) => !landed);
  if (waiting.length === 0 && !conflict.blocking) return { ended: `${all.at(-1)?.name} has landed` };
  const [verifier] = await verifiersOf(repo.settings, git, verifierNameOf(conflict));
  if (!verifier || !waiting.every(hasCommit)) return undefined;

  const works = waiting.map((work) => ({ ...committedPart(work), name: plainName(work) }));
  const inquiry = { ...context, git, inspection: new Inspection("block") };
  const report = await retryTree(inquiry, { verifier, works }, newAccount(undefined)).catch((error) => {
    if (error !== NOT_KNOWN) throw error;
    context.wishRetrial?.(conflict.conflict_id, { verifier, base: git.base, works });
  });
  if (!report?.shown || report.doubts.length > 0) return undefined;
  const { result } = report.shown;
  const gaps = works.length > 0 ? inquiry.inspection.gaps : (result.gaps ?? []);
  if (gaps.some(({ files }) => files.some((path) => conflict.files.includes(path)))) return undefined;
  if (works.length === 0 && stillShows(result, context.ledger.get(conflict.conflict_id))) return { holds: undefined };
  const [broken] = report.breaks;
  if (!broken?.findings.some(isConflict)) return { ended: `${verifier.name} no longer shows it` };
  const judged = conflict.scanned ? lowerIfCoordinated(inquiry, broken) : broken;
  const [sighting] = broken.works.length === works.length ? sightingsOfBreak(git.base, judged) : [];
  // Work that now fails by itself may be hiding the collision.
  if (!sighting) return undefined;
  const landed = all.find((work) => work.landed);
  return landed ? { ended: `${landed.name} has landed`, goesOn: sighting } : { holds: sighting };
}

/** The base's type errors are excused in any report, so this looks for the quoted one, by its file and its code. */
function stillShows({ failures }: RunResult, { evidence }: Pick<Finding, "evidence">): boolean {
  return failures.some((failure) =>
    evidence.some(({ path, text }) => path === failure.path && text.startsWith(`(${failure.message.split(":")[0]}:`)),
  );
}
