import { describeFault, findMark, type JsonFault, parseJson } from "../../base/json.js";
import { decodeText, filledLines } from "../../base/text.js";
import { LIMITS } from "../../model/limits.js";

/** What may be a signal, or a part of a file that is not JSON. `text` is what identifies it. */
export type SignalEntry = { text: string } & ({ value: unknown } | { problem: string });

/** The text of each item of a list; none if the list is not closed. */
function itemTexts(list: string): string[] {
  const items: string[] = [];
  let start = 1;
  const end = findMark(list, (mark, depth, offset) => {
    if (depth > 1 || mark === "[") return false;
    items.push(list.slice(start, offset));
    start = offset + 1;
    return mark !== "," || items.length > LIMITS.rows;
  });
  return end === list.length - 1 ? items : [];
}

function entryOf(value: unknown): SignalEntry {
  return { value, text: JSON.stringify(value) };
}

/** The entries of one signal or of a list, in which a signal that is nested too deeply costs only itself. */
function entriesIn(json: string, source = json): SignalEntry[] | JsonFault {
  const parsed = parseJson(json);
  if ("value" in parsed) return (Array.isArray(parsed.value) ? parsed.value : [parsed.value]).map(entryOf);
  const items = parsed.kind === "deep" && json.startsWith("[") ? itemTexts(json) : [];
  if (items.length === 0 || json.length > LIMITS.bodyBytes) return parsed;
  return items.map((text) => {
    const item = parseJson(text);
    return "value" in item ? entryOf(item.value) : { problem: item.problem, text: source };
  });
}

/** The lines of a broken document are no signals, even where one of them parses. Those are indented, or in a list. */
function isJsonLines(text: string): boolean {
  return !/^\s*\[/.test(text) && (/^\s*\{.*\}[ \t]*[\r\n]/.test(text) || /^\{.*\}[ \t]*$/m.test(text));
}

function lineEntries(text: string): SignalEntry[] {
  const problem = `the file is over the limit of ${LIMITS.rows} signals, or of ${LIMITS.jsonValues} values`;
  const tooMany = [{ problem, text: "" }];
  const lines: { line: number; content: string }[] = [];
  let values = 0;
  const isOver = (mark: string) => "[{,".includes(mark) && ++values > LIMITS.jsonValues;
  for (const line of filledLines(text)) {
    if (lines.push(line) > LIMITS.rows || findMark(line.content, isOver) !== undefined) return tooMany;
  }
  const entries: SignalEntry[] = [];
  for (const { line, content } of lines) {
    const found = entriesIn(content.trim());
    if (Array.isArray(found)) for (const entry of found) entries.push(entry);
    else entries.push({ problem: `line ${line}: ${found.problem}`, text: content.trim() });
    if (entries.length > LIMITS.rows) return tooMany;
  }
  return entries;
}

/** Splits a file that holds one signal, a list of them, or one on each line. */
export function signalEntries(bytes: Buffer): SignalEntry[] {
  let text: string;
  try {
    text = decodeText(bytes);
  } catch {
    return [{ problem: "the file is cut short, or is neither UTF-8 nor UTF-16", text: bytes.toString() }];
  }
  if (text.trim() === "") return [{ problem: "the file is empty", text }];
  const whole = entriesIn(text.trim(), text);
  if (Array.isArray(whole)) return whole;
  if (isJsonLines(text)) return lineEntries(text);
  const offset = text.length - text.trimStart().length + whole.offset;
  return [{ problem: describeFault(text, { ...whole, offset }), text }];
}
