import type { Node } from "web-tree-sitter";
import { field } from "../common.js";
import { childrenOf, fields, type GoBlock, type TypedName, unwrap, withoutParentheses } from "./block.js";
import { readCall } from "./calls.js";
import { readTypeDeclaration, readVariables } from "./declarations.js";
import { readExpression, readValues } from "./expressions.js";
import { casesOf } from "./keys.js";
import { valueOfType } from "./types.js";

export function readStatements(block: GoBlock, node: Node | undefined): void {
  for (const child of childrenOf(node)) readStatement(block, child);
}

export function readStatement(block: GoBlock, node: Node): unknown {
  switch (node.type) {
    case "expression_switch_statement":
      block.facts.distinct(casesOf(block, node));
      return readStatements(block.inner(), node);
    case "block":
    case "if_statement":
    case "for_statement":
    case "expression_case":
    case "communication_case":
    case "default_case":
      return readStatements(block.inner(), node);
    case "statement_list":
    case "labeled_statement":
    case "select_statement":
    case "for_clause":
    case "var_declaration":
    case "var_spec_list":
    case "const_declaration":
    case "type_declaration":
      return readStatements(block, node);
    case "var_spec":
    case "const_spec":
      return readVariables(block, node);
    case "type_spec":
    case "type_alias":
      return readTypeDeclaration(block, node);
    case "expression_statement":
    case "go_statement":
    case "defer_statement": {
      const inner = withoutParentheses(childrenOf(node)[0]);
      return inner?.type === "call_expression" ? readCall(block, inner, undefined) : readExpression(block, inner);
    }
    case "short_var_declaration":
    case "assignment_statement": {
      const count = childrenOf(field(node, "left")).length;
      return bind(block, node, readValues(block, childrenOf(field(node, "right")), count));
    }
    case "receive_statement":
      return bind(block, node, [{ value: readExpression(block, field(node, "right")) }]);
    case "range_clause": {
      const over = readExpression(block, field(node, "right"));
      return bind(block, node, [{ value: unwrap("channel", over) }, { value: unwrap("elements", over) }]);
    }
    case "send_statement": {
      const place = unwrap("channel", readExpression(block, field(node, "channel")));
      return block.assign(place, readExpression(block, field(node, "value")), node);
    }
    case "return_statement":
      return readReturn(block, node);
    case "type_switch_statement":
      return readTypeSwitch(block.inner(), node);
    default:
      return readExpression(block, node);
  }
}

/** The left side of `=` or `:=`. */
function bind(block: GoBlock, node: Node, values: TypedName[]): void {
  const left = field(node, "left");
  const places = childrenOf(left);
  const declares = left?.nextSibling?.type === ":=";
  const isNew = (place: Node) => block.text(place) !== "_" && !block.has(block.text(place));
  // `:=` only assigns to the names that the block already has, but it must have one that is new.
  const repeated = declares && !places.some(isNew) && places.find((place) => block.text(place) !== "_");
  for (const [index, place] of places.entries()) {
    if (declares && (isNew(place) || place === repeated)) block.declare(place, values[index]);
    else block.assign(readExpression(block, place), values[index]?.value, place);
  }
}

function readReturn(block: GoBlock, node: Node): void {
  const nodes = childrenOf(childrenOf(node)[0]);
  for (const [index, { value }] of readValues(block, nodes, block.results.length).entries())
    block.assign(block.results[index], value, nodes[index] ?? node);
}

function readTypeSwitch(block: GoBlock, node: Node): void {
  const initializer = field(node, "initializer");
  if (initializer) readStatement(block, initializer);
  const subject = readExpression(block, field(node, "value"));
  const [alias] = childrenOf(field(node, "alias"));
  for (const clause of childrenOf(node).filter(({ type }) => type.endsWith("_case"))) {
    const types = fields(clause, "type").map((type) => valueOfType(block, type));
    const inner = block.inner();
    if (alias) inner.declare(alias, { value: types.length === 1 ? types[0] : subject });
    for (const body of childrenOf(clause)) if (body.type === "statement_list") readStatements(inner, body);
  }
}
