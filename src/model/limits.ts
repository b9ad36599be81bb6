/** Every fixed limit on what a request may hold or an answer may show. */
export const LIMITS = {
  bodyBytes: 1024 * 1024,
  jsonDepth: 32,
  /** Entries of `in_flight_refs`, and the refs that they expand to. */
  refs: 5000,
  refLength: 1024,
  idLength: 256,
  /** A body or file that holds a task set. */
  taskSetBytes: 16 * 1024 * 1024,
  tasks: 50_000,
  filesPerTask: 5000,
  pathLength: 1024,
  /** Entries of `file_conflicts`. */
  claimPairs: 10_000,
  /** Entries of a matrix's `pairs`: enough for every pair of 200 refs. */
  matrixPairs: 20_000,
  /** Findings that a refused claim lists. */
  claimFindings: 100,
  noteLength: 10_000,
  leaseSeconds: 30 * 24 * 3600,
  pageSize: 1000,
  defaultPageSize: 100,
  evidencePerFinding: 40,
  evidenceLines: 30,
  evidenceChars: 2000,
  /** The logical rules read no larger file, no more source files of one change, and report no more for one pair. */
  analysedFileBytes: 1024 * 1024,
  analysedFiles: 2000,
  logicalFindings: 100,
  /** Larger files are judged by git as usual, but their lines are not quoted. */
  quotedFileBytes: 4 * 1024 * 1024,
  /** Matrices, trains, plans and audits in progress, each of which can occupy git for seconds. */
  fleetRequests: 16,
  /** Open event streams and exports. */
  streams: 256,
  /** Other reads in progress. Few wait for anything, but those that ask a hanging git would pile up. */
  reads: 1024,
  /** Audits in one repository's queue. */
  queuedAudits: 16,
} as const;
