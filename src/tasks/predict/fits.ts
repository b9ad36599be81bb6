import type { FileIndex, IndexedFile, Postings } from "./file-index.js";
import type { IndexedCommit, Trail } from "./history.js";

/** What each sign adds to the logarithm of a file's odds. Fitted to past commits of six projects. */
export const WEIGHTS = {
  // The task's words in the path.
  name: 0.16,
  wholeName: 0.31,
  folder: 0.19,
  pathPairs: 0.35,
  pathShare: 1.53,
  scope: 1.82,
  // The task's words in the code.
  symbols: 0.02,
  terms: 0.36,
  termsOfBest: 0.69,
  identifiers: 0.27,
  pairs: 0.05,
  // Commits with like subjects.
  history: 0.08,
  likestCommit: 0.06,
  neighbours: 0.15,
  // Any commits.
  activity: 0.11,
  recency: 0.22,
  youth: 0.07,
  // Ties to the files that fit best.
  changedWith: 0.31,
  uses: 0.18,
  beside: 0.42,
};
export type Signs = Record<keyof typeof WEIGHTS, number>;

/** How well a file fits a task's words. */
export interface Fit extends Signs {
  file: IndexedFile;
  score: number;
  /** The most alike of the commits that changed it. */
  commit?: IndexedCommit;
}

export const rarity = (holders: number, all: number): number => Math.log(1 + (all - holders + 0.5) / (holders + 0.5));

/** The files that are candidates for one task. */
export class Fits {
  readonly #byFile = new Map<IndexedFile, Fit>();
  readonly index: FileIndex;

  constructor(index: FileIndex) {
    this.index = index;
  }

  all(): Fit[] {
    return [...this.#byFile.values()];
  }

  of(file: IndexedFile): Fit {
    const known = this.#byFile.get(file);
    if (known) return known;
    const fit = unfitted(file);
    this.#byFile.set(file, fit);
    return fit;
  }

  /** Leaves out the files that are gone. */
  ofTrails(trails: readonly Trail[]): Fit[] {
    const fits: Fit[] = [];
    for (const { path } of trails) {
      const file = this.index.files.get(path);
      if (file) fits.push(this.of(file));
    }
    return fits;
  }

  /** Calls `add` for each file under a key, with how rare the key is and how often the file has it. */
  credit(postings: Postings, key: string, add: (fit: Fit, worth: number, count: number) => void): void {
    const files = postings.get(key);
    // A word of that many files says the least, and costs the most.
    if (files.length > Math.max(300, this.index.files.size / 6)) return;
    const worth = rarity(files.length, this.index.files.size);
    const counts = postings.countsOf(key);
    for (const [at, file] of files.entries()) add(this.of(file), worth, counts[at] ?? 1);
  }
}

function unfitted(file: IndexedFile): Fit {
  return {
    file,
    score: 0,
    commit: undefined,
    name: 0,
    wholeName: 0,
    folder: 0,
    pathPairs: 0,
    pathShare: 0,
    scope: 0,
    symbols: 0,
    terms: 0,
    termsOfBest: 0,
    identifiers: 0,
    pairs: 0,
    history: 0,
    likestCommit: 0,
    neighbours: 0,
    activity: 0,
    recency: 0,
    youth: 0,
    changedWith: 0,
    uses: 0,
    beside: 0,
  };
}
