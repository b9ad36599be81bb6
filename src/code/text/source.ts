import type { Tokens } from "./code.js";
import { tokenize } from "./tokens.js";

/** A row of text that is not blank. */
export interface TokenLine {
  /** Its place in the text, from 0. */
  row: number;
  /** Its tokens. A comma that ends it is left out, since appending to a list adds one. */
  from: number;
  to: number;
  /** Equal for two lines exactly when those tokens are. */
  key: string;
}

/** A text, read for what it means. */
export interface TokenizedText extends Tokens {
  /** Every row as written. */
  text: string[];
  lines: TokenLine[];
}

export function readSource(path: string, written: string, maxTokens?: number): TokenizedText {
  const text = written.replace(/^\ufeff/, "").replace(/\r\n?/g, (end) => (end === "\r" ? " " : "\n"));
  return withLines(tokenize(path, text, maxTokens), text.split("\n"));
}

/** A text in which every character counts, as it does for git. */
export function verbatim(written: string): TokenizedText {
  const text = written.split("\n");
  return withLines({ tokens: text, rows: text.map((_, row) => row) }, text);
}

/** The one test of whether a change is only formatting. */
export function onlyFormatting(before: readonly string[], after: readonly string[]): boolean {
  return before.length === after.length && before.every((token, index) => token === after[index]);
}

function withLines({ tokens, rows }: Tokens, text: string[]): TokenizedText {
  const lines: TokenLine[] = [];
  let from = 0;
  for (const [index, row] of rows.entries()) {
    if (rows[index + 1] === row) continue;
    const to = index > from && tokens[index] === "," ? index : index + 1;
    lines.push({ row, from, to, key: tokens.slice(from, to).join("\0") });
    from = index + 1;
  }
  return { tokens, rows, text, lines };
}
