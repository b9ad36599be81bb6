import type { FileIndex } from "./file-index.js";
import { type Fit, Fits, type Signs, WEIGHTS } from "./fits.js";
import { creditCommits, creditWords, weighPast, weighPath, weighTies } from "./signs.js";
import { parentOf, scopeOf, wordsOf } from "./words.js";

/** Tests and docs take a place only when they fit far better. */
const SOURCE_BONUS = 1.5;
const WEIGHED_FILES = 300;

// These spell out their signs, since a loop over the names would take most of a prediction's time.
const byPath = (fit: Signs) =>
  WEIGHTS.name * fit.name +
  WEIGHTS.wholeName * fit.wholeName +
  WEIGHTS.folder * fit.folder +
  WEIGHTS.pathPairs * fit.pathPairs +
  WEIGHTS.pathShare * fit.pathShare +
  WEIGHTS.scope * fit.scope;
const byCode = (fit: Signs) =>
  WEIGHTS.symbols * fit.symbols +
  WEIGHTS.terms * fit.terms +
  WEIGHTS.termsOfBest * fit.termsOfBest +
  WEIGHTS.pairs * fit.pairs;
const byIdentifiers = (fit: Signs) => WEIGHTS.identifiers * fit.identifiers;
const byCommits = (fit: Signs) => WEIGHTS.history * fit.history + WEIGHTS.likestCommit * fit.likestCommit;
const byWords = (fit: Signs) => byPath(fit) + byCode(fit) + byIdentifiers(fit) + byCommits(fit);
const byPast = (fit: Signs) =>
  WEIGHTS.activity * fit.activity + WEIGHTS.recency * fit.recency + WEIGHTS.youth * fit.youth;
const byTies = (fit: Signs) =>
  WEIGHTS.neighbours * fit.neighbours +
  WEIGHTS.changedWith * fit.changedWith +
  WEIGHTS.uses * fit.uses +
  WEIGHTS.beside * fit.beside;

function ranked(fits: Fit[]): Fit[] {
  for (const fit of fits) fit.score = byWords(fit) + byPast(fit) + byTies(fit) + (fit.file.isSource ? SOURCE_BONUS : 0);
  return fits.sort((a, b) => b.score - a.score || (a.file.path < b.file.path ? -1 : 1));
}

/** The files that fit a text, best first. There are none unless it shares a word with a path, a symbol or a commit. */
export function fitsOf(text: string, index: FileIndex): Fit[] {
  const fits = new Fits(index);
  const words = wordsOf(text);
  creditWords(fits, text, words);
  const votesByFolder = creditCommits(fits, words);
  const found = fits.all();
  // Nearly any word is in some comment.
  if (!found.some((fit) => byPath(fit) + fit.symbols + fit.identifiers + fit.history > 0)) return [];

  const weighed = [...new Set([...ranked(found).slice(0, WEIGHED_FILES), ...fits.ofTrails(index.history.recent)])];
  const mostTerms = Math.max(...weighed.map(({ terms }) => terms)) || 1;
  const wordSet = new Set(words);
  const scope = scopeOf(text);
  for (const fit of weighed) {
    fit.termsOfBest = fit.terms / mostTerms;
    fit.neighbours = Math.log(1 + (votesByFolder.get(parentOf(fit.file.path)) ?? 0));
    weighPath(fit, wordSet, scope);
    weighPast(fit, index.history);
  }
  weighTies(fits, ranked(weighed));
  return ranked(weighed);
}

/** False for a file that is a candidate only because it changed lately. */
export function sharesWords(fit: Fit): boolean {
  return byWords(fit) > 0;
}

/** The sign that speaks most for a file, in words. */
export function whyOf(fit: Fit): string {
  const reasons: [number, string][] = [
    [Number.MIN_VALUE, "changed lately"],
    [byPath(fit), "its path shares words with the task"],
    [byCode(fit), "its code shares words with the task"],
    [byIdentifiers(fit), "uses a name that the task mentions"],
    [byCommits(fit), `changed by "${fit.commit?.subject}"`],
  ];
  return reasons.reduce((best, each) => (each[0] > best[0] ? each : best))[1];
}
