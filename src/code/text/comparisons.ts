import { keysSet, lostKeys } from "./keys.js";
import { conflictsOnlyInFormatting } from "./merge.js";
import { lostLines, movedLines, rewrittenRows } from "./rewrites.js";
import { TooManyTokens } from "./tokens.js";
import type { FileText, Versions } from "./versions.js";

/** All that is asked of the versions of a file. Only plain data goes in and out, so any thread can answer. */
const COMPARISONS = { conflictsOnlyInFormatting, keysSet, lostKeys, lostLines, movedLines, rewrittenRows };

export type TextComparisons = typeof COMPARISONS;

export interface ComparisonTask {
  name: keyof TextComparisons;
  files: FileText[];
  detail?: unknown;
}

/** The answer as JSON. Undefined when a file has too many tokens. */
export function runComparison(versions: Versions, { name, files, detail }: ComparisonTask): string | undefined {
  try {
    return JSON.stringify(COMPARISONS[name](versions, files as never, detail as never));
  } catch (error) {
    if (error instanceof TooManyTokens) return undefined;
    throw error;
  }
}
