import type { Node } from "web-tree-sitter";
import type { Expr } from "../../facts.js";
import { field, lineOf, spansLines } from "../common.js";
import { attributed } from "./attributes.js";
import { callMethod, callPath, noteFields, readField, selfValue } from "./calls.js";
import { childrenOf, inner, instance, nameOf, type RustFrame, unwrap } from "./frame.js";
import { separateImports } from "./imports.js";
import { readItemMacro, readMacro } from "./macros.js";
import type { Segment } from "./paths.js";
import { bindPattern } from "./patterns.js";
import { readPath, readType, segmentsOf } from "./types.js";

const firstChild = (node: Node) => childrenOf(node)[0];

function memberNameOf(frame: RustFrame, access: Node) {
  const name = field(access, "field") ?? access;
  return { name: nameOf(frame, name), line: lineOf(name) };
}

function readCall(frame: RustFrame, node: Node): Expr | undefined {
  const entries = attributed(frame, field(node, "arguments"));
  const values = entries.map(([argument]) => readExpression(frame, argument));
  const call = entries.some(([, { condition }]) => condition) ? undefined : { positional: entries.length };
  let callee = field(node, "function");
  if (callee?.type === "generic_function") {
    readType(frame, field(callee, "type_arguments"));
    callee = field(callee, "function");
  }
  if (callee?.type === "field_expression")
    return callMethod(frame, readExpression(frame, field(callee, "value")), memberNameOf(frame, callee), call);
  if (callee?.type === "identifier" || callee?.type === "scoped_identifier")
    return callPath(frame, segmentsOf(frame, callee), call, values[0]);
  readExpression(frame, callee);
  return undefined;
}

function readStructLiteral(frame: RustFrame, node: Node): Expr | undefined {
  const keywords: string[] = [];
  const fields: Segment[] = [];
  let spread = false;
  for (const part of childrenOf(field(node, "body"))) {
    const last = childrenOf(part).at(-1);
    readExpression(frame, last);
    if (part.type === "base_field_initializer") spread = true;
    else {
      const name = nameOf(frame, field(part, "field") ?? last);
      keywords.push(name);
      if (frame.facts.text[part.startIndex] !== "#") fields.push({ name, line: lineOf(part) });
    }
  }
  if (spansLines(node)) noteFields(frame, fields);
  return instance(readPath(frame, field(node, "name"), "type", { positional: 0, keywords, spread }));
}

/** Each binding has a scope of its own, since it hides an earlier one only from there on. */
function bound(frame: RustFrame, pattern: Node | undefined, value: Expr | undefined): RustFrame {
  const next = inner(frame);
  bindPattern(next, pattern, value);
  return next;
}

function readLet(frame: RustFrame, node: Node, conditional: boolean): RustFrame {
  const initial = readExpression(frame, field(node, "value"));
  const type = field(node, "type");
  const value = type ? instance(readType(frame, type)) : initial;
  readExpression(frame, field(node, "alternative"));
  return bound(frame, field(node, "pattern"), conditional ? undefined : value);
}

/** Gives the frame in which the condition holds. */
function readCondition(frame: RustFrame, node: Node | undefined): RustFrame {
  if (node?.type === "let_chain") return childrenOf(node).reduce(readCondition, frame);
  if (node?.type === "let_condition") return readLet(frame, node, false);
  readExpression(frame, node);
  return frame;
}

function readMatch(frame: RustFrame, node: Node): void {
  const value = readExpression(frame, field(node, "value"));
  for (const arm of childrenOf(field(node, "body"))) {
    const pattern = field(arm, "pattern");
    const guard = field(pattern, "condition");
    const matched = childrenOf(pattern).find(({ id }) => id !== guard?.id);
    readExpression(readCondition(bound(frame, matched, value), guard), field(arm, "value"));
  }
}

function readClosure(outer: RustFrame, node: Node): void {
  const frame = inner(outer);
  for (const parameter of childrenOf(field(node, "parameters"))) {
    if (parameter.type !== "parameter") bindPattern(frame, parameter, undefined);
    else bindPattern(frame, field(parameter, "pattern"), instance(readType(outer, field(parameter, "type"))));
  }
  readType(outer, field(node, "return_type"));
  readExpression(frame, field(node, "body"));
}

function readBlock(outer: RustFrame, node: Node): void {
  // Items are visible in the whole block.
  const items = { ...inner(outer), local: true };
  let frame: RustFrame = items;
  for (const [child, attributes] of attributed(outer, node)) {
    const statement = child.type === "expression_statement" ? firstChild(child) : child;
    if (statement?.type === "let_declaration") frame = readLet(frame, statement, attributes.condition !== "");
    else if (statement?.type === "macro_invocation") {
      readItemMacro(items, statement);
      readMacro(frame, statement);
    } else if (statement && !items.readItem(items, statement, attributes)) readExpression(frame, statement);
  }
  separateImports(outer.facts.scope(items.scope));
}

/** Reads an expression whose value is not followed. */
function readOther(frame: RustFrame, node: Node, type: string): void {
  if (type === "block") readBlock(frame, node);
  else if (type === "macro_invocation") readMacro(frame, node);
  else if (type === "match_expression") readMatch(frame, node);
  else if (type === "closure_expression") readClosure(frame, node);
  else if (type === "if_expression" || type === "while_expression") {
    readExpression(readCondition(frame, field(node, "condition")), field(node, "consequence") ?? field(node, "body"));
    readExpression(frame, field(node, "alternative"));
  } else if (type === "for_expression") {
    const element = unwrap("list", readExpression(frame, field(node, "value")));
    readExpression(bound(frame, field(node, "pattern"), element), field(node, "body"));
  } else if (type.endsWith("_type") || type.endsWith("type_identifier") || type === "type_arguments")
    readType(frame, node);
  else if (!type.endsWith("_literal") && type !== "label" && type !== "attribute_item")
    for (const child of childrenOf(node)) readExpression(frame, child);
}

/** Notes the uses in an expression, and gives its value where that can be followed. */
export function readExpression(frame: RustFrame, node: Node | undefined): Expr | undefined {
  if (!node) return undefined;
  const { type } = node;
  switch (type) {
    case "self":
      return selfValue(frame);
    case "identifier":
    case "scoped_identifier":
      return readPath(frame, node, "value");
    case "call_expression":
      return readCall(frame, node);
    case "field_expression":
      return readField(frame, readExpression(frame, field(node, "value")), memberNameOf(frame, node));
    case "struct_expression":
      return readStructLiteral(frame, node);
    case "reference_expression":
      return readExpression(frame, field(node, "value"));
    case "parenthesized_expression":
      return readExpression(frame, firstChild(node));
    case "try_expression":
      return unwrap("try", readExpression(frame, firstChild(node)));
    case "await_expression":
      return unwrap("future", readExpression(frame, firstChild(node)));
    default:
      readOther(frame, node, type);
      return undefined;
  }
}
