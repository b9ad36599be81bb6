import { LineFinder } from "./finder.js";
import { matchKeys, runsOf } from "./match.js";
import type { TokenizedText, TokenLine } from "./source.js";

/** What became of each line of one version in another. Both lists are indexed like the first version's lines. */
export interface Trace {
  /** The token at which the line stands intact, however formatted or moved, or -1. */
  at: Int32Array;
  /** 1 where new text stands in the line's place. */
  replaced: Uint8Array;
}

/** With this many letters and digits, lines that turn up elsewhere did not do so by chance. */
const TELLING_LETTERS = 20;

/** Lines `[from, to)` that match no whole line, and the tokens `[low, high)` that stand in their place. */
interface Gap {
  from: number;
  to: number;
  low: number;
  high: number;
}

export function traceLines(source: TokenizedText, target: TokenizedText): Trace {
  const { at, gaps, finder } = alignInPlace(source, target);
  const moved = takeMoved(source, (index) => at[index] === -1, finder);
  const replaced = new Uint8Array(at.length);
  for (const { from, to, low, high } of gaps) {
    if (runsOf(high - low, (offset) => finder.isNew(low + offset)).length > 0) replaced.fill(1, from, to);
  }
  for (const [index, place] of believable(source, moved, replaced, finder)) at[index] = place;
  return { at, replaced };
}

/** Which of the `lost` lines of `source` stand among the `gained` lines of another file. */
export function movedTo(
  source: TokenizedText,
  trace: Trace,
  lost: Set<number>,
  other: TokenizedText,
  gained: TokenLine[],
): number[] {
  const finder = new LineFinder(other, gained);
  const moved = takeMoved(source, (index) => lost.has(index), finder);
  return believable(source, moved, trace.replaced, finder).map(([index]) => index);
}

/** Like a trace's `at`, without looking for moved lines. */
export function alignInPlace(
  source: TokenizedText,
  target: TokenizedText,
): { at: Int32Array; gaps: Gap[]; finder: LineFinder } {
  const keysOf = ({ lines }: TokenizedText) => lines.map(({ key }) => key);
  const match = matchKeys(keysOf(source), keysOf(target));
  for (const [from, to] of runsOf(match.length, (index) => match[index] === -1)) slide(source, match, from, to);
  const matched = new Set(match);
  const finder = new LineFinder(
    target,
    target.lines.filter((_, index) => !matched.has(index)),
  );
  const at = match.map((index) => target.lines[index]?.from ?? -1);
  const gaps = runsOf(match.length, (index) => match[index] === -1).map(([from, to]) => ({
    from,
    to,
    low: target.lines[match[from - 1] ?? -1]?.to ?? 0,
    high: at[to] ?? target.tokens.length,
  }));
  for (const { from, to, low, high } of gaps) {
    let next = low;
    for (const [offset, line] of source.lines.slice(from, to).entries()) {
      const place = finder.take(source, line, next, low, high);
      at[from + offset] = place;
      if (place >= 0) next = place + line.to - line.from;
    }
  }
  return { at, gaps, finder };
}

/**
 * A block between neighbours that begin or end as it does can be cut out at several places. This picks the cut
 * that a reader would, so that the block does not take a neighbour's decorator or closing brace for its own.
 */
function slide(source: TokenizedText, match: Int32Array, from: number, to: number): void {
  if (from > 0 && to < match.length && match[to] !== (match[from - 1] as number) + 1) return;
  const repeats = (kept: number, cut: number) =>
    (match[kept] ?? -1) >= 0 && source.lines[kept]?.key === source.lines[cut]?.key;
  const length = to - from;
  let [up, down] = [0, 0];
  while (up < length && repeats(from - up - 1, to - up - 1)) up += 1;
  while (down < length && repeats(to + down, from + down)) down += 1;
  const cost = (shift: number) => cutCost(source, from + shift) + cutCost(source, to + shift);
  let best = -up;
  for (let shift = -up + 1; shift <= down; shift += 1) if (cost(shift) < cost(best)) best = shift;
  if (best < 0) match.copyWithin(to + best, from + best, from);
  else match.copyWithin(from, to, to + best);
  match.fill(-1, from + best, to + best);
}

/** How unnatural it is to cut above a line. */
function cutCost({ lines, text }: TokenizedText, index: number): number {
  const [above, line] = [lines[index - 1], lines[index]];
  if (!above || !line) return -100;
  const written = text[line.row] ?? "";
  const closes = /^\s*([)\]}]|end\b|<\/)/.test(written);
  return written.length - written.trimStart().length + (closes ? 50 : 0) - (line.row - above.row > 1 ? 100 : 0);
}

function takeMoved(source: TokenizedText, isLost: (index: number) => boolean, finder: LineFinder): Map<number, number> {
  const moved = new Map<number, number>();
  let next = 0;
  for (const [index, line] of source.lines.entries()) {
    const place = isLost(index) ? finder.take(source, line, next) : -1;
    if (place < 0) continue;
    moved.set(index, place);
    next = place + line.to - line.from;
  }
  return moved;
}

/** A short line such as `return null` has not moved when other text took its place, or it turns up amid new code. */
function believable(source: TokenizedText, moved: Map<number, number>, replaced: Uint8Array, finder: LineFinder) {
  return runsOf(source.lines.length, (index) => moved.has(index)).flatMap(([from, to]) => {
    const lines = source.lines.slice(from, to);
    const places = lines.map((_, offset): [number, number] => [from + offset, moved.get(from + offset) as number]);
    const letters = lines.reduce((sum, { key }) => sum + key.replace(/[^\p{L}\p{N}]/gu, "").length, 0);
    if (letters === 0 || letters >= TELLING_LETTERS) return places;
    const last = lines.at(-1) as TokenLine;
    const [start, end] = [moved.get(from) as number, (moved.get(to - 1) as number) + last.to - last.from];
    return replaced[from] || (finder.isNew(start - 1) && finder.isNew(end)) ? [] : places;
  });
}
