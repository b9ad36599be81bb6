const MIB = 1024 * 1024;

export const RUN_LIMITS = {
  /** A command that prints more is stopped. */
  outputBytes: 16 * MIB,
  reportBytes: 16 * MIB,
  /** A list that was cut could hide a new failure, so a longer one is dropped, and the exit status alone counts. */
  failures: 5000,
  quotedChars: 8000,
  lineChars: 4000,
  messageChars: 1000,
  /** What a command must leave free on the disk, for the service's database. */
  freeBytes: 128 * MIB,
  /** Files that are asked for at once. */
  readBatch: 64,
  niceness: 10,
} as const;
