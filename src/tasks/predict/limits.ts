/** What bounds a prediction's time and memory. */
export const PREDICTION_LIMITS = {
  filesPerTask: 10,
  /** Of those, how many a named folder may take. */
  filesPerFolder: 5,
  /** A file name or symbol that more files share points at none of them. */
  namesakes: 3,
  textChars: 4000,
  cachedTasks: 10_000,
  files: 50_000,
  /** Read at first. The index is built anew once it holds twice as many. */
  commits: 5000,
  /** A larger commit is a sweep, and its subject says little of any one file. */
  filesPerCommit: 30,
  wordsPerCommit: 20,
  sourceBytes: 200_000,
  symbolsPerFile: 200,
  termsPerFile: 3000,
  /** Symbols and terms of all files together. Past this, files are known by path and history alone. */
  terms: 1_500_000,
} as const;
