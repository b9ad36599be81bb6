import type { PythonNode } from "./syntax.js";

const TOKEN = /[\p{ID_Start}_]\p{ID_Continue}*|"[^"]*"|'[^']*'|\.\.\.|-?\d+|\S/gu;
const CONSTANT = /^(?:None|True|False|\.\.\.|-?\d+)$/;

/** Parses the type in a quoted annotation or a type comment. Undefined for text that is no type, such as prose. */
export function parseType(source: string, start: number, end: number): PythonNode | undefined {
  const parser = new TypeParser(source.slice(start, end), start);
  const type = parser.union();
  return parser.isDone() ? type : undefined;
}

function node(type: string, start: number, end: number, children: PythonNode[] = []): PythonNode {
  return { type, field: "", start, end, children };
}

class TypeParser {
  readonly #tokens: { text: string; start: number }[];
  #at = 0;

  constructor(text: string, offset: number) {
    this.#tokens = [...text.matchAll(TOKEN)].map((match) => ({ text: match[0], start: offset + match.index }));
  }

  isDone(): boolean {
    return this.#at === this.#tokens.length;
  }

  union(): PythonNode | undefined {
    const left = this.#postfix();
    if (!left || !this.#take("|")) return left;
    const right = this.union();
    return right && node("union_type", left.start, right.end, [left, right]);
  }

  #postfix(): PythonNode | undefined {
    let type = this.#atom();
    while (type) {
      if (this.#take(".")) {
        const name = this.#atom();
        type = name?.type === "identifier" ? node("attribute", type.start, name.end, [type, name]) : undefined;
      } else if (this.#take("[")) {
        const items = this.#items();
        type = items && node("subscript", type.start, type.end, [type, ...items]);
      } else break;
    }
    return type;
  }

  #atom(): PythonNode | undefined {
    const token = this.#tokens[this.#at++];
    if (!token) return undefined;
    const { text, start } = token;
    const end = start + text.length;
    if (CONSTANT.test(text)) return node(text === "None" ? "none" : "integer", start, end);
    if (/^["']./.test(text)) return node("string", start, end, [node("string_content", start + 1, end - 1)]);
    if (text !== "[") return /^[\p{ID_Start}_]/u.test(text) ? node("identifier", start, end) : undefined;
    const items = this.#items();
    return items && node("list", start, end, items);
  }

  /** Up to and past the closing bracket. */
  #items(): PythonNode[] | undefined {
    const items: PythonNode[] = [];
    while (!this.#take("]")) {
      const item = this.union();
      if (!item) return undefined;
      items.push(item);
      this.#take(",");
    }
    return items;
  }

  #take(text: string): boolean {
    const found = this.#tokens[this.#at]?.text === text;
    if (found) this.#at++;
    return found;
  }
}
