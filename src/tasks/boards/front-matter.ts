import { BOARD_LIMITS, matchesOver, overLimit } from "./limits.js";
import { yamlParser } from "./parsers.js";

const KEY = /^([A-Za-z_][\w-]{0,63}):(?=\s|$)/;
const NESTING = /[[\]{}?,]|:\s|-[ \t]+-\s/g;
const NOTHING = /^(?:null|~|)$/i;

const unquoted = (text: string) => text.trim().replace(/^(["'])(.*)\1$/, "$2");

/** What was meant by a value that is no YAML, such as `[@ann]`, `[app/[id]/page.tsx]` or a title with a colon. */
function asTyped([first = "", ...rest]: string[]): string | string[] {
  const items = rest.map((line) => line.trim()).filter((line) => line.startsWith("- "));
  if (first.trim() === "" && items.length > 0) return items.map((item) => unquoted(item.slice(2)));
  const text = [first, ...rest].join(" ").trim();
  return text.startsWith("[") && text.endsWith("]") ? text.slice(1, -1).split(",").map(unquoted) : unquoted(text);
}

/** Agents write front matter that is often not valid as a whole, so only the keys that are asked for are parsed. */
export class FrontMatter {
  readonly #entries = new Map<string, string[]>();

  constructor(lines: string[]) {
    let entry: string[] = [];
    for (const line of lines) {
      const [start, key] = KEY.exec(line) ?? [];
      if (start && key) {
        entry = [line.slice(start.length)];
        this.#entries.set(key, entry);
      } else entry.push(line);
    }
  }

  has(key: string): boolean {
    return this.#entries.has(key);
  }

  text(key: string): string | undefined {
    return this.list(key).join(", ") || undefined;
  }

  list(key: string): string[] {
    return [this.#value(key)].flat().filter((item) => !NOTHING.test(item));
  }

  #value(key: string): string | string[] {
    const lines = this.#entries.get(key);
    if (!lines) return [];
    const source = lines.join("\n");
    if (source.length > BOARD_LIMITS.fieldChars) throw overLimit(key, BOARD_LIMITS.fieldChars, "characters");
    // The parser recurses, and running out of stack there can abort the process.
    if (matchesOver(source, NESTING, BOARD_LIMITS.fieldMarks)) return asTyped(lines);
    const { isScalar, isSeq, parseDocument } = yamlParser();
    // In this schema every value is text, so plan `02` keeps its zero.
    const document = parseDocument(`value:${source}`, { schema: "failsafe", prettyErrors: false, uniqueKeys: false });
    const node = document.errors.length === 0 ? document.get("value", true) : undefined;
    const items = isSeq(node) ? node.items : [node];
    return items.every(isScalar) ? items.map(({ value }) => String(value ?? "").trim()) : asTyped(lines);
  }
}
