import { zip } from "../git/batch.js";
import type { ClashText } from "../git/clash-reader.js";
import type { Change } from "../git/diffs.js";
import type { Engine } from "../git/engine.js";
import { type FileConflict, hasLines, type Merge } from "../git/merge-output.js";
import type { Commit } from "../git/objects.js";
import type { Landing } from "../git/projector.js";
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

export interface Candidate {
  commit: Commit;
  /** What it changed since its fork. */
  own: Change[];
  /** Its clashes with the base alone. Every merge after other work repeats them, through no fault of that work. */
  withBase: Clash[];
}

/** For each landing, the clashes in which its own edits take part. `merge` is the candidate merged onto it, unless skipped. */
export async function clashesAfter(
  engine: Engine,
  candidate: Candidate,
  pairs: { landing: Landing; merge: Attempt<Merge | undefined> }[],
): Promise<Attempt<Clash[]>[]> {
  const withBase = (file: FileConflict) => candidate.withBase.find((clash) => sameFile(clash.file, file));
  const requests = pairs.flatMap(({ landing, merge }) => {
    if (!merge || failed(merge)) return [];
    const fresh = merge.conflicts.filter((file) => !sameBlobs(file, withBase(file)?.file));
    return fresh.map((file) => ({ merge, file, oursSource: landing.work.sha }));
  });
  const texts = new Map(
    zip(
      requests.map(({ file }) => file),
      await engine.clashes.many(requests),
    ),
  );

  const found = pairs.map(({ landing, merge }) => {
    if (failed(merge)) return merge;
    const stale = new Set(landing.merge.conflicts.map(({ path }) => path));
    return (merge?.conflicts ?? []).flatMap((file) => {
      const text = texts.get(file);
      const beyondBase = text && withoutRepeats(text, withBase(file)?.text);
      return beyondBase ? [{ file, text: beyondBase, stale: stale.has(file.path) }] : [];
    });
  });
  return correctStaleFiles(
    engine,
    candidate,
    zip(
      pairs.map(({ landing }) => landing),
      found,
    ),
  );
}

/**
 * In the files where earlier work conflicts with the base, its landing misleads. Markers clash even with a candidate
 * that holds that same work, and where there can be no markers the landing drops the work's edit.
 * Merging the two directly settles both.
 */
async function correctStaleFiles(
  engine: Engine,
  candidate: Candidate,
  found: [Landing, Attempt<Clash[]>][],
): Promise<Attempt<Clash[]>[]> {
  const own = new Set(candidate.own.map(({ path }) => path));
  const mayHide = ({ merge }: Landing) => merge.conflicts.some((file) => !hasLines(file) && own.has(file.path));
  const doubtful = found.flatMap(([landing, clashes]) =>
    !failed(clashes) && (clashes.some(({ stale }) => stale) || mayHide(landing)) ? [landing] : [],
  );
  const direct = new Map(zip(doubtful, await engine.projector.directly(doubtful, candidate.commit)));
  return found.map(([landing, clashes]) => {
    const merge = direct.get(landing);
    if (!merge || failed(clashes)) return clashes;
    if (failed(merge)) return merge;
    const confirmed = clashes.filter(
      ({ file, stale }) => !stale || (hasLines(file) && merge.conflicts.some((other) => sameFile(other, file))),
    );
    const suspected = new Set(clashes.map(({ file }) => file.path));
    const unmarked = merge.conflicts
      .filter((file) => !hasLines(file) && (own.has(file.path) || suspected.has(file.path)))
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
