import type { CodeTokens } from "./code.js";

/** What a kind of file needs for its white space to be told from its meaning. */
export interface Lexicon {
  /** Tested on the path in lower case. */
  files: RegExp;
  /** Captures a comment as group 1 and a string literal as group 2. Any other match is a plain token. */
  pattern: RegExp;
  /** Which line breaks mean something: none, all, or those outside brackets. */
  breaks: "none" | "all" | "statements";
  /** Whether the indentation after such a break does. */
  indented?: boolean;
  /** One spelling for a string, where the style of quotes is formatting. `space` stands between it and `previous`. */
  spell?(literal: string, previous: string, space: string): string;
  /** Takes over the plain tokens of one text, where what a token begins depends on what came before. */
  scanner?(scan: TokenScan): (token: string) => void;
  /** Whether a lone comma before the end of this bracket may mean something. */
  mayBeTuple?(bracket: string, previous: string): boolean;
  dropPunctuation?(code: CodeTokens): void;
}

/** One text that is being split into tokens. */
export interface TokenScan {
  readonly text: string;
  /** How far it has been read. */
  end: number;
  /** The last token that is not a comment's. */
  readonly previous: string;
  /** The innermost bracket that is open. */
  readonly bracket: string | undefined;
  code(token: string): void;
  literal(text: string): void;
}

const WORD = String.raw`[\p{L}\p{N}\p{M}_$]`;
/** Operators that mean something else when a space splits them. */
const OPERATOR = String.raw`\+\+|--|&&|\|\||[=!]==?|[-=]>|[<>]=`;
const CODE = String.raw`${WORD}+|${OPERATOR}|\S`;

// Every closing mark is optional, so that an unclosed one is read once and not again from each later mark.
export const quoted = (mark: string) => String.raw`${mark}[^${mark}\\\n]*(?:\\.[^${mark}\\\n]*)*${mark}?`;
export const fenced = (mark: string) => String.raw`${mark}[^]*?(?:${mark}(?<!(?<!\\)(?:\\\\)*[\\]${mark})|$)`;
export const DOUBLE = quoted('"');
/** After a letter it is an apostrophe. */
const SINGLE = `(?<!${WORD})${quoted("'")}`;
export const QUOTES = `${DOUBLE}|${SINGLE}`;
export const TRIPLE = fenced('"""');
export const SLASHES = String.raw`(?<!:)//.*|/\*[^]*?(?:\*/|$)`;
export const HASH = "#.*";

export function lexicon(files: RegExp, comment: string, literal: string, plain = CODE): Lexicon {
  return { files, pattern: new RegExp(`(${comment})|(${literal})|${plain}`, "gu"), breaks: "none" };
}

/** One spelling for a string in either kind of quotes. In a raw string, a backslash before a quote is part of the text. */
export function withPlainQuotes(literal: string, raw = false): string {
  const mark = /^(?:"""|'''|["'])/.exec(literal)?.[0] ?? "";
  if (mark === "" || literal.length < 2 * mark.length || !literal.endsWith(mark)) return literal;
  const content = literal.slice(mark.length, -mark.length);
  const plain = raw ? content : content.replace(/\\./gs, (pair) => (/["']/.test(pair) ? pair.slice(1) : pair));
  return `"${plain}"`;
}

/** The words of a comment, without its marks, so that wrapping it anew changes nothing. */
export function commentWords(line: string): string[] {
  return line.replace(/^\s*(?:\/[/*]+|#+|--|\*+(?!\/))|\*\/$/g, "").match(COMMENT_WORD) ?? [];
}

const COMMENT_WORD = new RegExp(String.raw`${WORD}+|\S`, "gu");
