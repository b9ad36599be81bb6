import { smallHash } from "../../base/canonical.js";
import { memoized } from "../../base/collections.js";

const hashOf = memoized(smallHash, 30_000);
const question = (kind: number) => (path: string) => hashOf(path) ^ kind;

/** What a tree can be asked. Questions are kept as hashes, and two with one hash only cost needless work. */
export const ASKED = {
  blob: question(0),
  has: question(1),
  manifest: question(2),
  isFolder: question(3),
  filesIn: question(4),
  filesBelow: question(5),
  filesNamed: question(6),
};

/** For each blob, whether its text holds a word. One that cannot be read may hold anything. It reads within a `Session`. */
export type Speller = (blobs: string[], word: string, mayBeGone?: boolean) => boolean[];

/** How two trees differ. */
export class Difference {
  /** `hashes` are the questions that the trees may answer differently, and `blobs` both versions of each file that differs. */
  constructor(
    readonly hashes: ReadonlySet<number> = new Set(),
    readonly blobs: string[] = [],
  ) {}
}

/** Past this many answers that differ between its trees, starting afresh is cheaper than remembering them. */
const MOST_DIFFERING = 4000;

/** What was asked of several trees that are taken for one. Whatever was worked out from them holds for all, unless it is spoilt. */
export class Reads {
  /** Something was asked on which the trees differ. */
  isSpoilt = false;
  readonly #asked: Set<number>;
  readonly #words: string[];
  readonly #differences: Difference[] = [];
  #differing = 0;

  /** Takes what `toJSON` gives. */
  constructor(asked: number[] = [], words: string[] = []) {
    this.#asked = new Set(asked);
    this.#words = words;
  }

  toJSON(): ConstructorParameters<typeof Reads> {
    return [[...this.#asked], this.#words];
  }

  get size(): number {
    return this.#asked.size;
  }

  note(hash: number): void {
    if (this.#asked.has(hash)) return;
    this.#asked.add(hash);
    for (const { hashes } of this.#differences) this.isSpoilt ||= hashes.has(hash);
  }

  /** A search for a word has one answer in all trees that differ only in files without it. */
  noteSearch(word: string, spells: Speller): void {
    if (this.#words.includes(word)) return;
    const blobs = this.#differences.flatMap((difference) => difference.blobs);
    this.isSpoilt ||= spells(blobs, word, true).includes(true);
    this.#words.push(word);
  }

  /** Takes in one more tree, unless it differs from one of the others in something that was asked. */
  extend(difference: Difference, spells: Speller): boolean {
    const { hashes, blobs } = difference;
    if (this.isSpoilt || this.#differing + hashes.size > MOST_DIFFERING) return false;
    for (const hash of hashes) if (this.#asked.has(hash)) return false;
    if (this.#words.some((word) => spells(blobs, word, true).includes(true))) return false;
    if (hashes.size > 0) this.#differences.push(difference);
    this.#differing += hashes.size;
    return true;
  }
}
