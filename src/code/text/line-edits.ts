import { matchKeys } from "./match.js";

/** A run of lines that a change replaces. Places count from 0. */
export interface LineEdit {
  /** Where it begins in the earlier version, and in the later. */
  from: number;
  to: number;
  removed: string[];
  added: string[];
}

export const linesOf = (text: string): string[] => text.split(/\r?\n/);

export function lineEditsOf(before: string[], after: string[]): LineEdit[] {
  // Most changes are small, and matching costs far more than comparing.
  const shorter = Math.min(before.length, after.length);
  let [head, tail] = [0, 0];
  while (head < shorter && before[head] === after[head]) head++;
  while (head + tail < shorter && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  const [old, now] = [before.slice(head, before.length - tail), after.slice(head, after.length - tail)];
  const edits: LineEdit[] = [];
  let [from, to] = [0, 0];
  for (const [at, match] of [...matchKeys(old, now), now.length].entries()) {
    if (match < 0) continue;
    if (at > from || match > to)
      edits.push({ from: head + from, to: head + to, removed: old.slice(from, at), added: now.slice(to, match) });
    [from, to] = [at + 1, match + 1];
  }
  return edits;
}

export const indentOf = (line: string): number => line.length - line.trimStart().length;
