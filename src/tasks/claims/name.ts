import { fits, type Item, meet, type Sequence, STAR, sequenceOf } from "./sequence.js";

/** One segment of a path: a string when it is literal, or else code points and wildcards. */
export type Name = string | Sequence<number>;

const ANY = -1;
const ANY_BUT_DOT = -2;
const DOT = 0x2e;

const codePoint = (character: string) => character.codePointAt(0) ?? 0;
const sequence = (items: Item<number>[]) => sequenceOf(items, (item) => item === ANY);
const itemsOf = (name: Name) => (typeof name === "string" ? Array.from(name, codePoint) : name.items);

/** `*`, written so that it shows that a name is never empty. */
export const ANY_NAME: Name = sequence([ANY, STAR]);

export function parseName(text: string): Name {
  if (!/[*?]/.test(text)) return text;
  const fixed = text.replaceAll("*", "");
  if (text !== "?" && (fixed === "" || fixed === "?")) return ANY_NAME;
  return sequence(Array.from(text, (char) => (char === "*" ? STAR : char === "?" ? ANY : codePoint(char))));
}

function agree(a: number, b: number): boolean {
  if (a === ANY_BUT_DOT || b === ANY_BUT_DOT) return a !== DOT && b !== DOT;
  return a === b || a === ANY || b === ANY;
}

function mayBeDots({ items }: Sequence<number>): boolean {
  return items.length <= 2 && items.every((item) => item === ANY || item === DOT);
}

/** No file is called `.` or `..`, so one of the wildcards of `short` has to be something else. */
function meetBeyondDots(short: Sequence<number>, other: Sequence<number>): boolean {
  return short.items.some((item, index) => item === ANY && fits(other, short.items.with(index, ANY_BUT_DOT), agree));
}

/** Whether some file name matches both. */
export function namesMeet(a: Name, b: Name): boolean {
  if (typeof a === "string") return nameContains(b, a);
  if (typeof b === "string") return nameContains(a, b);
  if (mayBeDots(a)) return meetBeyondDots(a, b);
  if (mayBeDots(b)) return meetBeyondDots(b, a);
  return meet(a, b, agree);
}

export function nameContains(outer: Name, inner: Name): boolean {
  if (typeof outer === "string") return outer === inner;
  return outer === ANY_NAME || fits(outer, itemsOf(inner), (wanted, item) => wanted === ANY || wanted === item);
}
