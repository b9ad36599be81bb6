/** Every fixed limit on what a request may hold or an answer may show. */
export const LIMITS = {
  bodyBytes: 1024 * 1024,
  /** A body is dropped once it falls this many seconds behind this rate. */
  bodyStallSeconds: 5,
  bodyBytesPerSecond: 256,
  /** All the bodies that have not yet arrived in full. */
  arrivingBytes: 256 * 1024 * 1024,
  jsonDepth: 32,
  /** JSON with more values, or with more than `rows` in one list or object, is never built whole. */
  jsonValues: 1_500_000,
  /** Entries of `in_flight_refs`, and the refs that they expand to. */
  refs: 5000,
  /** Of one check. */
  edits: 200,
  refLength: 1024,
  idLength: 256,
  /** A body or file that holds a task set. */
  taskSetBytes: 16 * 1024 * 1024,
  tasks: 50_000,
  /** Of a task set, where updates and deleted rows come on top of the tasks, or of a file of signals. */
  rows: 200_000,
  /** Past this, the input is something other than a task set. */
  unreadableRows: 10_000,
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
  minifiedFileBytes: 128 * 1024,
  /** YAML with more places where a value can begin counts as minified. */
  yamlValues: 200_000,
  analysedFiles: 2000,
  logicalFindings: 100,
  /** A dropped change is sought in this many of a branch's newest commits, and among this many of the base's. */
  searchedCommits: 100,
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
  /** Verifications of one repository that are queued or running, and finished ones that are kept. */
  openVerifications: 256,
  keptVerifications: 1000,
  /** A search names no more culprits than this, and none with more refs. */
  culprits: 100,
  refsPerCulprit: 6,
  /** Two changes to a larger file are always merged, however far apart their lines are. */
  narrowedFileBytes: 1024 * 1024,
  /** Words and marks in a file whose lines a scan compares. Memory follows these, and not its bytes. */
  comparedTokens: 300_000,
} as const;
