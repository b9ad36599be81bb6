import type { Change } from "../../git/index.js";
import type { Evidence } from "../../model/finding.js";
import type { Work } from "../../work/work.js";
import { remark } from "../findings/evidence.js";

/** A file that two edits changed. */
export interface FileOverlap {
  path: string;
  clash: boolean;
  /** Pairs of the first's and the second's. For a clash, the lines or keys as they stand in each side's own commit. */
  evidence: Evidence[][];
  /** The clashing config keys. */
  keys: string[];
  /** It is a config file that could not be read by key. */
  unread?: boolean;
  /** It is past a limit, so it counts as a clash without its lines having been compared. */
  pastLimit?: boolean;
}

/** One version of a file. `oid` is empty where there is no such file. */
export interface Version {
  path: string;
  oid: string;
}

export interface Step {
  before: Version;
  after: Version;
}

export function stepOf({ path, before, after }: Change): Step {
  return { before: { path, oid: before }, after: { path, oid: after } };
}

/** Says what a work did to a file as a whole. */
export function deed(work: Work, { before, after }: Step, caveat = ""): Evidence {
  let text = "changed this file";
  if (!after.oid) text = "deleted this file";
  else if (!before.oid) text = "added this file";
  else if (before.path !== after.path) text = `moved this file from ${before.path}`;
  else if (before.oid === after.oid) text = "changed the mode of this file";
  return remark(work, after.path, text + caveat);
}
