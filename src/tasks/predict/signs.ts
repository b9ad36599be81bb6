import { type Fit, type Fits, rarity } from "./fits.js";
import type { CommitIndex, IndexedCommit } from "./history.js";
import { compoundsOf, fileStemOf, pairsOf, parentOf, wordsOf } from "./words.js";

const USUAL_LENGTH = 1000;
const VOTING_COMMITS = 60;
/** In commits: how slowly a change loses its say. */
const MEMORY = 300;
/** A file that no known commit changed counts as this much older than the oldest. */
const UNSEEN_AGE = 3000;
const LEADERS = 8;
const COMMITS_PER_LEADER = 40;
/** Flattens the leaders' odds, so that the first is not the only one heard. */
const LEADER_DOUBT = 1.5;

/** Finds the files whose path or code has a text's words. */
export function creditWords(fits: Fits, text: string, words: string[]): void {
  const { byName, byNameWord, byFolderWord, bySymbolWord, byTerm } = fits.index;
  for (const word of words) {
    fits.credit(byNameWord, word, (fit, worth) => (fit.name += worth / fit.file.nameWords.length));
    fits.credit(byFolderWord, word, (fit, worth) => (fit.folder += worth));
    fits.credit(bySymbolWord, word, (fit, worth) => (fit.symbols += worth));
    fits.credit(byTerm, word, (fit, worth, count) => {
      fit.terms += (worth * count) / (count + 1 + fit.file.length / USUAL_LENGTH);
    });
  }
  const compounds = new Set(compoundsOf(text));
  for (const name of compounds) fits.credit(byTerm, name, (fit, worth) => (fit.identifiers += worth));
  for (const pair of pairsOf(text).filter((each) => !compounds.has(each))) {
    fits.credit(byTerm, pair, (fit, worth) => (fit.pairs += worth));
    for (const part of [byNameWord, byFolderWord]) fits.credit(part, pair, (fit, worth) => (fit.pathPairs += worth));
  }
  for (const name of new Set(text.match(/\w{3,}/g)))
    if (/.[A-Z_]/.test(name)) fits.credit(byName, name, (fit, worth) => (fit.wholeName += worth));
}

/** Finds the files of the commits with like subjects. Returns the votes for each folder. */
export function creditCommits(fits: Fits, words: string[]): Map<string, number> {
  const votes = new Map<Fit, number>();
  for (const [commit, likeness] of commitsLike(words, fits.index.history)) {
    for (const fit of fits.ofTrails(commit.trails)) {
      fit.commit ??= commit;
      fit.likestCommit ||= likeness;
      addTo(votes, fit, likeness ** 2 / Math.sqrt(commit.trails.length));
    }
  }
  const byFolder = new Map<string, number>();
  for (const [fit, vote] of votes) {
    fit.history = Math.sqrt(vote);
    addTo(byFolder, parentOf(fit.file.path), vote);
  }
  return byFolder;
}

/** BM25 over the subjects, with recent commits counting more. */
function commitsLike(words: string[], { byWord, commitCount }: CommitIndex): [IndexedCommit, number][] {
  const likeness = new Map<IndexedCommit, number>();
  for (const word of words) {
    const commits = byWord.get(word) ?? [];
    const worth = rarity(commits.length, commitCount);
    for (const commit of commits) {
      const recency = (1 + 1 / (1 + (commitCount - commit.number) / MEMORY)) / 2;
      addTo(likeness, commit, (worth * recency) / (0.7 + 0.06 * commit.wordCount));
    }
  }
  return [...likeness].sort((a, b) => b[1] - a[1]).slice(0, VOTING_COMMITS);
}

/** How much of the path the task spells out, and how much of the task's scope the path has. */
export function weighPath(fit: Fit, words: ReadonlySet<string>, scope: string[]): void {
  const { pathWords } = fit.file;
  fit.pathShare = pathWords.filter((word) => words.has(word)).length / (pathWords.length || 1);
  fit.scope = scope.filter((word) => pathWords.includes(word)).length / (scope.length || 1);
}

/** A file that is young, or changed often or lately, will probably change again. */
export function weighPast(fit: Fit, { trails, commitCount }: CommitIndex): void {
  const trail = trails.get(fit.file.path);
  let changes = 0;
  for (const commit of trail?.commits ?? [])
    changes += Math.exp((commit.number - commitCount) / MEMORY) / Math.sqrt(commit.trails.length);
  const freshness = (number = -UNSEEN_AGE) => Math.log((commitCount + UNSEEN_AGE) / (commitCount - number));
  fit.activity = Math.log(1 + 3 * changes);
  fit.recency = freshness(trail?.last);
  fit.youth = freshness(trail?.first);
}

/** Credits the files that change with the best ones, mention them or share their folder. `ranked` has the best first. */
export function weighTies(fits: Fits, ranked: Fit[]): void {
  const leaders = ranked.slice(0, LEADERS);
  const oddsOf = ({ score }: Fit) => Math.exp((score - (leaders[0]?.score ?? 0)) / LEADER_DOUBT);
  const allOdds = leaders.reduce((sum, leader) => sum + oddsOf(leader), 0);
  const together = new Map<Fit, number>();
  const byFolder = new Map<string, number>();
  for (const leader of leaders) {
    const { path } = leader.file;
    const chance = oddsOf(leader) / allOdds;
    const commits = fits.index.history.trails.get(path)?.commits.slice(-COMMITS_PER_LEADER) ?? [];
    for (const { trails } of commits)
      for (const fit of fits.ofTrails(trails)) if (fit !== leader) addTo(together, fit, chance / (commits.length + 2));
    const name = compoundsOf(fileStemOf(path))[0] ?? wordsOf(fileStemOf(path))[0] ?? "";
    fits.credit(fits.index.byTerm, name, (fit, worth) => (fit.uses += fit === leader ? 0 : chance * worth));
    addTo(byFolder, parentOf(path), chance);
    // A file is not beside itself.
    leader.beside = -chance;
  }
  for (const fit of ranked) {
    fit.changedWith = Math.log(1 + 20 * (together.get(fit) ?? 0));
    fit.beside += byFolder.get(parentOf(fit.file.path)) ?? 0;
  }
}

function addTo<Key>(sums: Map<Key, number>, key: Key, more: number): void {
  sums.set(key, (sums.get(key) ?? 0) + more);
}
