import { MARKER_SIZE } from "./shadow.js";

/** One stretch of a file where the two sides of a merge disagree. */
export interface Region {
  ours: string[];
  theirs: string[];
  /** Roughly where it starts on each side, from 0. The other side's clean edits above can shift it. */
  oursAt: number;
  theirsAt: number;
  /** The last line above it, which places a side that has no lines here. */
  above: string | undefined;
}

export interface MarkedFile {
  regions: Region[];
  /** Set where a side has the file under another name. */
  oursPath?: string;
  theirsPath?: string;
}

const [OPEN, MIDDLE, CLOSE] = ["<", "=", ">"].map((mark) => mark.repeat(MARKER_SIZE)) as [string, string, string];
/** In the diff3 conflict styles, this and the base's lines follow our side. */
const BASE = "|".repeat(MARKER_SIZE);

export function splitLines(content: Buffer): string[] {
  const lines = content.toString().split(/\r?\n/);
  return lines.at(-1) === "" ? lines.slice(0, -1) : lines;
}

export function isMarker(line: string): boolean {
  return line.startsWith(OPEN) || line.startsWith(BASE) || line.startsWith(MIDDLE) || line.startsWith(CLOSE);
}

/**
 * The conflicts that one merge marked in a file. Our side may hold markers of an earlier merge, so a region is
 * recognised by its labels, and split at its last divider.
 */
export function parseRegions(content: Buffer, labels: { ours: string; theirs: string }): MarkedFile {
  const lines = splitLines(content);
  const [open, close] = [`${OPEN} ${labels.ours}`, `${CLOSE} ${labels.theirs}`];
  const file: MarkedFile = { regions: [] };
  let start = -1;
  let [oursAt, theirsAt] = [0, 0];
  for (const [index, line] of lines.entries()) {
    if (line.startsWith(open)) {
      start = index;
      file.oursPath = line.slice(open.length + 1) || undefined;
    } else if (start >= 0 && line.startsWith(close)) {
      const middle = lines.lastIndexOf(MIDDLE, index);
      const [upper, theirs] = [lines.slice(start + 1, middle), lines.slice(middle + 1, index)];
      const base = upper.findLastIndex((each) => each.startsWith(`${BASE} `));
      const ours = base < 0 ? upper : upper.slice(0, base);
      file.regions.push({ ours, theirs, oursAt, theirsAt, above: lines[start - 1] });
      file.theirsPath = line.slice(close.length + 1) || undefined;
      oursAt += ours.length;
      theirsAt += theirs.length;
      start = -1;
    } else if (start < 0) {
      oursAt += 1;
      theirsAt += 1;
    }
  }
  return file;
}
