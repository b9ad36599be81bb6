import { createRequire } from "node:module";
import type { ITokenizerHandle, tokenize } from "protobufjs";

/** A `scope` is the dotted names of the enclosing definitions, without the package. */
export interface ProtoEntry {
  kind: "type" | "service" | "member" | "reserved";
  scope: string;
  name: string;
  line: number;
  /** The message or enum in which it takes, or reserves, its number. */
  owner?: string;
  number?: number;
  /** The end of a reserved range. */
  last?: number;
  isExtension?: boolean;
}

export interface ProtoOutline {
  package: string;
  imports: { name: string; line: number; isPublic: boolean }[];
  entries: ProtoEntry[];
  uses: { scope: string; name: string; line: number }[];
  /** The enums in which a number may repeat. */
  aliased: string[];
}

export const isProtoFile = (path: string): boolean => path.endsWith(".proto");
export const dotted = (...names: string[]): string => names.filter(Boolean).join(".");

const SCALAR = /^(double|float|[us]?int(32|64)|s?fixed(32|64)|bool|string|bytes)$/;
const load = createRequire(import.meta.url);

/** Undefined for bad syntax. It takes only the library's tokens, since its parser keeps no lines and throws on a repeat. */
export function outlineProto(text: string): ProtoOutline | undefined {
  const tokensOf: typeof tokenize = load("protobufjs").tokenize;
  try {
    return new ProtoReader(tokensOf(text, false)).file();
  } catch {
    return undefined;
  }
}

class ProtoReader {
  readonly #outline: ProtoOutline = { package: "", imports: [], entries: [], uses: [], aliased: [] };

  constructor(private readonly tokens: ITokenizerHandle) {}

  file(): ProtoOutline {
    for (let word = this.tokens.next(); word !== null; word = this.tokens.next()) {
      const { line } = this.tokens;
      if (word === "package") this.#outline.package = this.#rest().join("");
      else if (word === "import") {
        const words = this.#rest();
        this.#outline.imports.push({ name: words.at(-2) ?? "", line, isPublic: words[0] === "public" });
      } else if (["syntax", "edition", "option"].includes(word)) this.#rest();
      else if (word !== ";" && !this.#definition(word, "")) throw new SyntaxError(word);
    }
    return this.#outline;
  }

  #definition(word: string, scope: string): boolean {
    if (/^(export|local)$/.test(word) && /^(message|enum)$/.test(this.tokens.peek() ?? "")) return true;
    if (!["message", "enum", "service", "extend"].includes(word)) return false;
    if (word === "extend") {
      const extended = this.#type(this.#next(), scope);
      this.#block((first) => this.#field(first, scope, extended.replace(/^\./, ""), true));
      return true;
    }
    const name = this.#name();
    const inner = dotted(scope, name);
    this.#outline.entries.push({ kind: word === "service" ? word : "type", scope, name, line: this.tokens.line });
    if (word === "message") this.#message(inner);
    else if (word === "enum") this.#block((first) => this.#value(first, scope, inner), inner);
    else this.#block(() => this.#method(inner));
    return true;
  }

  #message(scope: string): void {
    this.#block((word) => {
      if (word === "reserved" || word === "extensions") this.#reserved(scope);
      else if (word === "oneof") {
        this.#outline.entries.push({ kind: "member", scope, name: this.#name(), line: this.tokens.line });
        this.#block((first) => this.#field(first, scope, scope));
      } else if (!this.#definition(word, scope)) this.#field(word, scope, scope);
    });
  }

  #field(first: string, scope: string, owner: string, isExtension = false): void {
    const type = /^(optional|required|repeated)$/.test(first) ? this.#next() : first;
    if (type === "map" && this.tokens.skip("<", true)) {
      this.#next();
      this.tokens.skip(",");
      this.#type(this.#next(), scope);
      this.tokens.skip(">");
    } else if (type !== "group") this.#type(type, scope);
    const name = this.#name();
    const { line } = this.tokens;
    const kind = type === "group" ? "type" : "member";
    this.#outline.entries.push({ kind, scope, name, line, owner, number: this.#assigned(), isExtension });
    if (type === "group") this.#message(dotted(scope, name));
    else this.tokens.skip(";");
  }

  /** A value's name belongs to the scope around its enum. */
  #value(name: string, scope: string, owner: string): void {
    const { line } = this.tokens;
    if (name === "reserved" && this.tokens.peek() !== "=") this.#reserved(owner);
    else {
      this.#outline.entries.push({ kind: "member", scope, name, line, owner, number: this.#assigned() });
      this.tokens.skip(";");
    }
  }

  #method(scope: string): void {
    this.#outline.entries.push({ kind: "member", scope, name: this.#name(), line: this.tokens.line });
    for (const opening of [["("], ["returns", "("]]) {
      for (const word of opening) this.tokens.skip(word);
      this.tokens.skip("stream", true);
      this.#type(this.#next(), scope);
      this.tokens.skip(")");
    }
    if (!this.tokens.skip(";", true)) this.#block(() => this.tokens.skip("option"));
  }

  #reserved(owner: string): void {
    const { line } = this.tokens;
    const [list = ""] = this.#rest().join(" ").replace(/["']/g, "").split("[");
    for (const item of list.split(",")) {
      const [from = "", , to = from] = item.trim().split(/\s+/);
      const range = /^-?\d/.test(from) && { number: integerOf(from), last: to === "max" ? Infinity : integerOf(to) };
      this.#outline.entries.push({ kind: "reserved", scope: owner, owner, name: range ? "" : from, line, ...range });
    }
  }

  #block(statement: (first: string) => unknown, ofEnum?: string): void {
    this.tokens.skip("{");
    for (let word = this.#next(); word !== "}"; word = this.#next()) {
      if (word === "option") {
        if (this.#rest().join("") === "allow_alias=true" && ofEnum) this.#outline.aliased.push(ofEnum);
      } else if (word !== ";") statement(word);
    }
  }

  #assigned(): number {
    this.tokens.skip("=");
    const number = integerOf(this.#next());
    if (this.tokens.skip("[", true)) this.#rest("]");
    return number;
  }

  #type(first: string, scope: string): string {
    const { line } = this.tokens;
    let name = first;
    // A long name may be broken at a dot.
    while (name.endsWith(".") || this.tokens.peek()?.startsWith(".")) name += this.#next();
    if (!SCALAR.test(name)) this.#outline.uses.push({ scope, name, line });
    return name;
  }

  /** The tokens before `end`, passing over brackets and strings. */
  #rest(end = ";"): string[] {
    const words: string[] = [];
    for (let depth = 0, word = this.#next(); depth > 0 || word !== end; word = this.#next()) {
      words.push(word);
      if (word === '"' || word === "'") words.push(this.#next(), this.#next());
      else if (word === "{" || word === "[") depth++;
      else if ((word === "}" || word === "]") && --depth < 0) throw new SyntaxError(word);
    }
    return words;
  }

  #name(): string {
    const name = this.#next();
    if (!/^\w+$/.test(name)) throw new SyntaxError(name);
    return name;
  }

  #next(): string {
    const word = this.tokens.next();
    if (word === null) throw new SyntaxError("the file ends too soon");
    return word;
  }
}

function integerOf(word: string): number {
  const size = Number(word.replace(/^-/, "").replace(/^0(?=\d)/, "0o"));
  if (!Number.isInteger(size)) throw new SyntaxError(word);
  return word.startsWith("-") ? -size : size;
}
