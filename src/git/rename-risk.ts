import { posix } from "node:path";
import { BatchCache, MEGABYTE } from "../base/batch.js";
import { smallHash } from "../base/canonical.js";
import { perOwner, zip } from "../base/collections.js";
import { failed } from "../model/errors.js";
import type { Change } from "./diffs.js";
import type { Objects } from "./objects.js";
import type { Shadow } from "./shadow.js";

/** What git weighs when it looks for the new place of files that some work touches, and the tip has deleted. */
export interface Renaming {
  lost: Change[];
  /** The files that the tip has added, and their blobs. */
  destinations: Set<string>;
  arrived: Set<string>;
  /** The files that the tip has changed, and of whose first version it has added an exact copy. */
  copied: Set<string>;
}

/** git takes two files for one from 50%. Its hash is weaker than the one here, and can only add a few points. */
const MAY_BE_ONE = 0.35;
const LARGEST_BYTES = 128 * 1024;
const MOST_FILES = 200;

/** How many bytes of a file lie in each of its pieces. None is known of a file that is too large, or missing. */
interface Pieces {
  size: number;
  bytes?: Map<number, number>;
}

const piecesIn = perOwner(
  (objects: Objects) =>
    new BatchCache<string, Pieces>({
      key: (blob) => blob,
      compute: async (blobs) => (await objects.blobs(blobs, LARGEST_BYTES)).map(piecesOf),
      sizeOf: ({ bytes }) => 100 + (bytes?.size ?? 0) * 40,
      maxBytes: 8 * MEGABYTE,
    }),
);

/** For each other change, whether landing it first can alter which file git takes for a lost one. */
export async function mayAlterRenames(
  { objects, shadow }: { objects: Objects; shadow: Shadow },
  { lost, destinations, arrived, copied }: Renaming,
  others: Change[][],
): Promise<boolean[]> {
  if (lost.length === 0 || lost.length > MOST_FILES) return others.map(() => lost.length > 0);
  const names = new Set(lost.map(({ path }) => posix.basename(path)));
  const isLimited = shadow.inputs.config.some((setting) => setting.includes(".renamelimit="));
  // An exact copy takes a destination first, and a file's own name is tried before its content.
  const takesCopy = ({ path, before }: Change) => copied.has(path) || (arrived.has(before) && !destinations.has(path));
  const competes = (change: Change) =>
    change.status !== "M" && (isLimited || names.has(posix.basename(change.path)) || takesCopy(change));
  const weighed = others.map((changes) =>
    changes
      .filter(({ status, path }) => status === "A" || destinations.has(path))
      .flatMap(({ before, after }) => [before, after].filter(Boolean)),
  );
  const blobs = [...lost.map(({ before }) => before), ...weighed.filter(({ length }) => length <= MOST_FILES).flat()];
  const read = new Map(zip(blobs, await piecesIn(objects).many(blobs)));
  const mayBeOne = (source: string, destination: string) => {
    const [one, two] = [read.get(source), read.get(destination)];
    return source === destination || !one || !two || failed(one) || failed(two) || areAlike(one, two);
  };
  return zip(others, weighed).map(
    ([changes, blobs]) =>
      changes.some(competes) || blobs.some((blob) => lost.some(({ before }) => mayBeOne(before, blob))),
  );
}

/** As git cuts a file: at each line's end, and after 64 bytes. */
function piecesOf(content: Buffer | undefined): Pieces {
  if (!content || content.includes(0)) return { size: 0 };
  const bytes = new Map<number, number>();
  for (const [piece] of content
    .toString("latin1")
    .replaceAll("\r\n", "\n")
    .matchAll(/[^\n]{64}|[^\n]*\n|[^\n]+$/g)) {
    const hash = smallHash(piece);
    bytes.set(hash, (bytes.get(hash) ?? 0) + piece.length);
  }
  return { size: content.length, bytes };
}

function areAlike(one: Pieces, two: Pieces): boolean {
  if (!one.bytes || !two.bytes) return true;
  const needed = Math.max(one.size, two.size) * MAY_BE_ONE;
  if (Math.min(one.size, two.size) < needed) return false;
  let shared = 0;
  for (const [hash, count] of one.bytes) shared += Math.min(count, two.bytes.get(hash) ?? 0);
  return shared >= needed;
}
