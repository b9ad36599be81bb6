import { posix } from "node:path";
import { BatchCache, MEGABYTE } from "../base/batch.js";
import { smallHash } from "../base/canonical.js";
import { groupBy, perOwner, zip } from "../base/collections.js";
import { failed } from "../model/errors.js";
import { type Change, changedFiles } from "./diffs.js";
import type { Footprint } from "./footprint.js";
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
  /** A lost file has namesakes. git then guesses its new folder from how other files moved, so any of those counts. */
  isGuessed: boolean;
}

/** `upstream` is what the tip has changed since the work's fork. */
export function renamingOf(lost: Change[], destinations: Set<string>, upstream: Change[]): Renaming {
  const weighed = lost.length > 0 ? changedFiles(upstream) : [];
  const arrived = new Set(weighed.filter(({ status }) => status === "A").map(({ after }) => after));
  const copied = new Set(weighed.filter(({ before }) => arrived.has(before)).map(({ path }) => path));
  const byName = groupBy(
    weighed.filter(({ status }) => status !== "M"),
    nameOf,
  );
  const isGuessed = lost.some((file) => {
    const namesakes = byName.get(nameOf(file)) ?? [];
    return namesakes.length > 2 && namesakes.some(({ status }) => status === "A");
  });
  return { lost, destinations, arrived, copied, isGuessed };
}

const nameOf = ({ path }: Change) => posix.basename(path);

/** Whether git, once `earlier` has landed, seeks other renames for some work than it does on the tip alone. Any move of the tip can alter those. */
export function addsRenames(
  { footprint, renaming }: { footprint: Footprint; renaming?: Renaming },
  earlier: Change[],
): boolean {
  const isNamesake = (change: Change) =>
    renaming?.lost.some((file) => file.path !== change.path && nameOf(file) === nameOf(change));
  return earlier.some(
    (change) =>
      change.status !== "M" && ((change.status === "D" && footprint.touches(change.path)) || isNamesake(change)),
  );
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

export interface RenameSources {
  objects: Objects;
  shadow: Shadow;
}

/** For each other change, whether landing it first can alter which file git takes for a lost one. */
export async function mayAlterRenames(
  { objects, shadow }: RenameSources,
  { lost, destinations, arrived, copied, isGuessed }: Renaming,
  others: Change[][],
): Promise<boolean[]> {
  if (lost.length === 0 || lost.length > MOST_FILES) return others.map(() => lost.length > 0);
  const names = new Set(lost.map(nameOf));
  // An exact copy takes a destination first, and a file's own name is tried before its content.
  const takesCopy = ({ path, before }: Change) => copied.has(path) || (arrived.has(before) && !destinations.has(path));
  const competes = (change: Change) =>
    change.status === "M"
      ? isGuessed && destinations.has(change.path)
      : isGuessed || shadow.inputs.limitsRenames || names.has(nameOf(change)) || takesCopy(change);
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
