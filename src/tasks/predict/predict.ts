import { uniqueBy } from "../../base/collections.js";
import type { PredictedFile, Task } from "../../model/task.js";
import type { FileIndex, IndexedFile } from "./file-index.js";
import { PREDICTION_LIMITS } from "./limits.js";
import { type Mention, mentionsIn } from "./mentions.js";
import { type Fit, fitsOf } from "./scores.js";
import { wordsOf } from "./words.js";

export interface Prediction extends PredictedFile {
  /** Roughly the chance that the task changes the file. It is 1 when the text points at this file and no other. */
  chance: number;
}

const BEST_GUESS_CHANCE = 0.5;
/** A file that fits much worse than the best only fills a place. */
const LEAST_SHARE_OF_BEST = 0.2;

export function textOf({ title = "", description = "" }: Pick<Task, "title" | "description">): string {
  return `${title}\n${description}`.slice(0, PREDICTION_LIMITS.textChars).trim();
}

/** Named paths, then the files that define named symbols, then guesses from words, source files first. */
export function predict(text: string, index: FileIndex): Prediction[] {
  const mentions = mentionsIn(text, index);
  const fits = fitsOf(wordsOf(text), index);
  const scores = new Map(fits.map(({ file, score }) => [file, score]));
  const best = fits[0]?.score ?? 1;
  const chanceOf = (file: IndexedFile) => BEST_GUESS_CHANCE * ((scores.get(file) ?? 0) / best) ** 3;
  const likeliest = (files: IndexedFile[]) =>
    files.toSorted((a, b) => Number(b.isSource) - Number(a.isSource) || chanceOf(b) - chanceOf(a));

  const meant = ({ kind, name, files }: Mention): Prediction[] => {
    if (kind === "new_file") return [{ path: name, why: "named in the task, and new", chance: 1 }];
    const why = { file: "named in the task", folder: `in ${name}/, which the task names`, symbol: `defines ${name}` };
    const chosen = likeliest(files).slice(0, PREDICTION_LIMITS.filesPerFolder);
    return chosen.map((file) => ({
      path: file.path,
      why: why[kind],
      chance: Math.max(1 / files.length, chanceOf(file)),
    }));
  };
  const ofKind = (...kinds: Mention["kind"][]) =>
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

  const guesses = fits
    .filter(({ file, score }) => score >= best * LEAST_SHARE_OF_BEST && !named.some(({ path }) => path === file.path))
    .slice(0, PREDICTION_LIMITS.filesPerTask - named.length)
    .sort((a, b) => Number(b.file.isSource) - Number(a.file.isSource));
  // A task that says where it works is less likely to work elsewhere.
  const doubt = named.some(({ chance }) => chance === 1) ? 0.5 : 1;
  return [
    ...named,
    ...guesses.map((fit) => ({ path: fit.file.path, why: whyOf(fit), chance: doubt * chanceOf(fit.file) })),
  ];
}

function whyOf({ byPath, bySymbols, byHistory, commit }: Fit): string {
  if (commit && byHistory >= Math.max(byPath, bySymbols)) return `changed by "${commit.subject}"`;
  return byPath >= bySymbols ? "its path shares words with the task" : "its symbols share words with the task";
}
