import type { Node } from "web-tree-sitter";
import type { Call, Expr } from "../../facts.js";
import { field, lineOf, spansLines, words } from "../common.js";
import { callMethod, callPath, noteFields, readField, selfValue } from "./calls.js";
import { childrenOf, instance, nameOf, type RustFrame, textOf, unwrap } from "./frame.js";
import { implementedIn, typeNamesIn } from "./outline.js";
import { follow, type Segment } from "./paths.js";
import { plainName } from "./types.js";

const OF_EXPRESSIONS = words(`
  assert assert_eq assert_ne debug_assert debug_assert_eq debug_assert_ne vec format format_args print println eprint
  eprintln write writeln panic unreachable todo unimplemented dbg bail ensure anyhow format_err trace debug info warn
  error join try_join smallvec assert_ok assert_err assert_some assert_none assert_debug_snapshot assert_json_snapshot
  assert_yaml_snapshot assert_snapshot pin ready try`);
/** A pattern follows the first argument. */
const OF_PATTERNS = words("matches assert_matches");
/** These define only the names that they spell out. */
const DECLARING = words("thread_local lazy_static compile_error");

const DECLARED = /\b(?:fn|struct|enum|trait|type|mod|const|static|let)\s+(?:(?:mut|ref|fn)\s+)?(\w+)/g;
/** After one of these, a name may be newly bound or be no expression. */
const BINDS = /^(?:\||let|for|match|fn|=>|<|#)$/;
const BEFORE_NO_START = /^(?:\.|::|'|\$|as)$/;
const NAME_TOKENS = words("identifier self super crate default");

interface Token {
  node: Node;
  /** A group is its opening bracket. */
  text: string;
  isName: boolean;
}

function tokensOf(frame: RustFrame, group: Node | undefined): Token[] {
  return (group?.children ?? []).slice(1, -1).flatMap((node) => {
    if (!node || node.type.endsWith("_comment")) return [];
    const text = node.type === "token_tree" ? frame.facts.text.charAt(node.startIndex) : nameOf(frame, node);
    return { node, text, isName: NAME_TOKENS.has(node.type) };
  });
}

const segmentOf = ({ text, node }: Token): Segment => ({ name: text, line: lineOf(node) });

/** Closures and generics have commas of their own, so with either the arguments are not counted. */
function readArguments(frame: RustFrame, group: Node): Call | undefined {
  const tokens = tokensOf(frame, group);
  readTokens(frame, tokens);
  if (tokens.some(({ text }) => /^[|<#]/.test(text))) return undefined;
  const commas = tokens.filter(({ text }) => text === ",").length;
  return { positional: tokens.length === 0 || tokens.at(-1)?.text === "," ? commas : commas + 1 };
}

/** The tokens between commas. A closure's or a generic's own commas leave parts that are not fields. */
function partsOf(tokens: Token[]): Token[][] {
  const parts: Token[][] = [[]];
  for (const token of tokens) {
    if (token.text === ",") parts.push([]);
    else parts.at(-1)?.push(token);
  }
  return parts.filter(({ length }) => length > 0);
}

/** Reads `Path { .. }`. Undefined where the braces may be a block, or hold fields that cannot be told apart. */
function readLiteral(frame: RustFrame, segments: Segment[], group: Node): Expr | undefined {
  const parts = partsOf(tokensOf(frame, group));
  const spread = parts.at(-1)?.[0]?.text === "..";
  const fields = (spread ? parts.slice(0, -1) : parts) as [Token, ...Token[]][];
  const isField = ([name, mark]: Token[]) => name?.isName && (!mark || mark.text === ":");
  const isOpen = (part: Token[]) => {
    const count = (mark: string) =>
      part.reduce((sum, { text }) => sum + (/^[-=]>$/.test(text) ? 0 : text.split(mark).length - 1), 0);
    return count("|") % 2 === 1 || count("<") > count(">");
  };
  if (!fields.every(isField) || fields.some(isOpen)) return void follow(frame, segments, "type");
  for (const part of parts) readTokens(frame, part.slice(part[1]?.text === ":" ? 2 : 0));
  const names = fields.map(([name]) => segmentOf(name));
  if (spansLines(group)) noteFields(frame, names);
  return instance(follow(frame, segments, "type", { positional: 0, keywords: names.map(({ name }) => name), spread }));
}

/** Reads the fields, methods, `?` and `.await` from `start`, and gives where they end. */
function readSuffixes(frame: RustFrame, tokens: Token[], start: number, first: Expr | undefined): number {
  let [at, value] = [start, first];
  for (;;) {
    const [mark, name, next] = tokens.slice(at, at + 3);
    if (mark?.text === "?") [at, value] = [at + 1, unwrap("try", value)];
    else if (mark?.text !== ".") return at;
    else if (name?.text === "await") [at, value] = [at + 2, unwrap("future", value)];
    else if (!name?.isName || next?.text === "::" || next?.text === "=") return at;
    else if (next?.text !== "(") [at, value] = [at + 2, readField(frame, value, segmentOf(name))];
    else [at, value] = [at + 3, callMethod(frame, value, segmentOf(name), readArguments(frame, next.node))];
  }
}

/** Whether the next braces are the block of an `if` or a `while`, or the body of an item. */
function isInCondition(tokens: Token[], at: number): boolean {
  for (let before = at - 1; before >= 0; before--) {
    const { text } = tokens[before] as Token;
    if (text === "," || text === "{") return false;
    if (/^(?:if|while|->|struct|enum|impl)$/.test(text)) return true;
  }
  return false;
}

/** Reads the path at `start` with what follows it, and gives where that ends. */
function readChain(frame: RustFrame, tokens: Token[], start: number): number {
  const segments = [segmentOf(tokens[start] as Token)];
  let at = start + 1;
  for (; tokens[at]?.text === "::" && tokens[at + 1]?.isName; at += 2)
    segments.push(segmentOf(tokens[at + 1] as Token));
  const next = tokens[at];
  if (next?.text === "!") {
    readMacroArguments(frame, segments.at(-1)?.name ?? "", tokens[at + 1]?.node);
    return at + 2;
  }
  // A name in capitals before braces is a constant that ends a condition.
  if (next?.text === "{" && /^[A-Z](?:$|\w*[a-z])/.test(segments.at(-1)?.name ?? "") && !isInCondition(tokens, start))
    return readSuffixes(frame, tokens, at + 1, readLiteral(frame, segments, next.node));
  if (next && /^(?:=|::?|\{)$/.test(next.text)) return at;
  if (next?.text === "(")
    return readSuffixes(frame, tokens, at + 1, callPath(frame, segments, readArguments(frame, next.node)));
  const isSelf = segments.length === 1 && segments[0]?.name === "self";
  return readSuffixes(frame, tokens, at, isSelf ? selfValue(frame) : follow(frame, segments, "value"));
}

/** After a closure or a binding, local names cannot be followed. A later argument that starts with a type still can. */
function readUnbound(frame: RustFrame, tokens: Token[]): void {
  if (tokens.some(({ text }) => text === "=>" || text === "#")) return;
  for (const part of partsOf(tokens).slice(1)) {
    const isBinding = part.some(({ text }) => /^[|>]/.test(text));
    if (!isBinding && /^[A-Z]/.test(part[0]?.text ?? "") && part.at(-1)?.text === "{") readTokens(frame, part);
  }
}

function readTokens(frame: RustFrame, tokens: Token[]): void {
  for (let at = 0; at < tokens.length; ) {
    const { text, node, isName } = tokens[at] as Token;
    if (BINDS.test(text)) {
      readUnbound(frame, tokens.slice(at));
      return;
    }
    if (text === "(" || text === "[") readTokens(frame, tokensOf(frame, node));
    at = isName && !BEFORE_NO_START.test(tokens[at - 1]?.text ?? "") ? readChain(frame, tokens, at) : at + 1;
  }
}

function readMacroArguments(frame: RustFrame, name: string, group: Node | undefined): void {
  if (OF_EXPRESSIONS.has(name)) readTokens(frame, tokensOf(frame, group));
  if (!OF_PATTERNS.has(name)) return;
  const tokens = tokensOf(frame, group);
  readTokens(
    frame,
    tokens.slice(
      0,
      Math.max(
        0,
        tokens.findIndex(({ text }) => text === ","),
      ),
    ),
  );
}

export function readMacro(frame: RustFrame, node: Node): void {
  const name = plainName(frame, field(node, "macro"));
  readMacroArguments(frame, name, childrenOf(node).at(-1));
}

function openTypes(frame: RustFrame, names: string[]): void {
  for (const name of new Set(names)) {
    const type = { name: `macro ${name}`, bases: [] };
    const scope = frame.facts.addScope(undefined, type.name, { open: true, type });
    frame.facts.extend({ name, of: { is: "name", name, scope: frame.scope, space: "type" }, scope });
  }
}

/** A macro where an item may stand. Outside a body it may define anything, and add to any type that it is given. */
export function readItemMacro(frame: RustFrame, node: Node): void {
  const macro = plainName(frame, field(node, "macro"));
  const isExpression = OF_EXPRESSIONS.has(macro) || OF_PATTERNS.has(macro);
  if (frame.local && isExpression) return;
  const text = textOf(frame, node);
  for (const [, name = ""] of text.matchAll(DECLARED)) frame.facts.define(frame.scope, { name, line: lineOf(node) });
  if (frame.local || DECLARING.has(macro)) return;
  frame.facts.scope(frame.scope).open = true;
  openTypes(frame, typeNamesIn(text));
}

export function readMacroDefinition(frame: RustFrame, node: Node): void {
  openTypes(frame, typeNamesIn(implementedIn(textOf(frame, node)).join(" ")));
}
