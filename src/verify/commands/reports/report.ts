import type { Pace } from "../pace.js";
import type { TreePaths } from "./tree-paths.js";

/** One failure, as a report gives it. */
export interface ReportEntry {
  /** A file of the tree, or empty. */
  path: string;
  line: number;
  message: string;
  /** What tells it from other failures. A test has a name; anything else is known by its file and its message. */
  test?: string;
  /** A text by which to find it in the command's output. */
  cue: string;
}

/** Gives the failures in a report. It throws when the text is no such report, with a reason that reads after its name. */
export type ReportReader = (text: string, paths: TreePaths, pace: Pace) => AsyncIterable<ReportEntry>;
