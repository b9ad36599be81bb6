import { decodeText } from "../../base/text.js";
import { messageOf } from "../../model/errors.js";
import { LIMITS } from "../../model/limits.js";

/** What may be a signal, or a part of a file that is not JSON. `text` is what identifies it. */
export type Entry = { text: string } & ({ value: unknown } | { problem: string });

function nestedPast(value: unknown, levels: number): boolean {
  if (typeof value !== "object" || value === null) return false;
  return levels === 0 || Object.values(value).some((inner) => nestedPast(inner, levels - 1));
}

function parse(text: string): { value: unknown } | { problem: string } {
  try {
    return { value: JSON.parse(text) };
  } catch (error) {
    return { problem: `not JSON (${messageOf(error)})` };
  }
}

function entryOf(value: unknown, source: string): Entry {
  if (!nestedPast(value, LIMITS.jsonDepth)) return { value, text: JSON.stringify(value) };
  return { problem: `nested over the limit of ${LIMITS.jsonDepth} levels`, text: source };
}

function entriesIn(document: unknown, source: string): Entry[] {
  return (Array.isArray(document) ? document : [document]).map((value) => entryOf(value, source));
}

/** The lines of a broken document are no signals, even where one of them parses. Those are indented, or in a list. */
function isJsonLines(text: string): boolean {
  return !/^\s*\[/.test(text) && (/^\s*\{.*\}[ \t]*[\r\n]/.test(text) || /^\{.*\}[ \t]*$/m.test(text));
}

function lineEntries(text: string): Entry[] {
  return text.split(/\r\n?|\n/).flatMap((raw, index) => {
    const line = raw.trim();
    if (line === "") return [];
    const parsed = parse(line);
    return "value" in parsed
      ? entriesIn(parsed.value, line)
      : { problem: `line ${index + 1}: ${parsed.problem}`, text: line };
  });
}

/** Splits a file that holds one signal, a list of them, or one on each line. */
export function signalEntries(bytes: Buffer): Entry[] {
  let text: string;
  try {
    text = decodeText(bytes);
  } catch {
    return [{ problem: "the file is cut short, or is neither UTF-8 nor UTF-16", text: bytes.toString() }];
  }
  if (text.trim() === "") return [{ problem: "the file is empty", text }];
  const whole = parse(text.trim());
  if ("value" in whole) return entriesIn(whole.value, text);
  return isJsonLines(text) ? lineEntries(text) : [{ ...whole, text }];
}
