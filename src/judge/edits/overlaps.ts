import type { Engine } from "../../git/index.js";
import { partAfter } from "../../work/relation.js";
import type { MeasuredWork } from "../../work/work.js";
import type { FileOverlap } from "./edit.js";
import { deed, stepOf } from "./edit.js";
import { contestedKeys, type KeyClashes, keysSetBy, rewrittenKeys } from "./keys.js";
import { rewrittenLines } from "./lines.js";
import { type Reader, readerOf } from "./reader.js";
import type { SharedFile } from "./shared-files.js";
import { sharedFiles, versionsOf } from "./shared-files.js";

const NO_CLASH: KeyClashes = { keys: [], evidence: [] };

/**
 * The files that two edits of one branch both changed. They clash where the later rewrote or deleted what the earlier
 * had written and nobody had rewritten in between. A renamed file goes by its path in the earlier commit.
 */
export async function overlapsInSequence(
  engine: Engine,
  earlier: MeasuredWork,
  later: MeasuredWork,
): Promise<FileOverlap[]> {
  const own = await partAfter(engine, earlier, later);
  const overlaps: FileOverlap[] = [];
  for (const file of await sharedFiles(engine, earlier, own)) {
    const clashes = await clashesInSequence(readerOf(engine), earlier, own, file);
    const deeds = [deed(earlier, file.earlier), deed(later, file.later)];
    const overlap = overlapOf(file.earlier.after.path, clashes, deeds);
    overlaps.push(clashes.pastLimit ? { ...overlap, pastLimit: true } : overlap);
  }
  return overlaps;
}

/** For each pair of diverged edits, the files that both changed. They clash only in config keys; lines are git's. */
export async function overlapsInParallel(
  engine: Engine,
  pairs: [MeasuredWork, MeasuredWork][],
): Promise<FileOverlap[][]> {
  const overlaps: FileOverlap[][] = [];
  for (const [first, second] of pairs) overlaps.push(await overlapsOfPair(readerOf(engine), first, second));
  return overlaps;
}

async function overlapsOfPair(reader: Reader, first: MeasuredWork, second: MeasuredWork): Promise<FileOverlap[]> {
  const others = new Map(second.changes.map((change) => [change.path, change]));
  const overlaps: FileOverlap[] = [];
  for (const change of first.changes) {
    const other = others.get(change.path);
    if (!other) continue;
    const [ours, theirs] = [stepOf(change), stepOf(other)];
    const keys = await Promise.all([keysSetBy(reader, ours), keysSetBy(reader, theirs)]);
    const clashes = contestedKeys(change.path, [first, second], keys[0] ?? [], keys[1] ?? []);
    const overlap = overlapOf(change.path, clashes, [deed(first, ours), deed(second, theirs)]);
    overlaps.push(keys.includes(undefined) ? { ...overlap, unread: true } : overlap);
  }
  return overlaps;
}

async function clashesInSequence(
  reader: Reader,
  earlier: MeasuredWork,
  later: MeasuredWork,
  file: SharedFile,
): Promise<KeyClashes & Pick<FileOverlap, "pastLimit">> {
  const [original, written, found, left] = versionsOf(file).map(({ oid }) => oid);
  if (!written || !found || original === written || found === left) return NO_CLASH;
  const asAWhole = (caveat: string) => ({
    keys: [],
    evidence: [[deed(earlier, file.earlier, caveat), deed(later, file.later, caveat)]],
  });
  if (file.submodule) return asAWhole(", a submodule");
  const byKey = await rewrittenKeys(reader, earlier, later, file);
  if (byKey) return byKey;
  const evidence = await rewrittenLines(reader, earlier, later, file);
  if (typeof evidence !== "string") return { keys: [], evidence };
  return { ...asAWhole(", which is binary or too large to compare by line"), pastLimit: evidence === "past_limit" };
}

function overlapOf(path: string, { keys, evidence }: KeyClashes, deeds: FileOverlap["evidence"][number]): FileOverlap {
  const clash = evidence.length > 0;
  return { path, clash, keys: [...keys], evidence: clash ? evidence : [deeds] };
}
