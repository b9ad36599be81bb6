import { uniqueBy } from "../../base/collections.js";
import type { PredictedFile, Task } from "../../model/task.js";
import type { FileIndex, IndexedFile } from "./file-index.js";
import { PREDICTION_LIMITS } from "./limits.js";
import { mentionsIn, type Naming } from "./mentions.js";
import { fitsOf, sharesWords, whyOf } from "./scores.js";

export interface Prediction extends PredictedFile {
  /** Roughly the chance that the task changes the file. It is 1 when the text points at this file and no other. */
  chance: number;
}

const BEST_GUESS_CHANCE = 0.7;
const IDLE_GUESS_CHANCE = 0.05;
const USUAL_FILES_CHANGED = 2;
/** Long texts give scores far apart, which overstate how sure the best one is. */
const WIDEST_SPREAD = 4;

export function textOf({ title = "", description = "" }: Pick<Task, "title" | "description">): string {
  return `${title}\n${description}`.slice(0, PREDICTION_LIMITS.textChars).trim();
}

/** Named paths, then the files that define named symbols, then guesses from words, source files first. */
export function predict(text: string, index: FileIndex): Prediction[] {
  const mentions = mentionsIn(text, index);
  const fits = fitsOf(text, index);
  const scores = new Map(fits.map(({ file, score }) => [file, score]));
  const best = fits[0]?.score ?? 0;
  const spread = best - (fits[PREDICTION_LIMITS.filesPerTask]?.score ?? best);
  const oddsOf = (score = -Infinity) => Math.exp((score - best) / Math.max(1, spread / WIDEST_SPREAD));
  const allOdds = fits.reduce((sum, { score }) => sum + oddsOf(score), 0) || 1;
  const chanceOf = (file: IndexedFile) =>
    Math.min(BEST_GUESS_CHANCE, (USUAL_FILES_CHANGED * oddsOf(scores.get(file))) / allOdds);
  const likeliest = (files: IndexedFile[]) =>
    files.toSorted((a, b) => Number(b.isSource) - Number(a.isSource) || oddsOf(scores.get(b)) - oddsOf(scores.get(a)));

  const meant = ({ kind, name, files }: Naming): Prediction[] => {
    if (kind === "new_file") return [{ path: name, why: "named in the task, and new", chance: 1 }];
    const why = { file: "named in the task", folder: `in ${name}/, which the task names`, symbol: `defines ${name}` };
    const chosen = likeliest(files).slice(0, PREDICTION_LIMITS.filesPerFolder);
    return chosen.map((file) => ({
      path: file.path,
      why: why[kind],
      chance: Math.max(1 / files.length, chanceOf(file)),
    }));
  };
  const ofKind = (...kinds: Naming["kind"][]) =>
    uniqueBy(
      mentions.filter(({ kind }) => kinds.includes(kind)),
      ({ name }) => name,
    ).flatMap(meant);
  const pointedAt = [...ofKind("file", "new_file"), ...ofKind("folder"), ...ofKind("symbol")];
  const named = uniqueBy(pointedAt, ({ path }) => path)
    .slice(0, PREDICTION_LIMITS.filesPerTask)
    .map((first) => ({
      ...first,
      chance: Math.max(...pointedAt.filter(({ path }) => path === first.path).map(({ chance }) => chance)),
    }));

  // A task that says where it works is less likely to work elsewhere.
  const isPlaced = named.some(({ chance }) => chance === 1);
  const guesses = fits
    .filter((fit) => (!isPlaced || sharesWords(fit)) && !named.some(({ path }) => path === fit.file.path))
    .slice(0, PREDICTION_LIMITS.filesPerTask - named.length)
    .sort((a, b) => Number(b.file.isSource) - Number(a.file.isSource))
    .map((fit) => ({
      path: fit.file.path,
      why: whyOf(fit),
      chance: Math.min(sharesWords(fit) ? 1 : IDLE_GUESS_CHANCE, chanceOf(fit.file) / (isPlaced ? 2 : 1)),
    }));
  return [...named, ...guesses];
}
