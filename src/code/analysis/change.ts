import type { Severity } from "../../model/finding.js";
import type { Rule } from "../../model/rules.js";
import type { RepoSettings } from "../../model/settings.js";
import type { Sources } from "./session.js";
import type { Snapshot } from "./snapshot.js";

/** One side of a merge. */
export interface TreeChange {
  /** Equal for two changes only when their trees agree on all that is asked of them. */
  id: string;
  before: Snapshot;
  /** The side alone. */
  after: Snapshot;
  paths: string[];
}

/** The key for what is cached about a change. */
export function cacheKeyOf({ id, before, after, paths }: TreeChange): string {
  return before.conflicted || after.conflicted
    ? JSON.stringify([id, before.conflicted, after.conflicted, paths.length])
    : id;
}

/** Lines of one side, or with `line` 0 a remark about its file. */
export interface Quote {
  side: TreeChange;
  path: string;
  line: number;
  text: string;
}

/** Something that is wrong in the merged tree and in neither side alone. */
export interface Break {
  rule: Rule;
  severity: Severity;
  symbol: string;
  /** First where it breaks, then what the other side did. */
  quotes: [Quote, Quote];
  /** One sentence, given the names of the two quoted sides and the line of the first quote in its commit. */
  describe(words: { here: string; there: string; line: number }): string;
  recommendation: string;
}

/** A changed file that a detector could not read. */
export interface FileGap {
  path: string;
  cause: "too_large" | "unparsable" | "unsupported" | "too_many";
}

export interface RuleReport {
  breaks: Break[];
  gaps: FileGap[];
}

/**
 * One family of logical rules. It keeps whatever caches it needs, by `cacheKeyOf` and blob id. No cached value may hold
 * a `TreeChange`: callers tell whose a quote is by which object its `side` is.
 */
export interface Detector {
  /** Does ahead of time the work that every comparison with this change will need. */
  prepare(change: TreeChange): Promise<unknown>;
  /** `merged` is made on first use, since most pairs never need it. */
  compare(first: TreeChange, second: TreeChange, merged: () => Snapshot): Promise<RuleReport>;
}

/** What the operator has told the detectors about one repository. */
export type DetectorSettings = Pick<RepoSettings, "configGroups">;

export type DetectorFactory = (sources: Sources, settings: DetectorSettings) => Detector;
