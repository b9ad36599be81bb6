const MEGABYTE = 1_000_000;

export const TYPE_LIMITS = {
  /** For one tree, from its listing to its result. */
  timeoutMs: 5 * 60_000,
  idleMs: 5 * 60_000,
  /** A larger file is left out, and is a gap. */
  fileBytes: 8 * MEGABYTE,
  /** Of all the files that are read. */
  treeBytes: 200 * MEGABYTE,
  /** Files asked of git at a time. */
  batch: 200,
  /** The failures, as JSON. With the gaps, a result stays under 3 MB. */
  failureBytes: 2.4 * MEGABYTE,
  gapBytes: 0.5 * MEGABYTE,
  messageChars: 400,
  outputLines: 20,
  /** Each takes one core. */
  projectsAtOnce: 2,
  /** Programs stay open between trees, to spare the parsing, until they hold this many files. */
  warmFiles: 5000,
  /** The checks of one project that are remembered, and the room for those of all. */
  pastChecks: 12,
  cacheBytes: 64 * MEGABYTE,
} as const;
