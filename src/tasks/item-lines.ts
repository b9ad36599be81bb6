import { stringEnd } from "../base/json.js";
import { endsLine } from "../base/text.js";
import { LIMITS } from "../model/limits.js";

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
    if (itemIsNext && lines && lines.length <= LIMITS.rows) lines.push(line);
    else if (itemIsNext && lines && keyCount === 0) break;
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
