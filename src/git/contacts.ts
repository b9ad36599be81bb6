import { changesAttributes } from "./attributes.js";
import type { Change } from "./diffs.js";
import { Footprint, parentsOf } from "./footprint.js";
import { hidesHistory } from "./graph.js";
import type { Fork, Landing } from "./projector.js";

/** Where the tip moved or removed what a change touches, its edits end up at paths outside its footprint. */
function staysInPlace({ bases, own, upstream }: Fork): boolean {
  const footprint = new Footprint(own);
  const isHarmless = ({ path, status }: Change) =>
    !footprint.touches(path) || (status === "M" && footprint.at(path)?.status === "M");
  return bases.length === 1 && upstream.every(isHarmless);
}

type Index = Map<string, number[]>;

/** The test for skipping a pair: landings, indexed by what they touch. */
export class Contacts {
  readonly #at: Index = new Map();
  readonly #below: Index = new Map();
  readonly #byRoot: Index = new Map();
  /** Those that are not yet part of the tip's history. */
  readonly #pending: number[] = [];
  /** Those that can change any merge: by their attributes, or by history that is cut off. */
  readonly #reachingAll: number[] = [];
  readonly #count: number;

  constructor(landings: Landing[]) {
    this.#count = landings.length;
    for (const [place, { roots, changes, merge }] of landings.entries()) {
      if (roots.length === 0) continue;
      this.#pending.push(place);
      if (changesAttributes(changes) || hidesHistory(roots)) this.#reachingAll.push(place);
      for (const root of roots) enter(this.#byRoot, root, place);
      // Where a conflict can have no markers, the landing shows no change, and the work has made one.
      for (const { path } of [...changes, ...merge.conflicts]) {
        enter(this.#at, path, place);
        for (const parent of parentsOf(path)) enter(this.#below, parent, place);
      }
    }
  }

  /** For each landing, 0 where merging the candidate onto it provably adds no conflict, and 1 otherwise. */
  of(fork: Fork): Uint8Array {
    const contact = new Uint8Array(this.#count);
    const mark = (places: number[] = []) => {
      for (const place of places) contact[place] = 1;
    };
    mark(staysInPlace(fork) && !hidesHistory(fork.roots) ? this.#reachingAll : this.#pending);
    for (const root of fork.roots) mark(this.#byRoot.get(root));
    for (const { path } of fork.own) {
      mark(this.#below.get(path));
      for (const each of [path, ...parentsOf(path)]) mark(this.#at.get(each));
    }
    return contact;
  }
}

function enter(index: Index, key: string, place: number): void {
  const places = index.get(key);
  if (!places) index.set(key, [place]);
  else if (places.at(-1) !== place) places.push(place);
}
