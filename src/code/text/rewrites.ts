import { firstAtLeast, runsOf } from "./match.js";
import { onlyFormatting, type TokenizedText, type TokenLine } from "./source.js";
import { movedTo } from "./trace.js";
import type { FileText, Versions } from "./versions.js";

/** A file before and after an earlier edit, then before and after a later one. Others may have changed it in between. */
export type FileHistory = [original: FileText, written: FileText, found: FileText, left: FileText];

/** A line of the earlier edit's version, and a line of the later edit's start that holds it or a part of it. */
export interface HeldLine {
  written: number;
  found: number;
}

/** Rows of one version. `line` counts from 1; with no lines, it is where they were removed. */
interface Rows {
  path: string;
  line: number;
  lines: string[];
}

/** The lines that the earlier edit wrote, that nobody rewrote in between, and that the later one took out of the file. */
export function lostLines(versions: Versions, history: FileHistory): HeldLine[] {
  const [original, written, found, left] = history;
  const reformats = (from: FileText, to: FileText) =>
    onlyFormatting(versions.source(from).tokens, versions.source(to).tokens);
  if (reformats(original, written) || reformats(found, left)) return [];
  const { at } = versions.trace(found, left);
  return heldLines(versions, history).filter((line) => at[line.found] === -1);
}

function heldLines(versions: Versions, [original, written, found]: FileHistory): HeldLine[] {
  const [old, now] = [versions.trace(written, original).at, versions.trace(written, found).at];
  const starts = versions.source(found).lines.map(({ from }) => from);
  return versions.source(written).lines.flatMap(({ from, to }, index) => {
    const place = now[index] as number;
    if (old[index] !== -1 || place < 0) return [];
    const [first, end] = [firstAtLeast(starts, place + 1) - 1, firstAtLeast(starts, place + to - from)];
    return Array.from({ length: end - first }, (_, offset) => ({ written: index, found: first + offset }));
  });
}

/** The lines that one file lost between two versions, and that another file gained between two of its own. */
export function movedLines(
  versions: Versions,
  [from, to, before, after]: [from: FileText, to: FileText, before: FileText, after: FileText],
): number[] {
  const [source, trace] = [versions.source(from), versions.trace(from, to)];
  // Every lost line counts, whoever wrote it, since a longer run is surer to have moved.
  const missing = new Set([...trace.at.keys()].filter((index) => trace.at[index] === -1));
  const [other, { at }] = [versions.source(after), versions.trace(after, before)];
  const gained = other.lines.filter((_, index) => at[index] === -1);
  return movedTo(source, trace, missing, other, gained);
}

/** For each stretch of lost lines, given by its first and last, what was written and what stands there now. */
export function rewrittenRows(
  versions: Versions,
  history: FileHistory,
  stretches: [HeldLine, HeldLine][],
): [written: Rows, left: Rows][] {
  const [, written] = history;
  return stretches.map(([first, last]) => [
    rowsOf(written.path, versions.source(written), first.written, last.written + 1),
    replacement(versions, history, first.found, last.found),
  ]);
}

function rowsOf(path: string, { lines, text }: TokenizedText, from: number, to: number): Rows {
  const row = lines[from]?.row ?? (lines.at(-1)?.row ?? -1) + 1;
  return { path, line: row + 1, lines: to > from ? text.slice(row, (lines[to - 1] as TokenLine).row + 1) : [] };
}

/** The new lines that stand where the lines from `first` to `last` stood. */
function replacement(versions: Versions, [, , found, left]: FileHistory, first: number, last: number): Rows {
  const [forward, back] = [versions.trace(found, left).at, versions.trace(left, found).at];
  const source = versions.source(left);
  const above = forward.subarray(0, first).findLastIndex((place) => place >= 0);
  const start = firstAtLeast(
    source.lines.map(({ from }) => from),
    (forward[above] ?? -1) + 1,
  );
  const kept = forward.subarray(last).findIndex((place) => place >= 0);
  const below = kept < 0 ? forward.length : last + kept;
  const limit = Math.max(forward[below] ?? source.tokens.length, (source.lines[start]?.from ?? 0) + 1);
  const isNew = (index: number) => index >= start && back[index] === -1;
  const [from, to] = runsOf(back.length, isNew)[0] ?? [start, start];
  if (from === to || (source.lines[from] as TokenLine).from >= limit) return rowsOf(left.path, source, start, start);
  // Where the stretch was rewritten line for line, the very lines can be shown.
  const offset = from - above - 1;
  return to - from === below - above - 1
    ? rowsOf(left.path, source, first + offset, last + offset + 1)
    : rowsOf(left.path, source, from, to);
}
