import { onlyFormatting, type TokenizedText, verbatim } from "./source.js";
import { alignInPlace } from "./trace.js";
import type { FileText, Versions } from "./versions.js";

/** A change between the row boundaries `from` and `to` of the base, and the tokens that it puts there. */
interface Hunk {
  from: number;
  to: number;
  tokens: string[];
}

/** Whether two sides conflict as written, but merge once formatting is ignored. */
export function conflictsOnlyInFormatting(
  versions: Versions,
  [base, ours, theirs]: [base: FileText, ours: FileText, theirs: FileText],
): boolean {
  const mergesAs = (read: (file: FileText) => TokenizedText) => merges(read(base), read(ours), read(theirs));
  // The second merge keeps a conflict that git sees only by aligning lines differently from passing for white space.
  return mergesAs((file) => versions.source(file)) && !mergesAs(({ text }) => verbatim(text));
}

/** As in git, changes that overlap or touch conflict unless they are the same. */
function merges(base: TokenizedText, ours: TokenizedText, theirs: TokenizedText): boolean {
  const same = (a: TokenizedText, b: TokenizedText) => onlyFormatting(a.tokens, b.tokens);
  if (same(base, ours) || same(base, theirs) || same(ours, theirs)) return true;
  const [left, right] = [hunksOf(base, ours), hunksOf(base, theirs)];
  for (let a = left.pop(), b = right.pop(); a && b; ) {
    if (a.from > b.to) a = left.pop();
    else if (b.from > a.to) b = right.pop();
    else if (a.from !== b.from || a.to !== b.to || !onlyFormatting(a.tokens, b.tokens)) return false;
    else [a, b] = [left.pop(), right.pop()];
  }
  return true;
}

function hunksOf(base: TokenizedText, side: TokenizedText): Hunk[] {
  const { at } = alignInPlace(base, side);
  const hunks: Hunk[] = [];
  let [kept, baseEnd, sideEnd] = [-1, 0, 0];
  const closeGap = (index: number, baseStart: number, sideStart: number) => {
    const tokens = side.tokens.slice(sideEnd, sideStart);
    if (onlyFormatting(base.tokens.slice(baseEnd, baseStart), tokens)) return;
    const rowOf = (line: number) => base.lines[line]?.row ?? (line < 0 ? -1 : base.text.length);
    // An insertion may be anywhere among the blank rows between two lines.
    if (index === kept + 1) hunks.push({ from: rowOf(kept) + 1, to: rowOf(index), tokens });
    else hunks.push({ from: rowOf(kept + 1), to: rowOf(index - 1) + 1, tokens });
  };
  for (const [index, { from, to }] of base.lines.entries()) {
    const place = at[index] as number;
    if (place < sideEnd) continue;
    closeGap(index, from, place);
    [kept, baseEnd, sideEnd] = [index, to, place + to - from];
  }
  closeGap(base.lines.length, base.tokens.length, side.tokens.length);
  return hunks;
}
