import { type Expansion, hasBraces, measureBraces } from "./braces.js";

export const CLAIM_LIMITS = {
  /** The patterns that one glob's braces may stand for, and their length together. */
  alternatives: 256,
  expandedLength: 8192,
  /** The patterns that all the braces of one index may add. Later globs are widened to their leading directory. */
  addedPatterns: 100_000,
  /** Entries of `shared_files` in one list of pairs, after which the list is cut. */
  sharedFiles: 500_000,
  /** The work of one search. A step is about one look at a possible overlap. */
  steps: 30_000_000,
} as const;

export function withinLimits({ count, length }: Expansion): boolean {
  return count <= CLAIM_LIMITS.alternatives && length <= CLAIM_LIMITS.expandedLength;
}

/** Why a claim is refused, when one of its globs is past a limit. */
export function checkClaim(files: string[]): string | undefined {
  const glob = files.find((entry) => hasBraces(entry) && !withinLimits(measureBraces(entry)));
  if (glob === undefined) return undefined;
  const shown = glob.length > 80 ? `${glob.slice(0, 80)}...` : glob;
  const { alternatives, expandedLength } = CLAIM_LIMITS;
  return `the braces of '${shown}' expand to more than ${alternatives} patterns or ${expandedLength} characters`;
}

/** Counts work and not time, so that the same claims always get the same answer. */
export class Budget {
  #left: number;

  constructor(steps: number = CLAIM_LIMITS.steps) {
    this.#left = steps;
  }

  get spent(): boolean {
    return this.#left < 0;
  }

  spend(steps: number): void {
    this.#left -= steps;
  }

  /** The quick test of two patterns reads each once. */
  spendOnLook(lengthA: number, lengthB: number): void {
    this.spend(1 + (lengthA + lengthB) / 100);
  }

  /** Comparing two patterns takes, at worst, the product of their lengths. */
  spendOnComparison(lengthA: number, lengthB: number): void {
    this.spend(10 + (lengthA * lengthB) / 100);
  }
}
