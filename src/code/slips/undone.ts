import { append, groupBy } from "../../base/collections.js";
import { type LineEdit, lineEditsOf } from "../text/line-edits.js";

/** A file before some changes landed, with them, and as a piece of work has it. */
export interface LandedVersions {
  earlier: string[];
  landed: string[];
  own: string[];
}

/** Lines that come and go with others, so that losing one says nothing. */
const INCIDENTAL =
  /^(import\b|from \S+ import\b|use [\w:\\]|using [\w.]+;|#\s*include\b|require\b|(\w+ )?"[\w./-]+"$)|(?<!con)version|copyright|\d+\.\d+\.\d+/i;
const WORD = /[\p{L}\p{N}_]+/gu;
/** A line with this share of another's words may be that line, reworded. */
const ALIKE = 0.6;

const squeezed = (line: string) => line.replace(/\s+/g, "");
const telling = (lines: string[]) =>
  lines.filter((line) => /[\p{L}\p{N}]/u.test(line) && !INCIDENTAL.test(line.trim()));

function counter(lines: string[]): (line: string) => number {
  const groups = groupBy(lines, squeezed);
  return (line) => groups.get(squeezed(line))?.length ?? 0;
}

/** Tells whether `own` has an edit of `landed` taken back: what it added is gone, and what it removed is there again. */
export function undoneIn(landed: string[], own: string[]): (edit: LineEdit) => boolean {
  const [inLanded, inOwn] = [counter(landed), counter(own)];
  return (edit) => {
    const [isKept, isNew] = [counter(edit.added), counter(edit.removed)];
    const added = telling(edit.added).filter((line) => !isNew(line));
    const removed = telling(edit.removed).filter((line) => !isKept(line));
    return (
      // One line that returns is usually needed by the work.
      (added.length > 0 || removed.length > 1) &&
      added.every((line) => inOwn(line) < inLanded(line)) &&
      removed.every((line) => inOwn(line) > inLanded(line))
    );
  };
}

/** The landed edits that the work has exactly as they were before, between lines that it has kept. */
export function undoneEditsOf({ earlier, landed, own }: LandedVersions): LineEdit[] {
  const [isUndone, inOwn] = [undoneIn(landed, own), counter(own)];
  return lineEditsOf(earlier, landed).filter((edit) => {
    if (squeezed(edit.added.join("")) === squeezed(edit.removed.join("")) || !isUndone(edit)) return false;
    const above = telling(earlier.slice(Math.max(0, edit.from - 5), edit.from)).at(-1);
    const below = telling(earlier.slice(edit.from + edit.removed.length).slice(0, 5))[0];
    // What was added to code that the work removes or rewrites goes with it.
    const isInPlace = own.length > 0 && [above, below].every((line) => line === undefined || inOwn(line) > 0);
    return isInPlace || earlier.length === 0 || telling(edit.removed).length > 0;
  });
}

/** The lines of `after` that `before` lacks. */
export function newLines(before: string[], after: string[]): string[] {
  const unchanged = new Set(before);
  const changed = telling(after.filter((line) => !unchanged.has(line)));
  const inBefore = counter(changed.length > 0 ? before : []);
  return changed.filter((line) => !inBefore(line));
}

/** Tells whether the work has much of what an edit added after all, moved or reworded, among the lines that it wrote. */
export function livingOnIn(written: string[]): (edit: LineEdit) => boolean {
  const lines = [...new Set(written)].map((line) => ({ line, words: new Set(line.match(WORD)) }));
  const byWord = new Map<string, typeof lines>();
  for (const entry of lines) for (const word of entry.words) append(byWord, word, entry);
  return ({ added, removed }) => {
    const wasRemoved = counter(removed);
    const sought = telling(added).slice(0, 50);
    const found = sought.filter((line) => {
      const words = [...new Set(line.match(WORD))];
      const shared = new Map<(typeof lines)[number], number>();
      for (const word of words)
        for (const other of byWord.get(word) ?? []) shared.set(other, (shared.get(other) ?? 0) + 1);
      return [...shared].some(([other, count]) => {
        const share = count / Math.max(words.length, 3);
        const isAlike = share > ALIKE || (other.words.size === words.length && share * 3 >= words.length);
        return isAlike && !wasRemoved(other.line);
      });
    });
    return found.length * 2 >= Math.max(sought.length, 1);
  };
}
