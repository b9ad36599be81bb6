import { zip } from "../base/collections.js";
import type { ClashText, Commit, Engine, FileConflict, Landing, Merge, Reach } from "../git/index.js";
import { hasLines, mergeDirectly } from "../git/index.js";
import { type Attempt, failed } from "../model/errors.js";

/** One file that two sides cannot merge. */
export interface Clash {
  file: FileConflict;
  text: ClashText;
  /** The earlier side itself conflicts with the base here, so it must change before it lands. */
  stale: boolean;
}

export async function clashesWithBase(engine: Engine, merge: Merge): Promise<Clash[]> {
  const texts = await engine.clashes.many(merge.conflicts.map((file) => ({ merge, file, oursSource: merge.ours })));
  return zip(merge.conflicts, texts).map(([file, text]) => ({ file, text, stale: false }));
}

/** The side that is merged onto other work. */
export interface LaterSide {
  commit: Commit;
  /** The tip on which it was merged alone. On every tip since, it has landed in the same way. */
  since: string;
  reach: Reach;
  /** Its clashes with the base alone. Every merge after other work repeats them, through no fault of that work. */
  withBase: Clash[];
}

export function laterSide({ work, merge }: Landing, reach: Reach, withBase: Clash[]): LaterSide {
  return { commit: work, since: merge.ours, reach, withBase };
}

export function sequenceOf({ landing, candidate }: Omit<Sequel, "merge">) {
  return { landing, later: candidate.commit, reach: candidate.reach };
}

/** `merge` is the candidate merged onto the landing. */
interface Sequel {
  candidate: LaterSide;
  landing: Landing;
  merge: Attempt<Merge>;
}

/** For each pair, the clashes in which the landing's own edits take part. */
export async function clashesAfter(engine: Engine, pairs: Sequel[]): Promise<Attempt<Clash[]>[]> {
  const repeated = ({ withBase }: LaterSide, file: FileConflict) =>
    withBase.find((clash) => sameFile(clash.file, file));
  const earlier = await engine.projector.reaches(pairs.map(({ landing }) => landing));
  const requests = zip(pairs, earlier).flatMap(([{ candidate, landing, merge }, reach]) => {
    if (failed(merge)) return [];
    const blobAt = (path: string) => (merge.only && !failed(reach) && reach.footprint.at(path)?.after) || undefined;
    const fresh = merge.conflicts.filter((file) => !sameBlobs(file, repeated(candidate, file)?.file));
    return fresh.map((file) => ({ merge, file, oursSource: landing.work.sha, oursBlob: blobAt(file.path) }));
  });
  const texts = new Map(
    zip(
      requests.map(({ file }) => file),
      await engine.clashes.many(requests),
    ),
  );

  const found = pairs.map(({ candidate, landing, merge }) => {
    if (failed(merge)) return merge;
    const stale = new Set(landing.merge.conflicts.map(({ path }) => path));
    return merge.conflicts.flatMap((file) => {
      const text = texts.get(file);
      const beyondBase = text && withoutRepeats(text, repeated(candidate, file)?.text);
      return beyondBase ? [{ file, text: beyondBase, stale: stale.has(file.path) }] : [];
    });
  });
  return correctStaleFiles(engine, zip(pairs, found));
}

/**
 * In the files where earlier work conflicts with the base, its landing misleads. Markers clash even with a candidate
 * that holds that same work, and where there can be no markers the landing drops the work's edit.
 * Merging the two directly settles both.
 */
async function correctStaleFiles(engine: Engine, found: [Sequel, Attempt<Clash[]>][]): Promise<Attempt<Clash[]>[]> {
  const mayHide = ({ landing, candidate }: Sequel) =>
    landing.merge.conflicts.some((file) => !hasLines(file) && candidate.reach.footprint.at(file.path));
  const doubtful = found.flatMap(([pair, clashes]) =>
    !failed(clashes) && (clashes.some(({ stale }) => stale) || mayHide(pair)) ? [pair] : [],
  );
  const direct = new Map(zip(doubtful, await mergeDirectly(engine, doubtful.map(sequenceOf))));
  return found.map(([pair, clashes]) => {
    const { footprint } = pair.candidate.reach;
    const merge = direct.get(pair);
    if (!merge || failed(clashes)) return clashes;
    if (failed(merge)) return merge;
    const confirmed = clashes.filter(
      ({ file, stale }) => !stale || (hasLines(file) && merge.conflicts.some((other) => sameFile(other, file))),
    );
    const suspected = new Set(clashes.map(({ file }) => file.path));
    const unmarked = merge.conflicts
      .filter((file) => !hasLines(file) && (footprint.at(file.path) || suspected.has(file.path)))
      .filter((file) => !confirmed.some((clash) => clash.file.path === file.path))
      .map((file) => ({ file, text: { regions: [] }, stale: true }));
    return [...confirmed, ...unmarked].sort((a, b) => (a.file.path < b.file.path ? -1 : 1));
  });
}

/** Whether two conflicts are about one file of the candidate, which a rename can put at different paths. */
function sameFile(a: FileConflict, b: FileConflict): boolean {
  return a.path === b.path || (a.theirs !== undefined && a.theirs === b.theirs);
}

function sameBlobs(file: FileConflict, other: FileConflict | undefined): boolean {
  return other !== undefined && file.base === other.base && file.ours === other.ours && file.theirs === other.theirs;
}

/** Undefined when every region repeats one of `known`. */
function withoutRepeats(text: ClashText, known: ClashText | undefined): ClashText | undefined {
  const repeats = new Set(known?.regions.map(({ marked }) => marked));
  const regions = text.regions.filter(({ marked }) => !repeats.has(marked));
  return text.regions.length > 0 && regions.length === 0 ? undefined : { regions };
}
