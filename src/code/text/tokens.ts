import { commentWords, type Syntax, syntaxOf } from "./syntax.js";

/** Tokens, and for each the row of the text that it stands on, from 0. */
export interface Tokens {
  tokens: string[];
  rows: number[];
}

const OPENERS = new Set(["(", "[", "{"]);
const CLOSERS = new Set([")", "]", "}"]);
const BEFORE_CALL = /[\p{L}\p{N}_)\]]$/u;
const KEYWORDS = new Set(["return", "yield", "in", "or", "and", "if", "else"]);

/** The text without its formatting. `text` has plain line feeds. */
export function tokenize(path: string, text: string): Tokens {
  const syntax = syntaxOf(path);
  const writer = new TokenWriter(syntax);
  let end = 0;
  for (const { 0: token, 1: comment, 2: literal, index } of text.matchAll(syntax.pattern)) {
    writer.space(text.slice(end, index));
    end = index + token.length;
    // The prefixes keep code from reading the same once it is commented out or quoted.
    if (comment) writer.spanning(comment, (line) => commentWords(line).map((word) => `# ${word}`));
    else if (literal) writer.literal(literal);
    else if (token === "\\" && text[end] === "\n" && syntax.breaks !== "none") writer.continueLine();
    else writer.code(token);
  }
  return { tokens: writer.tokens, rows: writer.rows };
}

class TokenWriter implements Tokens {
  readonly tokens: string[] = [];
  readonly rows: number[] = [];
  #row = 0;
  /** Set from a line break until the next token of code. */
  #indentation: string | undefined = "";
  #continued = false;
  readonly #brackets: { tuple: boolean; commas: number }[] = [];

  constructor(private readonly syntax: Syntax) {}

  space(space: string): void {
    if (this.tokens.length === 0 && this.#row === 0) this.#indentation = space;
    const last = space.lastIndexOf("\n");
    if (last < 0) return;
    this.#row += space.split("\n").length - 1;
    if (!this.#continued) this.#indentation = space.slice(last + 1);
    this.#continued = false;
  }

  continueLine(): void {
    this.#continued = true;
  }

  spanning(text: string, tokensOf: (line: string) => string[]): void {
    for (const [index, line] of text.split("\n").entries()) {
      if (index > 0) this.#row += 1;
      for (const token of tokensOf(line)) this.#push(token);
    }
  }

  literal(text: string): void {
    this.#beginLine();
    this.spanning(text, (line) => [`" ${line}`]);
  }

  code(token: string): void {
    this.#beginLine();
    const inside = this.#brackets.at(-1);
    if (token === "," && inside) inside.commas += 1;
    else if (OPENERS.has(token)) this.#brackets.push({ tuple: token === "(" && this.#mayBeTuple(), commas: 0 });
    else if (CLOSERS.has(token)) this.#close();
    this.#push(token);
  }

  #beginLine(): void {
    const { breaks, indented } = this.syntax;
    const counts = breaks === "all" || (breaks === "statements" && this.#brackets.length === 0);
    if (this.#indentation !== undefined && counts) this.#push(`\n${indented ? this.#indentation : ""}`);
    this.#indentation = undefined;
  }

  #mayBeTuple(): boolean {
    const previous = this.tokens.at(-1) ?? "";
    return this.syntax.breaks === "statements" && (KEYWORDS.has(previous) || !BEFORE_CALL.test(previous.slice(-2)));
  }

  /** Wrapping a list brings a comma before its bracket. Only in Python's `(a,)` does that comma mean something. */
  #close(): void {
    const bracket = this.#brackets.pop();
    if (this.tokens.at(-1) !== "," || (bracket?.tuple && bracket.commas === 1)) return;
    this.tokens.pop();
    this.rows.pop();
  }

  #push(token: string): void {
    this.tokens.push(token);
    this.rows.push(this.#row);
  }
}
