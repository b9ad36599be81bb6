import { type BracketPair, CLOSERS, type CodeTokens } from "../../text/code.js";
import { DOUBLE, fenced, HASH, type Lexicon, lexicon, quoted, TRIPLE, withPlainQuotes } from "../../text/lexicon.js";

const HEADS = new Set(["if", "elif", "while", "with", "assert", "raise"]);
/** Tokens that bind more loosely than any expression beside them. */
const BEFORE_WHOLE = new Set(["=", "return", "(", "[", ",", ":"]);
const BEFORE_CALL = /[\p{L}\p{N}_)\]]$/u;
const KEYWORDS = new Set(["return", "yield", "in", "or", "and", "if", "else"]);

export const pythonLexicon: Lexicon = {
  ...lexicon(/\.(py[iw]?|bzl)$/, HASH, `${TRIPLE}|${fenced("'''")}|${DOUBLE}|${quoted("'")}`),
  breaks: "statements",
  indented: true,
  spell: (literal, previous, space) => withPlainQuotes(literal, space === "" && /^[bf]?r[bf]?$/i.test(previous)),
  mayBeTuple(bracket, previous) {
    if (bracket === "{") return false;
    const afterValue = !KEYWORDS.has(previous) && BEFORE_CALL.test(previous.slice(-2));
    return bracket === "(" ? !afterValue : afterValue;
  },
  dropPunctuation,
};

const isBreak = (token: string) => token === "" || token.startsWith("\n");

/** Drops the parentheses and semicolons of Python that change nothing. */
function dropPunctuation(code: CodeTokens): void {
  for (const [at, token] of code.tokens.entries()) if (token === ";" && isBreak(code.at(at + 1))) code.drop(at);
  for (const group of code.parentheses()) if (isWhole(code, group)) code.drop(group.open, group.close);
}

/** Parentheses around all of a value, a condition or a list of imports. */
function isWhole(code: CodeTokens, { open, close, depth, comma, loop }: BracketPair): boolean {
  const [before, after] = [code.at(open - 1), code.at(close + 1)];
  if (loop) return false;
  if (before === "import") return true;
  // Elsewhere `a in (b or c)` needs them.
  if (before === "in") return depth === 0 && after === ":" && !comma && isLoopHead(code, open);
  if (HEADS.has(before) && isBreak(code.at(open - 2))) {
    return (!comma || before === "with") && (after === ":" || after === "," || isBreak(after));
  }
  return !comma && BEFORE_WHOLE.has(before) && (after === "," || CLOSERS.has(after) || isBreak(after));
}

function isLoopHead(code: CodeTokens, open: number): boolean {
  let at = open - 2;
  while (!isBreak(code.at(at)) && code.at(at) !== "in" && code.at(at) !== "for") at -= 1;
  return code.at(at) === "for";
}

const STRING_OR_COMMENT = /"""[\s\S]*?"""|'''[\s\S]*?'''|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|#.*/g;

/** Without comments and long strings, on the same lines. */
export function barePython(text: string): string {
  return text.replace(STRING_OR_COMMENT, (found) => (/^(#|"""|''')/.test(found) ? found.replace(/.+/g, "") : found));
}
