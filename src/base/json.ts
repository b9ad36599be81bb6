import { LIMITS } from "../model/limits.js";
import { positionOf } from "./text.js";

export interface JsonFault {
  kind: "syntax" | "cut" | "deep" | "large";
  /** Reads after "the body is", or after a place and a colon. */
  problem: string;
  offset: number;
}

export type ParsedJson = { value: unknown } | JsonFault;

/**
 * What a caller reads of a list or an object. It is asked about each member, and gives that member's shape, or
 * undefined to leave it out. It may throw to refuse the text. The items of a list have no `key`.
 */
export type JsonShape = (index: number, key?: string) => JsonShape | undefined;

/** The shape that gives a list or an object as its JSON text, for another reader to build. */
export const asJsonText: JsonShape = () => undefined;

/** A string with no escape or control character. */
const PLAIN_STRING = /"[ !#-[\]-\uffff]*"/y;
const LITERAL = /-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][-+]?\d+)?|true|false|null/y;
const NO_ITEMS = Object.freeze([]);
const NO_FIELDS = Object.freeze({});

/** The index of the quote that ends the string which starts at `start`, else the end of the text. */
export function stringEnd(text: string, start: number): number {
  for (let end = text.indexOf('"', start + 1); end >= 0; end = text.indexOf('"', end + 1)) {
    let before = end - 1;
    while (text[before] === "\\") before--;
    if ((end - before) % 2 === 1) return end;
  }
  return text.length;
}

/**
 * The first bracket or comma outside strings that passes `test`, in text that need not be valid. `depth` counts the
 * list or object that the mark belongs to.
 */
export function findMark(text: string, test: (mark: string, depth: number, offset: number) => boolean) {
  for (let offset = 0, depth = 0; offset < text.length; offset++) {
    const char = text[offset];
    if (char === '"') offset = stringEnd(text, offset);
    else if (char === "[" || char === "{") {
      if (test(char, ++depth, offset)) return offset;
    } else if (char === "]" || char === "}") {
      if (test(char, depth--, offset)) return offset;
    } else if (char === "," && test(char, depth, offset)) return offset;
  }
  return undefined;
}

/** Why the text is not to be built whole. A short text is cheap to build, whatever it holds. */
function findExcess(text: string): JsonFault | undefined {
  const isLong = text.length > LIMITS.bodyBytes;
  const widths: number[] = [];
  let values = 0;
  let tooDeep = false;
  const offset = findMark(text, (mark, depth) => {
    tooDeep = depth > LIMITS.jsonDepth;
    if (tooDeep || !isLong || depth < 1 || mark === "]" || mark === "}") return tooDeep;
    const width = mark === "," ? (widths[depth] ?? 0) + 1 : 1;
    widths[depth] = width;
    return width > LIMITS.rows || ++values > LIMITS.jsonValues;
  });
  if (offset === undefined) return undefined;
  if (tooDeep) return nestedTooDeeply(offset);
  const problem = `over the limit of ${LIMITS.jsonValues} values, or of ${LIMITS.rows} in one list or object`;
  return { kind: "large", problem, offset };
}

function nestedTooDeeply(offset: number): JsonFault {
  return { kind: "deep", problem: `nested over the limit of ${LIMITS.jsonDepth} levels`, offset };
}

/** Names what people and agents often leave in JSON that they type. */
function mistakeAt(text: string, offset: number): string | undefined {
  const ahead = text.slice(offset, offset + "-Infinity".length);
  if (/^(?:\/[/*]|#)/.test(ahead)) return "it has a comment";
  if (ahead.startsWith("```")) return "it has a Markdown fence";
  if (/^[\]}]/.test(ahead) && text.slice(0, offset).trimEnd().endsWith(",")) return "it has a trailing comma";
  const [word] = /^(?:NaN|-?Infinity|undefined|None|True|False)/.exec(ahead) ?? [];
  return word && `${word} is not a JSON value`;
}

function withField(fields: Record<string, unknown>, key: string, value: unknown): Record<string, unknown> {
  // To assign to this key would set the prototype.
  if (key === "__proto__") Object.defineProperty(fields, key, { value, enumerable: true, configurable: true });
  else fields[key] = value;
  return fields;
}

/**
 * Checks every character, and builds only what a shape asks for. jsonc-parser cannot stand in: it joins blanks and
 * escapes one character at a time, which takes hundreds of megabytes for a body that is full of them.
 */
class ShapedReader {
  #at = 0;
  #fault: JsonFault | undefined;

  constructor(private readonly text: string) {}

  read(shape: JsonShape | undefined): ParsedJson {
    const value = this.#value(shape, 1);
    if (!this.#fault && this.#peek() !== undefined) this.#expected("the end");
    return this.#fault ?? { value };
  }

  #peek(): string | undefined {
    let char = this.text[this.#at];
    while (char === " " || char === "\n" || char === "\r" || char === "\t") char = this.text[++this.#at];
    return char;
  }

  #take(mark: string): boolean {
    const found = this.#peek() === mark;
    if (found) this.#at++;
    return found;
  }

  #skip(token: RegExp): boolean {
    token.lastIndex = this.#at;
    const found = token.test(this.text);
    if (found) this.#at = token.lastIndex;
    return found;
  }

  #expected(what: string): undefined {
    const end = this.text.trimEnd().length;
    this.#fault ??=
      this.#at >= end
        ? { kind: "cut", problem: "not JSON (it is cut short)", offset: end }
        : {
            kind: "syntax",
            problem: `not JSON (${mistakeAt(this.text, this.#at) ?? `expected ${what}`})`,
            offset: this.#at,
          };
  }

  #value(shape: JsonShape | undefined, depth: number): unknown {
    const char = this.#peek();
    const start = this.#at;
    if (char === "[" || char === "{") {
      const members = this.#members(char === "[" ? "]" : "}", shape, depth);
      return shape === asJsonText ? this.text.slice(start, this.#at) : members;
    }
    if (this.#skip(char === '"' ? PLAIN_STRING : LITERAL)) return shape && JSON.parse(this.text.slice(start, this.#at));
    return char === '"' ? this.#escapedString() : this.#expected("a value");
  }

  #key(): string | undefined {
    if (this.#peek() !== '"') return this.#expected("a key in double quotes");
    const start = this.#at;
    return this.#skip(PLAIN_STRING) ? this.text.slice(start + 1, this.#at - 1) : this.#escapedString();
  }

  #escapedString(): string | undefined {
    const end = stringEnd(this.text, this.#at);
    try {
      const value: string = JSON.parse(this.text.slice(this.#at, end + 1));
      this.#at = end + 1;
      return value;
    } catch {
      if (end === this.text.length) this.#at = end;
      return this.#expected("a string with no bad escape, line break or control character");
    }
  }

  #members(close: "]" | "}", shape: JsonShape | undefined, depth: number): unknown {
    if (depth > LIMITS.jsonDepth) this.#fault ??= nestedTooDeeply(this.#at);
    this.#at++;
    let items: unknown[] | undefined;
    let fields: Record<string, unknown> | undefined;
    for (let index = 0; !this.#fault && !this.#take(close); index++) {
      if (index > 0 && !this.#take(",")) return this.#expected(`',' or '${close}'`);
      const key = close === "}" ? this.#key() : undefined;
      if (this.#fault || (key !== undefined && !this.#take(":"))) return this.#expected("':'");
      const inner = shape?.(index, key);
      const value = this.#value(inner, depth + 1);
      if (!inner) continue;
      if (key !== undefined) fields = withField(fields ?? {}, key, value);
      else if (items) items.push(value);
      else items = [value];
    }
    return close === "]" ? (items ?? NO_ITEMS) : (fields ?? NO_FIELDS);
  }
}

/** Builds only what `shape` asks for. It is slower than `parseJson` on text of which most is wanted. */
export function parseJsonParts(text: string, shape: JsonShape): ParsedJson {
  return new ShapedReader(text).read(shape);
}

/** Reads JSON from outside. Text with too many values to build whole is read through `shape`, or refused without one. */
export function parseJson(text: string, shape?: JsonShape): ParsedJson {
  const excess = findExcess(text);
  if (excess) return excess.kind === "large" && shape ? parseJsonParts(text, shape) : excess;
  try {
    return { value: JSON.parse(text) };
  } catch {
    return new ShapedReader(text).read(undefined);
  }
}

/** The problem, and for a fault of syntax its place in `text`. */
export function describeFault(text: string, { kind, problem, offset }: JsonFault): string {
  if (kind === "deep" || kind === "large") return problem;
  const { line, column } = positionOf(text, offset);
  return `${problem} at line ${line}, column ${column}`;
}
