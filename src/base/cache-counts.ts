/** Look-ups since the process started: of git's answers, of source texts, and of what was parsed from those. */
export const CACHE_COUNTS = {
  git: { hit: 0, miss: 0 },
  text: { hit: 0, miss: 0 },
  facts: { hit: 0, miss: 0 },
};

/** The text that no cache spared the parsers, since the process started. */
export const PARSED = { characters: 0 };

/** Counts one look-up, and passes on what it found. */
export function counting<T>(cache: keyof typeof CACHE_COUNTS, found: T | undefined): T | undefined {
  CACHE_COUNTS[cache][found === undefined ? "miss" : "hit"]++;
  return found;
}
