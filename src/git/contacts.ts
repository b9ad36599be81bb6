import { changesAttributes } from "./attributes.js";
import type { Engine } from "./engine.js";
import { parentsOf } from "./footprint.js";
import { hidesHistory } from "./graph.js";
import type { Reach } from "./landing-reach.js";
import type { Landing } from "./projector.js";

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
  /** Those that add or delete a file, and so can change what git takes for a rename. */
  readonly #reshaping: number[] = [];
  readonly #count: number;

  constructor(landings: Landing[]) {
    this.#count = landings.length;
    for (const [place, { roots, changes, merge }] of landings.entries()) {
      if (roots.length === 0) continue;
      this.#pending.push(place);
      if (changesAttributes(changes) || hidesHistory(roots)) this.#reachingAll.push(place);
      if (merge.conflicts.length > 0 || changes.some(({ status }) => status !== "M")) this.#reshaping.push(place);
      for (const root of roots) enter(this.#byRoot, root, place);
      // Where a conflict can have no markers, the landing shows no change, and the work has made one.
      for (const { path } of [...changes, ...merge.conflicts]) {
        enter(this.#at, path, place);
        for (const parent of parentsOf(path)) enter(this.#below, parent, place);
      }
    }
  }

  /** For each landing, 0 where merging the candidate onto it provably adds no conflict, and 1 otherwise. */
  of({ own, roots, isInPlace, destinations }: Reach): Uint8Array {
    const contact = new Uint8Array(this.#count);
    const mark = (places: number[] = []) => {
      for (const place of places) contact[place] = 1;
    };
    mark(isInPlace || destinations ? this.#reachingAll : this.#pending);
    if (destinations) mark(this.#reshaping);
    for (const path of destinations ?? []) mark(this.#at.get(path));
    for (const root of roots) mark(this.#byRoot.get(root));
    for (const { path } of own) {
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

/** How a candidate meets a landing that goes before it. */
export const CONTACT = {
  /** The merged tree is simply both changes. */
  apart: 0,
  /** Only a merge can tell. */
  mayClash: 1,
  /** The merge provably adds no conflict, but only git can say what its files hold. */
  sharesFiles: 2,
} as const;

/** For each candidate, its `CONTACT` with each landing. The landings have one tip. */
export async function contactsOf(_engine: Engine, landings: Landing[], candidates: Reach[]): Promise<Uint8Array[]> {
  const contacts = new Contacts(landings);
  return candidates.map((reach) => contacts.of(reach));
}
