import { firstAtLeast, runsOf } from "../../code/text/match.js";
import { onlyFormatting, type TokenizedText, type TokenLine } from "../../code/text/source.js";
import { movedTo } from "../../code/text/trace.js";
import type { Excerpt } from "../../git/index.js";
import type { Evidence } from "../../model/finding.js";
import { LIMITS } from "../../model/limits.js";
import type { MeasuredWork } from "../../work/work.js";
import { quote } from "../findings/evidence.js";
import type { Step, Text } from "./edit.js";
import { deed } from "./edit.js";
import type { Reader } from "./reader.js";
import { type FileHistory, otherSteps } from "./shared-files.js";

/** A line of the earlier edit's version, and a line of the later edit's start that holds it or a part of it. */
interface Held {
  written: number;
  found: number;
}

/** The lines that the earlier edit wrote and the later one rewrote or deleted, with what stands there now. */
export async function rewrittenLines(reader: Reader, earlier: MeasuredWork, later: MeasuredWork, history: FileHistory) {
  const { original, written, found, left } = history;
  const reformats = (from: Text, to: Text) => onlyFormatting(reader.source(from).tokens, reader.source(to).tokens);
  if (reformats(original, written) || reformats(found, left)) return [];

  const { at } = reader.trace(found, left);
  const lost = heldLines(reader, history).filter((line) => at[line.found] === -1);
  const laterSteps = otherSteps(later, { before: found, after: left });
  const gone = await notMoved(reader, [found, left], new Set(lost.map((line) => line.found)), laterSteps);
  const rewritten = lost.filter((line) => gone.has(line.found));
  // Read backwards, a line that the earlier edit only brought from another file has moved to that file.
  const earlierSteps = otherSteps(earlier, { before: original, after: written }).map(backwards);
  const own = await notMoved(reader, [written, original], new Set(rewritten.map((line) => line.written)), earlierSteps);

  return stretchesOf(rewritten.filter((line) => own.has(line.written)))
    .slice(0, LIMITS.evidencePerFinding / 2)
    .map(([first, last]): Evidence[] => [
      quote(earlier, excerpt(written.path, reader.source(written), first.written, last.written + 1)),
      left.oid
        ? quote(later, replacement(reader, history, first.found, last.found))
        : deed(later, { before: found, after: left }),
    ]);
}

function backwards({ before, after }: Step): Step {
  return { before: after, after: before };
}

/** The lines that the earlier edit wrote and that nobody has rewritten since. */
function heldLines(reader: Reader, { original, written, found }: FileHistory): Held[] {
  const [old, now] = [reader.trace(written, original).at, reader.trace(written, found).at];
  const starts = reader.source(found).lines.map(({ from }) => from);
  return reader.source(written).lines.flatMap(({ from, to }, index) => {
    const place = now[index] as number;
    if (old[index] !== -1 || place < 0) return [];
    const [first, end] = [firstAtLeast(starts, place + 1) - 1, firstAtLeast(starts, place + to - from)];
    return Array.from({ length: end - first }, (_, offset) => ({ written: index, found: first + offset }));
  });
}

/** Those of the lines lost from one version to the next that none of the other files gained. */
async function notMoved(reader: Reader, [from, to]: [Text, Text], lost: Set<number>, others: Step[]) {
  if (lost.size === 0 || others.length === 0) return lost;
  const [source, trace] = [reader.source(from), reader.trace(from, to)];
  // The lines around them count too, since a longer run is surer to have moved.
  const missing = new Set([...trace.at.keys()].filter((index) => trace.at[index] === -1));
  const remaining = new Set(lost);
  for (const step of others) {
    const texts = step.after.oid ? await reader.texts([step.before, step.after]) : undefined;
    if (!texts) continue;
    const [before, after] = texts;
    const [other, { at }] = [reader.source(after), reader.trace(after, before)];
    const gained = other.lines.filter((_, index) => at[index] === -1);
    for (const index of movedTo(source, trace, missing, other, gained)) remaining.delete(index);
    if (remaining.size === 0) break;
  }
  return remaining;
}

/** The first and last of each run of neighbouring lines. */
function stretchesOf(lines: Held[]): [Held, Held][] {
  const stretches: [Held, Held][] = [];
  const follows = (a: number, b: number) => b === a || b === a + 1;
  for (const line of lines) {
    const last = stretches.at(-1);
    if (last && follows(last[1].written, line.written) && follows(last[1].found, line.found)) last[1] = line;
    else stretches.push([line, line]);
  }
  return stretches;
}

function excerpt(path: string, { lines, text }: TokenizedText, from: number, to: number): Excerpt {
  const row = lines[from]?.row ?? (lines.at(-1)?.row ?? -1) + 1;
  return { path, line: row + 1, lines: to > from ? text.slice(row, (lines[to - 1] as TokenLine).row + 1) : [] };
}

/** The new lines that stand where the lines from `first` to `last` stood. */
function replacement(reader: Reader, { found, left }: FileHistory, first: number, last: number): Excerpt {
  const [forward, back] = [reader.trace(found, left).at, reader.trace(left, found).at];
  const source = reader.source(left);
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
  if (from === to || (source.lines[from] as TokenLine).from >= limit) return excerpt(left.path, source, start, start);
  // Where the stretch was rewritten line for line, the very lines can be shown.
  const offset = from - above - 1;
  return to - from === below - above - 1
    ? excerpt(left.path, source, first + offset, last + offset + 1)
    : excerpt(left.path, source, from, to);
}
