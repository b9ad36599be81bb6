import { sha256 } from "../../../base/canonical.js";
import type { REPORT_FORMATS, ReportedFailure } from "../../../model/verifier.js";
import { RUN_LIMITS } from "../limits.js";
import type { Pace } from "../pace.js";
import { readJunit } from "./junit.js";
import { readLines } from "./lines.js";
import type { ReportReader } from "./report.js";
import { readSarif } from "./sarif.js";
import type { TreePaths } from "./tree-paths.js";

export type ReportFormat = (typeof REPORT_FORMATS)[number];

export const REPORT_READERS: Record<ReportFormat, ReportReader> = {
  lines: readLines,
  junit: readJunit,
  sarif: readSarif,
};

/** What differs from run to run, even in the name of a test. */
const OF_THE_RUN = [
  /\b0x[\da-f]{6,}\b/gi,
  /\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b/gi,
  /\b\d{4}[-/]\d\d[-/]\d\d[T ]\d\d:\d\d:\d\d[\d.,]*/g,
  /(?<![\w/])\/tmp\/[^\s"':]+/g,
];
/** In a message, also places and durations. */
const OF_THE_MESSAGE = [
  ...OF_THE_RUN,
  /(?<=\.[a-z]{1,6})(?:(?::\d+)+|\(\d+,\d+\))|\b(?:line|column|pid|port) \d+|(?<=localhost|127\.0\.0\.1):\d+/gi,
  /\b\d\d:\d\d:\d\d[\d.]*|(?<![\w.])\d+(?:\.\d+)? ?(?:[nµum]?s|seconds?)\b/g,
];

const without = (patterns: RegExp[], text: string) => patterns.reduce((rest, each) => rest.replace(each, "#"), text);

export interface ReportReading {
  failures: ReportedFailure[];
  /** A text by which to find the first failure in the output. */
  cue?: string;
}

/** Throws when the text is no such report. `clean` takes secrets and the workspace's place out of a text. */
export async function readReport(
  format: ReportFormat,
  text: string,
  { paths, clean, pace }: { paths: TreePaths; clean: (text: string) => string; pace: Pace },
): Promise<ReportReading> {
  const failures: ReportedFailure[] = [];
  const counts = new Map<string, number>();
  let cue: string | undefined;
  for await (const { path, line, test, ...entry } of REPORT_READERS[format](text, paths, pace)) {
    await pace();
    cue ??= entry.cue;
    if (failures.length === RUN_LIMITS.failures) return { failures: [], cue };
    // Cut twice, so that a secret across the final cut is still whole when it is masked.
    const message = clean(entry.message.slice(0, 8 * RUN_LIMITS.messageChars))
      .slice(0, RUN_LIMITS.messageChars)
      .trim();
    const identity =
      test === undefined
        ? `${path}\0${without(OF_THE_MESSAGE, message)}`
        : without(OF_THE_RUN, test.replaceAll(paths.root, ""));
    // Ids are compared as sets, and a second failure that reads the same is a new one.
    const count = (counts.get(identity) ?? 0) + 1;
    counts.set(identity, count);
    const isPlaced = path !== "" && Number.isSafeInteger(line) && line > 0;
    failures.push({ id: sha256(`${identity}\0${count}`).slice(0, 20), path, line: isPlaced ? line : 0, message });
  }
  return { failures, cue };
}
