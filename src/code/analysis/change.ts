import type { Severity } from "../../model/finding.js";
import type { Rule } from "../../model/rules.js";
import type { RepoSettings } from "../../model/settings.js";
import type { Session, Sources } from "./session.js";
import type { Snapshot } from "./snapshot.js";

/** One side of a merge. */
export interface TreeChange {
  /** Equal for two changes only when their trees agree on all that is asked of them. */
  id: string;
  before: Snapshot;
  /** The side alone. */
  after: Snapshot;
  paths: string[];
  /** It is read only where the other side can matter. `paths` may then leave out what does not concern that side. */
  isLarge?: boolean;
}

/** How many changes a cache by `cacheKeyOf` holds, however small. Each commit of each agent is another. */
export const CHANGES_KEPT = 3000;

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
  describe(words: SideNames): string;
  recommendation: string;
  /** What each of the two quoted sides could do by itself. */
  advise(words: SideNames): [Advice, Advice];
}

export interface SideNames {
  here: string;
  there: string;
  line: number;
}

export type Advice = string | { text: string; command: string };

/** A changed file that a detector could not read. */
export interface FileGap {
  path: string;
  cause: "too_large" | "unparsable" | "unsupported" | "too_many";
}

export interface RuleReport {
  breaks: Break[];
  gaps: FileGap[];
}

/** What a change can do to others, and what they can do to it, as keys. Two changes can break only where one offers what the other needs. */
export interface Stakes {
  /** Two keys together count only for a change that needs both. */
  offers: (string | [string, string])[];
  needs: Iterable<string>;
  gaps: FileGap[];
}

/** The stakes of a rule that looks at what both sides have done. */
export function mutualStakes(keys: string[]): Stakes {
  return { offers: keys, needs: keys, gaps: [] };
}

/** Whether one path of a large change can matter to a certain other change. It reads within a `Session`. */
export type Concern = (path: string, large: Pick<TreeChange, "before" | "after">, session: Session) => boolean;

/**
 * One family of logical rules. It keeps whatever caches it needs, by `cacheKeyOf` and blob id. No cached value may hold
 * a `TreeChange`: callers tell whose a quote is by which object its `side` is.
 */
export interface Detector {
  /** Reads a change whole. Where two changes' stakes do not meet, `compare` gives only their gaps. */
  stakesOf(change: TreeChange): Promise<Stakes>;
  /** `compare` finds the same when a large change loses the paths that do not concern this one. */
  concernOf(change: TreeChange): Promise<Concern>;
  /** `merged` is made on first use, since most pairs never need it. */
  compare(first: TreeChange, second: TreeChange, merged: () => Snapshot): Promise<RuleReport>;
}

/** What the operator has told the detectors about one repository. */
export type DetectorSettings = Pick<RepoSettings, "configGroups">;

export type DetectorFactory = (sources: Sources, settings: DetectorSettings) => Detector;
