import { CLOSERS, type Code, type Group } from "./code.js";

const HEADS = new Set(["if", "elif", "while", "with", "assert", "raise"]);
/** Tokens that bind more loosely than any expression beside them. */
const BEFORE_WHOLE = new Set(["=", "return", "(", "[", ",", ":"]);

const isBreak = (token: string) => token === "" || token.startsWith("\n");

/** Drops the parentheses and semicolons of Python that change nothing. */
export function dropPythonPunctuation(code: Code): void {
  for (const [at, token] of code.tokens.entries()) if (token === ";" && isBreak(code.at(at + 1))) code.drop(at);
  for (const group of code.parentheses()) if (isWhole(code, group)) code.drop(group.open, group.close);
}

/** Parentheses around all of a value, a condition or a list of imports. */
function isWhole(code: Code, { open, close, depth, comma, loop }: Group): boolean {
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

function isLoopHead(code: Code, open: number): boolean {
  let at = open - 2;
  while (!isBreak(code.at(at)) && code.at(at) !== "in" && code.at(at) !== "for") at -= 1;
  return code.at(at) === "for";
}
