import { CLOSERS, Code, isComment, isWord, OPENERS } from "./code.js";
import { dropPythonPunctuation } from "./python.js";
import { withPlainQuotes } from "./quotes.js";
import { dropScriptPunctuation, endsValue } from "./script.js";
import { commentWords, type Syntax, syntaxOf } from "./syntax.js";

/** Tokens, and for each the row of the text that it stands on, from 0. */
export interface Tokens {
  tokens: string[];
  rows: number[];
}

const BEFORE_CALL = /[\p{L}\p{N}_)\]]$/u;
const KEYWORDS = new Set(["return", "yield", "in", "or", "and", "if", "else"]);
const REGEX = /\/(?:[^/\\[\n]|\\.|\[(?:[^\]\\\n]|\\.)*\])+\//y;
const TEMPLATE_MARK = /\\.|`|\$\{/gs;

/** The text without its formatting. `text` has plain line feeds. */
export function tokenize(path: string, text: string): Tokens {
  const syntax = syntaxOf(path);
  const { tokens, rows } = new Scanner(syntax, text).read();
  if (!syntax.dialect) return { tokens, rows };
  const code = new Code({ tokens, rows });
  (syntax.dialect === "script" ? dropScriptPunctuation : dropPythonPunctuation)(code);
  return code.finish();
}

class Scanner {
  readonly #writer: TokenWriter;
  #end = 0;
  /** After a slash that nothing closes, the rest of its line is not searched again. */
  #noRegexBefore = 0;

  constructor(
    private readonly syntax: Syntax,
    private readonly text: string,
  ) {
    this.#writer = new TokenWriter(syntax);
  }

  read(): Tokens {
    const [writer, { pattern, breaks, dialect }] = [this.#writer, this.syntax];
    for (;;) {
      pattern.lastIndex = this.#end;
      const match = pattern.exec(this.text);
      if (!match) return writer;
      const { 0: token, 1: comment, 2: literal, index } = match;
      const space = this.text.slice(this.#end, index);
      writer.space(space);
      this.#end = index + token.length;
      // The prefixes keep code from reading the same once it is commented out or quoted.
      if (comment) writer.spanning(comment, (line) => commentWords(line).map((word) => `# ${word}`));
      else if (literal) writer.literal(this.#spelling(literal, space));
      else if (token === "\\" && this.text[this.#end] === "\n" && breaks !== "none") writer.continueLine();
      else if (dialect === "script") this.#script(token);
      else writer.code(token);
    }
  }

  #spelling(literal: string, space: string): string {
    const { previous } = this.#writer;
    const { dialect } = this.syntax;
    if (dialect === "python") return withPlainQuotes(literal, space === "" && /^[bf]?r[bf]?$/i.test(previous));
    // No string follows a name or a tag on its line, so these quotes are in the text of a JSX element.
    const prose = !space.includes("\n") && (previous === ">" || (isWord(previous) && endsValue(previous)));
    return dialect && !prose ? withPlainQuotes(literal) : literal;
  }

  #script(token: string): void {
    const writer = this.#writer;
    if (token === "/" && this.#regex()) return;
    const resumes = token === "}" && writer.bracket === "${";
    if (token !== "`") writer.code(token);
    if (token === "`" || resumes) this.#template(resumes ? "}" : "`");
  }

  /** Reads a template's text up to its end or its next `${`. */
  #template(start: string): void {
    TEMPLATE_MARK.lastIndex = this.#end;
    let mark = TEMPLATE_MARK.exec(this.text);
    while (mark?.[0].startsWith("\\")) mark = TEMPLATE_MARK.exec(this.text);
    const end = mark ? TEMPLATE_MARK.lastIndex : this.text.length;
    this.#writer.literal(start + this.text.slice(this.#end, end));
    if (mark?.[0] === "${") this.#writer.code("${");
    this.#end = end;
  }

  /** A slash divides after a value, and closes a tag after `<`. */
  #regex(): boolean {
    const { previous } = this.#writer;
    if (endsValue(previous) || previous === "<" || this.#end < this.#noRegexBefore) return false;
    REGEX.lastIndex = this.#end - 1;
    const [literal] = REGEX.exec(this.text) ?? [];
    if (literal === undefined) {
      this.#noRegexBefore = this.text.indexOf("\n", this.#end) + 1 || this.text.length;
      return false;
    }
    this.#writer.literal(literal);
    this.#end = REGEX.lastIndex;
    return true;
  }
}

class TokenWriter implements Tokens {
  readonly tokens: string[] = [];
  readonly rows: number[] = [];
  #row = 0;
  /** Set from a line break until the next token of code. */
  #indentation: string | undefined = "";
  #continued = false;
  readonly #brackets: { mark: string; tuple: boolean; commas: number }[] = [];
  /** The place of the last token that is not a comment's. */
  #last = -1;

  constructor(private readonly syntax: Syntax) {}

  get previous(): string {
    return this.tokens[this.#last] ?? "";
  }

  /** The innermost bracket that is open. */
  get bracket(): string | undefined {
    return this.#brackets.at(-1)?.mark;
  }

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
    else if (OPENERS.has(token)) this.#brackets.push({ mark: token, tuple: this.#mayBeTuple(token), commas: 0 });
    else if (CLOSERS.has(token)) this.#close();
    this.#push(token);
  }

  #beginLine(): void {
    const { breaks, indented } = this.syntax;
    const counts = breaks === "all" || (breaks === "statements" && this.#brackets.length === 0);
    if (this.#indentation !== undefined && counts) this.#push(`\n${indented ? this.#indentation : ""}`);
    this.#indentation = undefined;
  }

  #mayBeTuple(bracket: string): boolean {
    if (this.syntax.breaks !== "statements" || bracket === "{") return false;
    const afterValue = !KEYWORDS.has(this.previous) && BEFORE_CALL.test(this.previous.slice(-2));
    return bracket === "(" ? !afterValue : afterValue;
  }

  /** Wrapping a list brings a comma before its bracket. It means something in `(a,)`, `table[a,]` and `[a,,]`. */
  #close(): void {
    const bracket = this.#brackets.pop();
    const hole = [",", "["].includes(this.tokens[this.#last - 1] ?? "");
    if (this.previous !== "," || hole || (bracket?.tuple && bracket.commas === 1)) return;
    this.tokens.splice(this.#last, 1);
    this.rows.splice(this.#last, 1);
  }

  #push(token: string): void {
    if (!isComment(token)) this.#last = this.tokens.length;
    this.tokens.push(token);
    this.rows.push(this.#row);
  }
}
