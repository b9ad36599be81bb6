import { zip } from "../git/batch.js";
import type { ClashText } from "../git/clash-reader.js";
import type { Change } from "../git/diffs.js";
import type { Engine } from "../git/engine.js";
import type { FileConflict, Merge } from "../git/merge-output.js";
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
  const withBase = new Map(candidate.withBase.map((clash) => [clash.file.path, clash]));
  const own = new Map(candidate.own.map((change) => [change.path, change]));
  const requests = pairs.flatMap(({ landing, merge }) => {
    if (!merge || failed(merge)) return [];
    const fresh = merge.conflicts.filter((file) => !sameBlobs(file, withBase.get(file.path)?.file));
    return fresh.map((file) => ({ merge, file, oursSource: landing.work.sha }));
  });
  const texts = new Map(
    zip(
      requests.map(({ file }) => file),
      await engine.clashes.many(requests),
    ),
  );

  return pairs.map(({ landing, merge }) => {
    if (failed(merge)) return merge;
    const stale = new Set(landing.merge.conflicts.map(({ path }) => path));
    const clashes = (merge?.conflicts ?? []).flatMap((file) => {
      const text = texts.get(file);
      const beyondBase = text && withoutRepeats(text, withBase.get(file.path)?.text);
      return beyondBase ? [{ file, text: beyondBase, stale: stale.has(file.path) }] : [];
    });
    const hidden = droppedEdits(landing, own).filter(
      ({ file }) => !clashes.some((clash) => clash.file.path === file.path),
    );
    return [...clashes, ...hidden].sort((a, b) => (a.file.path < b.file.path ? -1 : 1));
  });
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

/**
 * Where stale work deleted a file or changed a binary one, its landing keeps the base's version,
 * so a merge onto that landing cannot see that the candidate changed the file too.
 */
function droppedEdits(landing: Landing, own: Map<string, Change>): Clash[] {
  return landing.merge.conflicts.flatMap(({ path, kinds, base, theirs, submodule }) => {
    const change = own.get(path);
    const dropped = kinds.includes("binary") || submodule || (kinds.includes("modify/delete") && !theirs);
    if (!dropped || !change || change.after === (theirs ?? "")) return [];
    const file = { path, kinds, base, ours: theirs, theirs: change.after || undefined, submodule };
    return [{ file, text: { regions: [] }, stale: true }];
  });
}
