import { type BracketPair, CLOSERS, type CodeTokens, isLiteral, isWord } from "../../text/code.js";
import { type Lexicon, lexicon, QUOTES, SLASHES, type TokenScan, withPlainQuotes } from "../../text/lexicon.js";
import { words } from "../common.js";

/** Words that an expression, or a module's name, can follow. */
const BEFORE_VALUE = words(
  "as await case default delete do else extends from import in instanceof is keyof module of return satisfies throw typeof void yield",
);
/** A line break ends the statement after these, and without one the next token belongs to it. */
const RESTRICTED = words("return break continue yield");
/** These are names before a semicolon, and otherwise may qualify the next word. */
const MODIFIERS = words("async get set static let");
const INFIX = words("in instanceof as satisfies");
const HEADS = words("if while for with await");
/** Tokens that bind more loosely than any expression beside them. */
const BEFORE_WHOLE = words("= => return throw ( [ , ? : ${");
const AFTER_WHOLE = words("; , ) ] }");
const REGEX = /\/(?:[^/\\[\n]|\\.|\[(?:[^\]\\\n]|\\.)*\])+\//y;
const TEMPLATE_MARK = /\\.|`|\$\{/gs;

export const scriptLexicon: Lexicon = {
  ...lexicon(/\.([cm]?[jt]sx?)$/, SLASHES, QUOTES),
  spell(literal, previous, space) {
    // No string follows a name or a tag on its line, so these quotes are in the text of a JSX element.
    const prose = !space.includes("\n") && (previous === ">" || (isWord(previous) && endsValue(previous)));
    return prose ? literal : withPlainQuotes(literal);
  },
  scanner,
  dropPunctuation,
};

/** Reads templates and regular expressions. */
function scanner(scan: TokenScan): (token: string) => void {
  /** After a slash that nothing closes, the rest of its line is not searched again. */
  let noRegexBefore = 0;
  return (token) => {
    // A slash divides after a value, and closes a tag after `<`.
    if (token === "/" && !endsValue(scan.previous) && scan.previous !== "<" && scan.end >= noRegexBefore) {
      if (readRegex(scan)) return;
      noRegexBefore = scan.text.indexOf("\n", scan.end) + 1 || scan.text.length;
    }
    const resumes = token === "}" && scan.bracket === "${";
    if (token !== "`") scan.code(token);
    if (token === "`" || resumes) readTemplate(scan, token);
  };
}

function readRegex(scan: TokenScan): boolean {
  REGEX.lastIndex = scan.end - 1;
  const [literal] = REGEX.exec(scan.text) ?? [];
  if (literal === undefined) return false;
  scan.literal(literal);
  scan.end = REGEX.lastIndex;
  return true;
}

/** Reads a template's text up to its end or its next `${`. */
function readTemplate(scan: TokenScan, start: string): void {
  TEMPLATE_MARK.lastIndex = scan.end;
  let mark = TEMPLATE_MARK.exec(scan.text);
  while (mark?.[0].startsWith("\\")) mark = TEMPLATE_MARK.exec(scan.text);
  const end = mark ? TEMPLATE_MARK.lastIndex : scan.text.length;
  scan.literal(start + scan.text.slice(scan.end, end));
  if (mark?.[0] === "${") scan.code("${");
  scan.end = end;
}

function endsValue(token: string): boolean {
  return isWord(token) ? !BEFORE_VALUE.has(token) : isLiteral(token) || CLOSERS.has(token) || /^(\+\+|--)$/.test(token);
}

/** Drops the semicolons, commas and parentheses of JavaScript and TypeScript that change nothing. */
function dropPunctuation(code: CodeTokens): void {
  for (const [at, token] of code.tokens.entries()) {
    if (token === ";") semicolon(code, at);
    else if (token === "," && code.at(at + 1) === ">") code.drop(at);
    else if (isKeyword(code, at, RESTRICTED) && code.startsRow(at + 1) && beginsStatement(code.at(at + 1))) {
      code.endBefore(at + 1);
    }
  }
  for (const group of code.parentheses()) {
    if (isLoneParameter(code, group) || isElement(code, group) || isWhole(code, group))
      code.drop(group.open, group.close);
  }
}

function isKeyword(code: CodeTokens, at: number, among: ReadonlySet<string>): boolean {
  return among.has(code.at(at)) && code.at(at - 1) !== ".";
}

/** Whether a token cannot go on with an expression that stands before it. */
function beginsStatement(token: string): boolean {
  return isWord(token) ? !INFIX.has(token) : token.startsWith('" "') || /^[@#!~]$/.test(token);
}

function semicolon(code: CodeTokens, at: number): void {
  const inside = code.around[at];
  if ((inside && code.at(inside.open) === "(") || isEmptyBody(code, at)) return;
  const next = code.at(at + 1);
  const joins = isKeyword(code, at - 1, RESTRICTED) || isKeyword(code, at - 1, MODIFIERS) || !beginsStatement(next);
  code.drop(at);
  // It moves to the line that needs it, so that adding such a line leaves the one above as it was.
  if (joins && !["", "}", ";"].includes(next)) code.endBefore(at + 1);
}

/** As in `if (ready);`, but not at the end of `do {} while (ready);`. */
function isEmptyBody(code: CodeTokens, at: number): boolean {
  if (code.at(at - 1) !== ")") return code.at(at - 1) === "else";
  const head = (code.around[at - 1]?.open ?? 0) - 1;
  if (code.at(head) === "await") return code.at(head - 1) === "for";
  const endsLoop = code.at(head - 1) === "}" && code.at((code.around[head - 1]?.open ?? 0) - 1) === "do";
  return isKeyword(code, head, HEADS) && !(endsLoop && code.at(head) === "while");
}

function isLoneParameter(code: CodeTokens, { open, close }: BracketPair): boolean {
  return close === open + 2 && isWord(code.at(open + 1)) && code.at(close + 1) === "=>";
}

/** JSX, which formatters wrap when it spans lines. */
function isElement(code: CodeTokens, { open, close }: BracketPair): boolean {
  return code.at(open + 1) === "<" && code.at(close - 1) === ">" && !endsValue(code.at(open - 1));
}

/** Parentheses around all of a value that is returned, assigned or passed. */
function isWhole(code: CodeTokens, { open, close, comma }: BracketPair): boolean {
  const [before, after] = [code.at(open - 1), code.at(close + 1)];
  if (comma || !isKeyword(code, open - 1, BEFORE_WHOLE)) return false;
  if (before === "=>" && code.at(open + 1) === "{") return false;
  if (before === "?") return code.at(open - 2) !== "?" && after === ":";
  return after === "" || AFTER_WHOLE.has(after) || (code.startsRow(close + 1) && beginsStatement(after));
}
