import type { Node, TreeCursor } from "web-tree-sitter";

/** A named node, copied out of wasm once so that it can be read many times at no cost. */
export interface ScriptNode {
  type: string;
  /** Its role in the parent. */
  field?: string;
  start: number;
  end: number;
  line: number;
  parent?: ScriptNode;
  /** Without comments. */
  children: ScriptNode[];
  /** Its keywords and operators. */
  tokens?: string[];
  /** The comment just before it. */
  comment?: string;
}

const PUNCTUATION = new Set(["(", ")", "{", "}", "[", "]", ",", ";", ".", ":", "<", ">", "</", "/>", "=>"]);
const OPAQUE = new Set(["string", "regex", "comment", "predefined_type", "jsx_closing_element"]);

export function copyTree(root: Node, text: string): ScriptNode {
  const top: ScriptNode = { type: "program", start: 0, end: text.length, line: 1, children: [] };
  const { language } = root.tree;
  const named: boolean[] = [];
  const lineAt = lineCounter(text);

  const copyChildren = (cursor: TreeCursor, parent: ScriptNode): void => {
    if (!cursor.gotoFirstChild()) return;
    let comment: string | undefined;
    do {
      const id = cursor.nodeTypeId;
      const type = language.types[id] ?? "ERROR";
      named[id] ??= type === "ERROR" || language.nodeTypeIsNamed(id);
      if (type === "comment") comment = text.slice(cursor.startIndex, cursor.endIndex);
      else if (named[id]) {
        const start = cursor.startIndex;
        const field = language.fields[cursor.currentFieldId] ?? undefined;
        const node = { type, field, start, end: cursor.endIndex, line: lineAt(start), parent, children: [], comment };
        parent.children.push(node);
        comment = undefined;
        if (!OPAQUE.has(type) && !/^(?:property_|type_)?identifier$/.test(type)) copyChildren(cursor, node);
      } else if (!PUNCTUATION.has(type)) parent.tokens = [...(parent.tokens ?? []).slice(-8), type];
    } while (cursor.gotoNextSibling());
    cursor.gotoParent();
  };

  const cursor = root.walk();
  try {
    copyChildren(cursor, top);
  } finally {
    cursor.delete();
  }
  return top;
}

/** For offsets that never go back. */
function lineCounter(text: string): (offset: number) => number {
  let line = 1;
  let next = text.indexOf("\n");
  return (offset) => {
    for (; next !== -1 && next < offset; line++) next = text.indexOf("\n", next + 1);
    return line;
  };
}

export function field(node: ScriptNode | undefined, name: string): ScriptNode | undefined {
  return node?.children.find((child) => child.field === name);
}

export function childOfType(node: ScriptNode | undefined, type: string): ScriptNode | undefined {
  return node?.children.find((child) => child.type === type);
}

export function hasToken(node: ScriptNode | undefined, ...tokens: string[]): boolean {
  return node?.tokens?.some((token) => tokens.includes(token)) ?? false;
}

export function isFunction(node: ScriptNode | undefined): boolean {
  return node?.type === "arrow_function" || node?.type === "function_expression" || node?.type === "generator_function";
}

export function isNothing(node: ScriptNode | undefined): boolean {
  return node === undefined || node.type === "null" || node.type === "undefined";
}

/** Whether the code around an expression asks if it is there at all. */
export function isTested(node: ScriptNode): boolean {
  const { parent } = node;
  if (!parent) return false;
  if (node.field === "condition") return true;
  switch (parent.type) {
    case "parenthesized_expression":
      return isTested(parent);
    case "unary_expression":
      return hasToken(parent, "!", "typeof", "delete");
    case "binary_expression":
      if (hasToken(parent, "&&", "||", "??")) return node.field === "left" || isTested(parent);
      return hasToken(parent, "==", "===", "!=", "!==") && parent.children.some(isNothing);
    case "augmented_assignment_expression":
      return node.field === "left" && hasToken(parent, "||=", "??=");
    default:
      return parent.children[0] === node && (hasToken(parent, "?.") || parent.children[1]?.type === "optional_chain");
  }
}
