import type { FileIndex, IndexedCommit, IndexedFile } from "./file-index.js";
import { compoundsOf, identifiersOf, parentOf, wordsOf } from "./words.js";

/** What each sign adds to the logarithm of a file's odds. Fitted to past commits of three projects. */
const WEIGHTS = {
  name: 0.17,
  folder: 0.35,
  symbols: 0.08,
  terms: 0.25,
  identifiers: 0.39,
  history: 0.07,
  likestCommit: 0.11,
  neighbours: 0.12,
  activity: 0.61,
  size: 0.35,
};
/** Tests and docs take a place only when they fit far better. */
const SOURCE_BONUS = 1.5;
type Signs = Record<keyof typeof WEIGHTS, number>;
const SIGNS = Object.keys(WEIGHTS) as (keyof Signs)[];

/** How well a file fits a task's words. */
export interface Fit extends Signs {
  file: IndexedFile;
  score: number;
  /** The most alike of the commits that changed it. */
  commit?: IndexedCommit;
}

/** In commits: one that is this old counts half. */
const HALF_AGES = { likeness: 300, activity: 4 };
const VOTING_COMMITS = 60;
const WEIGHED_FILES = 300;
const USUAL_TERMS = 150;

const rarity = (holders: number, all: number) => Math.log(1 + (all - holders + 0.5) / (holders + 0.5));
const scoreOf = (fit: Fit) =>
  SIGNS.reduce((sum, sign) => sum + WEIGHTS[sign] * fit[sign], fit.file.isSource ? SOURCE_BONUS : 0);
const byScore = (a: Fit, b: Fit) => b.score - a.score || (a.file.path < b.file.path ? -1 : 1);

/** The files that fit a text, best first. There are none unless it shares a word with a path, a symbol or a commit. */
export function fitsOf(text: string, index: FileIndex): Fit[] {
  const fits = new Map<IndexedFile, Fit>();
  const fitOf = (file: IndexedFile) => {
    const known = fits.get(file);
    if (known) return known;
    const fit = unfitted(file);
    fits.set(file, fit);
    return fit;
  };
  const credit = (files: readonly IndexedFile[], add: (fit: Fit, worth: number) => void) => {
    // A word of that many files says the least, and costs the most.
    if (files.length > Math.max(100, index.files.size / 6)) return;
    const worth = rarity(files.length, index.files.size);
    for (const file of files) add(fitOf(file), worth);
  };
  const words = wordsOf(text);
  for (const word of words) {
    credit(index.byNameWord.get(word), (fit, worth) => (fit.name += worth / fit.file.nameWords.length));
    credit(index.byFolderWord.get(word), (fit, worth) => (fit.folder += worth));
    credit(index.bySymbolWord.get(word), (fit, worth) => (fit.symbols += worth));
    credit(
      index.byTerm.get(word),
      (fit, worth) => (fit.terms += worth / (0.7 + (0.3 * fit.file.terms.length) / USUAL_TERMS)),
    );
  }
  for (const name of compoundsOf(identifiersOf(text)))
    credit(index.byTerm.get(name), (fit, worth) => (fit.identifiers += worth));
  const votesByFolder = new Map<string, number>();
  const isPresent = (file: IndexedFile) => index.files.get(file.path) === file;
  for (const [commit, likeness] of commitsLike(words, index)) {
    for (const file of commit.files.filter(isPresent)) {
      const fit = fitOf(file);
      const vote = likeness ** 2 / Math.sqrt(commit.files.length);
      fit.commit ??= commit;
      fit.likestCommit ||= likeness;
      fit.history += vote;
      votesByFolder.set(parentOf(file.path), (votesByFolder.get(parentOf(file.path)) ?? 0) + vote);
    }
  }
  // Nearly any word is in some comment.
  if (![...fits.values()].some((fit) => fit.name + fit.folder + fit.symbols + fit.identifiers + fit.history > 0))
    return [];

  for (const fit of fits.values()) {
    fit.history = Math.sqrt(fit.history);
    fit.score = scoreOf(fit);
  }
  const best = [...fits.values()].sort(byScore).slice(0, WEIGHED_FILES);
  const weighed = [...new Set([...best, ...index.recent.filter(isPresent).map(fitOf)])];
  for (const fit of weighed) {
    fit.neighbours = Math.log(1 + (votesByFolder.get(parentOf(fit.file.path)) ?? 0));
    fit.activity = activityOf(fit.file, index);
    fit.size = Math.log(20 + (fit.file.terms.length || USUAL_TERMS / 3));
    fit.score = scoreOf(fit);
  }
  return weighed.sort(byScore);
}

/** False for a file that is a candidate only because it changed lately. */
export function sharesWords({ name, folder, symbols, terms, identifiers, history }: Fit): boolean {
  return name + folder + symbols + terms + identifiers + history > 0;
}

function unfitted(file: IndexedFile): Fit {
  return {
    file,
    score: 0,
    commit: undefined,
    name: 0,
    folder: 0,
    symbols: 0,
    terms: 0,
    identifiers: 0,
    history: 0,
    likestCommit: 0,
    neighbours: 0,
    activity: 0,
    size: 0,
  };
}

/** The sign that speaks most for a file, in words. */
export function whyOf(fit: Fit): string {
  const sum = (...signs: (keyof Signs)[]) => signs.reduce((all, sign) => all + WEIGHTS[sign] * fit[sign], 0);
  const reasons: [number, string][] = [
    [Number.MIN_VALUE, "changed lately"],
    [sum("name", "folder"), "its path shares words with the task"],
    [sum("symbols", "terms"), "its code shares words with the task"],
    [sum("identifiers"), "uses a name that the task mentions"],
    [sum("history", "likestCommit"), `changed by "${fit.commit?.subject}"`],
  ];
  return reasons.reduce((best, each) => (each[0] > best[0] ? each : best))[1];
}

/** BM25 over the subjects, with recent commits counting more. */
function commitsLike(words: string[], index: FileIndex): [IndexedCommit, number][] {
  const likeness = new Map<IndexedCommit, number>();
  for (const word of words) {
    const commits = index.commitsByWord.get(word) ?? [];
    const worth = rarity(commits.length, index.commitCount);
    for (const commit of commits) {
      const recency = (1 + 1 / (1 + (index.commitCount - commit.number) / HALF_AGES.likeness)) / 2;
      likeness.set(commit, (likeness.get(commit) ?? 0) + (worth * recency) / (0.7 + 0.06 * commit.wordCount));
    }
  }
  return [...likeness].sort((a, b) => b[1] - a[1]).slice(0, VOTING_COMMITS);
}

/** A file that changed often and lately will probably change again. */
function activityOf({ changedIn }: IndexedFile, { commitCount }: FileIndex): number {
  let changes = 0;
  for (const number of changedIn) changes += 1 / (1 + (commitCount - number) / HALF_AGES.activity);
  return Math.log(1 + 10 * changes);
}
