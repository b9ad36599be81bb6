import { append, perOwner, zip } from "../base/collections.js";
import { pace } from "../base/pace.js";
import { type Attempt, failed } from "../model/errors.js";
import { changesAttributes } from "./attributes.js";
import { type Change, isEdit } from "./diffs.js";
import type { Engine } from "./engine.js";
import { Footprint, parentsOf } from "./footprint.js";
import { hidesHistory } from "./graph.js";
import { type BlobPair, type LineRanges, linesMeet } from "./hunks.js";
import type { Reach } from "./landing-reach.js";
import { hasLines } from "./merge-output.js";
import type { Landing } from "./projector.js";
import { mayAlterRenames } from "./rename-risk.js";

/** How a candidate meets a landing that goes before it. */
export const CONTACT = {
  /** The merged tree is simply both changes. */
  apart: 0,
  /** Only a merge can tell. */
  mayClash: 1,
  /** The merge provably adds no conflict, but only git can say what its files hold. */
  sharesFiles: 2,
} as const;

/** The two meet only in files that both edit. Their lines make it `mayClash` or `sharesFiles`. */
const UP_TO_LINES = 3;

const PAIRS_AT_ONCE = 1000;

type Index = Map<string, number[]>;

/** What a landing leaves in a file that it edits. */
interface LandedEdit {
  place: number;
  after: string;
}

/** The test for skipping a pair: landings, indexed by what they touch. */
export class Contacts {
  readonly #edits = new Map<string, LandedEdit[]>();
  /** Every change but an edit, and every conflict. */
  readonly #at: Index = new Map();
  readonly #below: Index = new Map();
  readonly #byRoot: Index = new Map();
  /** Those that are not yet part of the tip's history. */
  readonly #pending: number[] = [];
  /** Those that can change any merge: by their attributes, or by history that is cut off. */
  readonly #reachingAll: number[] = [];
  /** Those that add or delete a file, and so can change what git takes for a rename. */
  readonly #reshaping: number[] = [];
  /** Those whose conflicts with the tip are not of lines, and so can leave a file anywhere. */
  readonly #displacing: number[] = [];
  readonly #count: number;

  /** With `only`, it answers for that candidate alone, and indexes no more than that takes. */
  constructor(landings: Landing[], only?: Reach) {
    this.#count = landings.length;
    for (const [place, { roots, changes, merge }] of landings.entries()) {
      if (roots.length === 0) continue;
      this.#pending.push(place);
      const { hasAttributes, reshapes } = extentOf(changes);
      if (hasAttributes || hidesHistory(roots)) this.#reachingAll.push(place);
      if (merge.conflicts.length > 0 || reshapes) this.#reshaping.push(place);
      if (!merge.conflicts.every(hasLines)) this.#displacing.push(place);
      for (const root of roots) if (only?.roots.includes(root) ?? true) enter(this.#byRoot, root, place);
      if (only && !isNear(only, changes) && !merge.conflicts.some(({ path }) => isAt(only, path))) continue;
      // Where a conflict can have no markers, the landing shows no change, and the work has made one.
      for (const change of [...changes, ...merge.conflicts]) {
        if (only && !isAt(only, change.path)) continue;
        if ("status" in change && isEdit(change)) append(this.#edits, change.path, { place, after: change.after });
        else enter(this.#at, change.path, place);
        for (const parent of parentsOf(change.path)) enter(this.#below, parent, place);
      }
    }
  }

  /** For each landing, by paths and history alone: `apart`, `mayClash` or `UP_TO_LINES`. */
  of({ own, roots, isInPlace, destinations, renaming }: Reach): Uint8Array {
    const contact = new Uint8Array(this.#count);
    const mark = (places: number[] = []) => {
      for (const place of places) contact[place] = CONTACT.mayClash;
    };
    const markAt = (path: string) => {
      mark(this.#at.get(path));
      for (const { place } of this.editsOf(path)) contact[place] = CONTACT.mayClash;
    };
    mark(isInPlace || destinations ? this.#reachingAll : this.#pending);
    if (destinations) mark(renaming ? this.#displacing : this.#reshaping);
    for (const path of destinations ?? []) {
      markAt(path);
      mark(this.#below.get(path));
    }
    for (const root of roots) mark(this.#byRoot.get(root));
    for (const change of own) {
      const { path } = change;
      mark(this.#below.get(path));
      for (const parent of parentsOf(path)) markAt(parent);
      if (!isEdit(change)) markAt(path);
      else {
        mark(this.#at.get(path));
        for (const { place } of this.editsOf(path)) contact[place] ||= UP_TO_LINES;
      }
    }
    return contact;
  }

  editsOf(path: string): LandedEdit[] {
    return this.#edits.get(path) ?? [];
  }
}

const extentOf = perOwner((changes: Change[]) => ({
  hasAttributes: changesAttributes(changes),
  reshapes: changes.some(({ status }) => status !== "M"),
}));
const footprintOf = perOwner((changes: Change[]) => new Footprint(changes));

function isNear({ footprint, destinations }: Reach, changes: Change[]): boolean {
  if (destinations && changes.some(({ path }) => destinations.has(path))) return true;
  return footprintOf(changes).meets(footprint);
}

function isAt({ footprint, destinations }: Reach, path: string): boolean {
  return destinations !== undefined || footprint.touches(path);
}

function enter(index: Index, key: string, place: number): void {
  const places = index.get(key);
  if (!places) index.set(key, [place]);
  else if (places.at(-1) !== place) places.push(place);
}

/** One version of a file, with the candidates that edit it and the landings that they must be compared with. */
interface SharedFile {
  path: string;
  /** The file at these candidates' fork, which is the merge base. What the tip changed since counts as the landing's. */
  before: string;
  candidates: { after: string; contact: Uint8Array }[];
  landed: LandedEdit[];
}

/** For each candidate, its `CONTACT` with each landing. The landings have one tip. */
export async function contactsOf(engine: Engine, landings: Landing[], candidates: Reach[]): Promise<Uint8Array[]> {
  const index = new Contacts(landings, candidates.length === 1 ? candidates[0] : undefined);
  const contacts: Uint8Array[] = [];
  const shared = new Map<string, SharedFile>();
  for (const reach of candidates) {
    await pace();
    const contact = index.of(reach);
    contacts.push(contact);
    if (reach.renaming) {
      const altering = await mayAlterRenames(
        engine,
        reach.renaming,
        landings.map(({ changes }) => changes),
      );
      for (const [place, mayAlter] of altering.entries()) if (mayAlter) contact[place] = CONTACT.mayClash;
    }
    for (const { path, before, after } of reach.own) {
      const landed = index.editsOf(path);
      if (!landed.some(({ place }) => contact[place] === UP_TO_LINES)) continue;
      const key = `${before} ${path}`;
      if (!shared.has(key)) shared.set(key, { path, before, candidates: [], landed });
      shared.get(key)?.candidates.push({ after, contact });
    }
  }
  if (!landings[0] || shared.size === 0) return contacts;

  const paths = [...new Set([...shared.values()].map(({ path }) => path))];
  // A failure shows again in the merges that are then asked for.
  const byLines = await engine.attributes
    .of(landings[0].tip.tree)
    .then((attributes) => engine.drivers.byLines(attributes, paths))
    .catch(() => new Set<string>());
  let group: SharedFile[] = [];
  let pairs = 0;
  for (const file of shared.values()) {
    await pace();
    const isOpen = ({ place }: LandedEdit) => file.candidates.some(({ contact }) => contact[place] === UP_TO_LINES);
    const landed = file.landed.filter(isOpen);
    if (!byLines.has(file.path)) {
      for (const { contact } of file.candidates) for (const { place } of landed) contact[place] = CONTACT.mayClash;
    } else if (landed.length > 0) {
      group.push({ ...file, landed });
      pairs += landed.length + file.candidates.length;
    }
    if (pairs < PAIRS_AT_ONCE) continue;
    await markMeetings(engine, group);
    [group, pairs] = [[], 0];
  }
  await markMeetings(engine, group);
  for (const contact of contacts) {
    await pace();
    for (let place = 0; place < contact.length; place += 1)
      if (contact[place] === UP_TO_LINES) contact[place] = CONTACT.sharesFiles;
  }
  return contacts;
}

/** Marks the pairs whose lines meet in one of these files, or cannot be read. */
async function markMeetings({ hunks }: Engine, files: SharedFile[]): Promise<void> {
  const pairsOf = ({ before, candidates, landed }: SharedFile): BlobPair[] =>
    [...landed, ...candidates].map(({ after }) => ({ before, after }));
  const answers = await hunks.many(files.flatMap(pairsOf));
  const take = (count: number) =>
    answers.splice(0, count).map((each: Attempt<LineRanges>) => (failed(each) ? undefined : each));
  for (const { candidates, landed } of files) {
    const rivals = zip(landed, take(landed.length)).map(([{ place }, ranges]) => ({ place, ranges }));
    for (const [{ contact }, own] of zip(candidates, take(candidates.length))) {
      await pace();
      for (const { place, ranges } of rivals) {
        if (contact[place] === UP_TO_LINES && (!own || !ranges || linesMeet(own, ranges)))
          contact[place] = CONTACT.mayClash;
      }
    }
  }
}
