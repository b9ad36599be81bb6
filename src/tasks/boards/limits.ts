import { DeconflictError } from "../../model/errors.js";

/** A file is parsed in one step, so these keep that step short whatever the file holds. */
export const BOARD_LIMITS = {
  markdownChars: 1024 * 1024,
  markdownLines: 10_000,
  markdownTokens: 100_000,
  markdownListDepth: 10,
  /** Of all the tasks in one file, with ranges written out. */
  markdownDependencies: 50_000,
  /** One key of the front matter, with its value. */
  fieldChars: 16 * 1024,
  /** A value with more brackets, commas and colons is not read as YAML. */
  fieldMarks: 100,
  csvChars: 4 * 1024 * 1024,
  csvLines: 100_000,
  csvRows: 10_000,
  /** Commas and semicolons count in cells too, where they part lists. */
  csvSeparators: 500_000,
  /** The heading row is looked for in this many lines, each of at most so many characters. */
  headingLines: 10,
  headingChars: 64 * 1024,
  /** A longer description is cut. */
  descriptionChars: 10_000,
} as const;

export function overLimit(subject: string, limit: number, what: string): DeconflictError {
  return new DeconflictError("too_large", `${subject} is over the limit of ${limit} ${what}`, {
    hint: "leave finished tasks out, or send the set as JSON",
  });
}

/** Stops at the first match past the limit. `pattern` must be global. */
export function matchesOver(text: string, pattern: RegExp, limit: number): boolean {
  const search = new RegExp(pattern);
  for (let count = 0; count <= limit; count++) if (!search.test(text)) return false;
  return true;
}
