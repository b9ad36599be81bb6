import { messageOf } from "../model/errors.js";
import { LIMITS } from "../model/limits.js";

export type Parsed = { value: unknown } | { problem: string; offset: number };

const LINE_BREAK = /\r\n?|\n/g;

/** The index of the quote that ends the string which starts at `start`, else the end of the text. */
function stringEnd(text: string, start: number): number {
  for (let end = text.indexOf('"', start + 1); end >= 0; end = text.indexOf('"', end + 1)) {
    let before = end - 1;
    while (text[before] === "\\") before--;
    if ((end - before) % 2 === 1) return end;
  }
  return text.length;
}

/** The offset of the first bracket that is nested past the limit. */
function findTooDeep(text: string): number | undefined {
  let depth = 0;
  for (let index = 0; index < text.length; index++) {
    const char = text[index];
    if (char === '"') index = stringEnd(text, index);
    else if ((char === "[" || char === "{") && ++depth > LIMITS.jsonDepth) return index;
    else if (char === "]" || char === "}") depth--;
  }
  return undefined;
}

/** V8 gives either a position, or the text from ten characters before the fault. */
function faultOffset(text: string, message: string): number {
  const [, context] = /, \.\.\."(.*)"(?:\.\.\.)? is not valid JSON$/s.exec(message) ?? [];
  if (context !== undefined) return text.indexOf(context) + 10;
  const [, position] = /at position (\d+)/.exec(message) ?? [];
  if (position !== undefined) return Number(position);
  return message.startsWith("Unexpected end") ? text.trimEnd().length : 0;
}

export function parseJson(text: string): Parsed {
  const tooDeep = findTooDeep(text);
  if (tooDeep !== undefined) return { problem: `nested over the limit of ${LIMITS.jsonDepth} levels`, offset: tooDeep };
  try {
    return { value: JSON.parse(text) };
  } catch (error) {
    const message = messageOf(error);
    const offset = faultOffset(text, message);
    if (offset >= text.trimEnd().length) return { problem: "the JSON is cut short", offset: text.trimEnd().length };
    const reason = message.replace(/(?: in JSON)? at position \d+.*$|, (?:\.\.\.)?".*is not valid JSON$/s, "");
    return { problem: `not JSON (${reason})`, offset };
  }
}

export function positionOf(text: string, offset: number): { line: number; column: number } {
  let [line, start] = [1, 0];
  for (const lineBreak of text.slice(0, offset).matchAll(LINE_BREAK)) {
    line++;
    start = lineBreak.index + lineBreak[0].length;
  }
  return { line, column: offset - start + 1 };
}

/** The lines that hold something, numbered from 1. */
export function* filledLines(text: string): Generator<{ line: number; content: string }> {
  let [line, index] = [1, 0];
  for (const match of text.matchAll(/\S[^\r\n]*/g)) {
    for (; index < match.index; index++) if (endsLine(text, index)) line++;
    index += match[0].length;
    yield { line, content: match[0] };
  }
}

function endsLine(text: string, index: number): boolean {
  return text[index] === "\n" || (text[index] === "\r" && text[index + 1] !== "\n");
}

/** For valid JSON: the line on which each item starts, of the lists that `keyCount` keys lead to, by `listName`. */
export function itemLines(text: string, keyCount: number): Map<string, number[]> {
  const lists = new Map<string, number[]>();
  const keys: string[] = [];
  let lines: number[] | undefined;
  let [line, depth, itemIsNext] = [1, 0, false];
  for (let index = 0; index < text.length; index++) {
    const char = text.charAt(index);
    if (endsLine(text, index)) line++;
    if (char <= " ") continue;
    if (itemIsNext) lines?.push(line);
    if (char === '"') {
      const end = stringEnd(text, index);
      // The last string before a value opens is its key.
      if (depth >= 1 && depth <= keyCount) keys[depth - 1] = JSON.parse(text.slice(index, end + 1));
      index = end;
    } else if (char === "]" || char === "}") depth--;
    else if ((char === "[" || char === "{") && depth++ === keyCount) {
      lines = char === "[" ? [] : undefined;
      if (lines) lists.set(listName(keys), lines);
    }
    itemIsNext = depth === keyCount + 1 && (char === "[" || char === ",");
  }
  return lists;
}

export const listName = (keys: string[]): string => JSON.stringify(keys);
