import { fnv1a } from "../../base/canonical.js";
import type { Facts } from "../facts.js";
import { words } from "../languages/common.js";
import { isComment, isLiteral, isWord } from "../text/code.js";
import { indentOf, linesOf } from "../text/line-edits.js";
import { tokenize } from "../text/tokens.js";

/** A function that a change adds, as far as it tells what the function does. */
export interface NewFunction {
  path: string;
  name: string;
  isMember: boolean;
  line: number;
  heading: string;
  /** The hashes of its runs of tokens, sorted. Its own name and its variables' are left out. */
  runs: number[];
  /** The names and short strings that it takes from elsewhere. */
  vocabulary: string[];
}

/** Shorter functions are alike by chance. */
const LEAST_TOKENS = 36;
const MOST_LINES = 300;
const RUN = 4;
const LEAST_LIKENESS = 0.7;
const MODIFIERS = words("export default pub public private protected internal static final const let var function");

export function functionNamesOf({ scopes }: Facts): string[] {
  return scopes.flatMap(({ definitions }) => definitions.flatMap(({ name, signature }) => (signature ? name : [])));
}

export function functionsOf(path: string, text: string, facts: Facts, isNew: (name: string) => boolean): NewFunction[] {
  const lines = linesOf(text);
  const definitions = facts.scopes.flatMap((scope) => scope.definitions);
  const found = facts.scopes.flatMap((scope, index) =>
    scope.definitions
      .filter(({ name, signature }) => signature && isNew(name))
      .map(({ name, line, signature }) => {
        const body = bodyAt(lines, line - 1);
        const inner = definitions.filter((each) => each.line > line && each.line < line + body.length);
        const locals = [name, ...[...(signature?.parameters ?? []), ...inner].map((each) => each.name)];
        const isMember = index !== facts.exports && scope.type !== undefined;
        return {
          path,
          name,
          isMember,
          line,
          heading: body[0] ?? "",
          end: line + body.length,
          ...gistOf(path, body, locals),
        };
      }),
  );
  // A function within a new one is part of it.
  const isOutermost = ({ line }: { line: number }) => !found.some((outer) => outer.line < line && line < outer.end);
  return found.filter((each) => each.runs.length + RUN > LEAST_TOKENS && isOutermost(each));
}

/** The lines down to where the indentation returns. */
function bodyAt(lines: string[], first: number): string[] {
  const indent = indentOf(lines[first] ?? "");
  let end = first + 1;
  for (let at = end; at < Math.min(lines.length, first + MOST_LINES); at++) {
    const line = lines[at] as string;
    if (line.trim() === "") continue;
    const isOuter = indentOf(line) <= indent;
    const isHeading = /^\s*(@|#\[)/.test(lines[at - 1] ?? "") || /^\s*([{)]|where\b)/.test(line);
    if (isOuter && !isHeading) return lines.slice(first, /^\s*(}|end\b)/.test(line) ? at + 1 : end);
    end = at + 1;
  }
  return lines.slice(first, end);
}

function gistOf(path: string, body: string[], names: string[]): Pick<NewFunction, "runs" | "vocabulary"> {
  const all = tokenize(path, body.join("\n")).tokens;
  const isProse = (token: string) => isLiteral(token) && /\S\s+\S/.test(token.slice(2));
  const tokens = all.filter(
    (token, at) =>
      !isComment(token) &&
      token.trim() !== "" &&
      token !== ";" &&
      !MODIFIERS.has(token) &&
      !(isProse(token) && isLiteral(all[at - 1] ?? "")),
  );
  const isFree = (at: number) => tokens[at - 1] !== "." && tokens[at - 1] !== "->";
  const isBound = (at: number) =>
    tokens[at + 1] === "=" ||
    tokens[at + 1] === "=>" ||
    `${tokens[at + 1]}${tokens[at + 2]}` === ":=" ||
    tokens[at - 1] === "for";
  const locals = new Set([...names, ...tokens.filter((token, at) => isWord(token) && isFree(at) && isBound(at))]);
  const plain = tokens.map((token, at) => (locals.has(token) && isFree(at) ? "·" : isProse(token) ? "“" : token));
  const runs = plain.slice(RUN - 1).map((_, at) => fnv1a(plain.slice(at, at + RUN).join("\x7f")));
  return {
    runs: [...new Set(runs)].sort((a, b) => a - b),
    vocabulary: [...new Set(plain.filter((token) => isWord(token) || isLiteral(token)))],
  };
}

/** Whether two functions do nearly the same. Two that follow one pattern, each with names of its own, do not. */
export function areTwins(a: NewFunction, b: NewFunction): boolean {
  // Members of one name are what an interface asks for.
  if (a.name === b.name && (a.path === b.path || a.isMember || b.isMember)) return false;
  const runs = new Set(a.runs);
  const shared = b.runs.filter((run) => runs.has(run)).length;
  const ownWords = (one: NewFunction, other: NewFunction) =>
    one.vocabulary.some((word) => !other.vocabulary.includes(word));
  return shared / (a.runs.length + b.runs.length - shared) >= LEAST_LIKENESS && !(ownWords(a, b) && ownWords(b, a));
}
