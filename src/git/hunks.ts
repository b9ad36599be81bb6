import { BatchCache, inChunks, MEGABYTE } from "../base/batch.js";
import { zip } from "../base/collections.js";
import type { Attempt } from "../model/errors.js";
import { LIMITS } from "../model/limits.js";
import { missingObjects, outputOf } from "./failure.js";
import type { MergeInputs } from "./merge-inputs.js";
import type { Objects } from "./objects.js";
import { END_MARK, type Shadow } from "./shadow.js";

/** Two versions of a file, as blob ids. */
export interface BlobPair {
  before: string;
  after: string;
}

/** The lines of the earlier version that a change replaces: start, end, start, end..., from 0, in order, ends excluded. */
export type LineRanges = readonly number[];

/** For a file whose lines cannot be told apart, as when it is binary or too large. */
const EVERY_LINE: LineRanges = [0, 2 ** 30];

/** Bounds what git prints at once, and so the time that reading it takes from the event loop. */
const BATCH_BYTES = 4 * MEGABYTE;

const ALGORITHM_OPTION = "-Xdiff-algorithm=";

interface SizedPair extends BlobPair {
  bytes: number;
}

/** The changed lines of a file, exactly as git's merge finds them. */
export class Hunks {
  readonly #cache = new BatchCache<BlobPair, LineRanges>({
    key: ({ before, after }) => `${before} ${after}`,
    compute: (pairs) => this.#compute(pairs),
    sizeOf: (ranges) => 200 + ranges.length * 8,
    maxBytes: 16 * MEGABYTE,
  });
  readonly #algorithm: string | undefined;

  constructor(
    private readonly shadow: Shadow,
    private readonly objects: Objects,
  ) {
    this.#algorithm = algorithmOf(shadow.inputs);
  }

  many(pairs: BlobPair[]): Promise<Attempt<LineRanges>[]> {
    return this.#cache.many(pairs);
  }

  async #compute(pairs: BlobPair[]): Promise<Attempt<LineRanges>[]> {
    if (!this.#algorithm) return pairs.map(() => EVERY_LINE);
    const ids = [...new Set(pairs.flatMap(({ before, after }) => [before, after]))];
    const sizes = new Map(zip(ids, await this.objects.blobsOrSizes(ids, -1)));
    const known = pairs.map(({ before, after }): Attempt<LineRanges> | SizedPair => {
      const [old, now] = [sizes.get(before), sizes.get(after)];
      if (typeof old !== "number" || typeof now !== "number")
        return missingObjects(`cannot read ${before} or ${after}`);
      if (before === after) return [];
      return Math.max(old, now) > LIMITS.narrowedFileBytes ? EVERY_LINE : { before, after, bytes: old + now };
    });
    const open = known.filter((each) => "bytes" in each);
    const found = new Map(zip(open, await inChunks(open, { min: 50, max: 500 }, (chunk) => this.#batch(chunk))));
    return known.map((each) => ("bytes" in each ? (found.get(each) as Attempt<LineRanges>) : each));
  }

  /** Answers as many as fit. A kept git process compares only trees, so each side's blobs become one. */
  async #batch(chunk: SizedPair[]): Promise<LineRanges[]> {
    const pairs: SizedPair[] = [];
    let bytes = 0;
    for (const pair of chunk) {
      if (bytes >= BATCH_BYTES) break;
      pairs.push(pair);
      bytes += pair.bytes;
    }
    const trees = (["before", "after"] as const).map((side) => this.shadow.flatTree(pairs.map((pair) => pair[side])));
    // With no line of context, git drops the files' common tail first, and may then find other hunks than a merge does.
    const asInMerge = ["-U1", `--diff-algorithm=${this.#algorithm}`, "--no-indent-heuristic"];
    const args = ["diff-tree", "--stdin", "-p", "--no-renames", "--full-index", ...asInMerge];
    const answerEnd = `${END_MARK}\n`;
    const input = `${trees.join(" ")}\n${answerEnd}`;
    const files = readPatch(outputOf(await this.shadow.git(args, { input, answerEnd })));
    if (files.length !== pairs.length) throw missingObjects(`cannot compare ${trees.join(" with ")}`);
    // The versions differ, so a file without hunks is binary.
    return files.map((ranges) => (ranges.length > 0 ? ranges : EVERY_LINE));
  }
}

/** Undefined where the settings let a merge see other lines than a diff does. */
function algorithmOf({
  renormalizes,
  mergeOptions,
  infoAttributes,
  configuredAttributes,
}: MergeInputs): string | undefined {
  // With this attribute a diff takes a binary file for text, and a merge still does not.
  const forcesText = /[\s"]diff(?!\S)/.test(`${infoAttributes}\n${configuredAttributes}`);
  if (renormalizes || forcesText || mergeOptions.some((option) => !option.startsWith(ALGORITHM_OPTION)))
    return undefined;
  return mergeOptions.at(-1)?.slice(ALGORITHM_OPTION.length) ?? "histogram";
}

/** The ranges of each file of a patch. Inside a hunk, every line of a file has a prefix, so none can pass for a header. */
function readPatch(patch: Buffer): number[][] {
  const files: number[][] = [];
  let ranges: number[] = [];
  /** The next line of the earlier version, or -1 before a file's first hunk. */
  let line = -1;
  for (let at = 0; at < patch.length; at = patch.indexOf(10, at) + 1 || patch.length) {
    const prefix = String.fromCharCode(patch[at] as number);
    if (prefix === "d") {
      ranges = [];
      files.push(ranges);
      line = -1;
    } else if (prefix === "@") {
      // `@@ -first,count`. With context, only an empty file has no first line, and there it is 0.
      line = Math.max(0, Number.parseInt(patch.toString("latin1", at + 4, at + 16), 10) - 1);
    } else if (line >= 0 && prefix === " ") {
      line += 1;
    } else if (line >= 0 && (prefix === "-" || prefix === "+")) {
      if (ranges.at(-1) !== line) ranges.push(line, line);
      if (prefix === "-") ranges[ranges.length - 1] = ++line;
    }
  }
  return files;
}

/** Whether a merge could find a conflict between two changes to one version. It needs an unchanged line between two hunks. */
export function linesMeet(a: LineRanges, b: LineRanges): boolean {
  if (a.length > b.length) return linesMeet(b, a);
  for (let at = 0; at < a.length; at += 2) {
    // The first range of `b` that does not end above this one.
    let low = 0;
    for (let high = b.length >> 1; low < high; ) {
      const middle = (low + high) >> 1;
      if ((b[2 * middle + 1] as number) < (a[at] as number)) low = middle + 1;
      else high = middle;
    }
    if (2 * low < b.length && (b[2 * low] as number) <= (a[at + 1] as number)) return true;
  }
  return false;
}
