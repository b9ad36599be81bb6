import type { FileIndex, IndexedCommit, IndexedFile } from "./file-index.js";

/** How well a file fits a task's words. */
export interface Fit {
  file: IndexedFile;
  score: number;
  byPath: number;
  bySymbols: number;
  byHistory: number;
  /** The most alike of the commits that changed it. */
  commit?: IndexedCommit;
}

/** Tuned with `bench/predictions.mjs`. */
export const WEIGHTS = {
  name: 1,
  wholeName: 1,
  folder: 0.7,
  symbols: 0.5,
  history: 1.5,
  activity: 1.5,
  notSource: 0.55,
  /** In commits: one that is this old counts half. */
  halfAge: 300,
  activityAge: 50,
};
const VOTING_COMMITS = 60;
const WEIGHED_FILES = 300;

const rarity = (holders: number, all: number) => Math.log(1 + (all - holders + 0.5) / (holders + 0.5));

/** The files that share a word with a task, by their path, their symbols or their commits, best first. */
export function fitsOf(words: string[], index: FileIndex): Fit[] {
  const fits = new Map<IndexedFile, Fit>();
  const fitOf = (file: IndexedFile) => {
    const fit = fits.get(file) ?? { file, score: 0, byPath: 0, bySymbols: 0, byHistory: 0 };
    fits.set(file, fit);
    return fit;
  };
  const credit = (files: ReadonlySet<IndexedFile>, add: (fit: Fit, worth: number) => void) => {
    // A word of that many files tells them apart no better than chance, and costs the most.
    if (files.size > Math.max(100, index.files.size / 5)) return;
    const worth = rarity(files.size, index.files.size);
    for (const file of files) add(fitOf(file), worth);
  };
  for (const word of words) {
    credit(index.byNameWord.get(word), (fit, worth) => {
      fit.byPath += (worth * (WEIGHTS.name + WEIGHTS.wholeName / fit.file.nameWords.length)) / 2;
    });
    credit(index.byFolderWord.get(word), (fit, worth) => {
      fit.byPath += worth * WEIGHTS.folder;
    });
    credit(index.bySymbolWord.get(word), (fit, worth) => {
      fit.bySymbols += worth * WEIGHTS.symbols;
    });
  }
  for (const [commit, likeness] of commitsLike(words, index)) {
    for (const file of commit.files) {
      if (index.files.get(file.path) !== file) continue;
      const fit = fitOf(file);
      fit.commit ??= commit;
      fit.byHistory += likeness ** 2 / Math.sqrt(commit.files.length);
    }
  }
  const share = ({ file }: Fit) => (file.isSource ? 1 : WEIGHTS.notSource);
  for (const fit of fits.values()) {
    fit.byHistory = WEIGHTS.history * Math.sqrt(fit.byHistory);
    fit.score = (fit.byPath + fit.bySymbols + fit.byHistory) * share(fit);
  }
  const best = [...fits.values()].sort(byScore).slice(0, WEIGHED_FILES);
  for (const fit of best) fit.score += WEIGHTS.activity * activityOf(fit.file, index) * share(fit);
  return best.sort(byScore);
}

const byScore = (a: Fit, b: Fit) => b.score - a.score || (a.file.path < b.file.path ? -1 : 1);

/** BM25 over the subjects, with recent commits counting more. */
function commitsLike(words: string[], index: FileIndex): [IndexedCommit, number][] {
  const likeness = new Map<IndexedCommit, number>();
  for (const word of words) {
    const commits = index.commitsByWord.get(word) ?? [];
    const worth = rarity(commits.length, index.commitCount);
    for (const commit of commits) {
      const recency = (1 + 1 / (1 + (index.commitCount - commit.number) / WEIGHTS.halfAge)) / 2;
      likeness.set(commit, (likeness.get(commit) ?? 0) + (worth * recency) / (0.7 + 0.06 * commit.wordCount));
    }
  }
  return [...likeness].sort((a, b) => b[1] - a[1]).slice(0, VOTING_COMMITS);
}

/** A file that changed often and lately will probably change again. */
function activityOf({ changedIn }: IndexedFile, { commitCount }: FileIndex): number {
  let changes = 0;
  for (const number of changedIn) changes += 1 / (1 + (commitCount - number) / WEIGHTS.activityAge);
  return Math.log(1 + 4 * changes);
}
