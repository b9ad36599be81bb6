import type { Node } from "web-tree-sitter";
import { field, lineOf } from "../common.js";
import {
  childrenOf,
  type GoBlock,
  type MaybeExpr,
  member,
  type TypedName,
  unwrap,
  withoutParentheses,
} from "./block.js";
import { isPredeclared } from "./builtins.js";
import { readCall } from "./calls.js";
import { readLiteral } from "./literals.js";
import { readType, valueOfType } from "./types.js";

/** Records the uses in an expression that stands for one value, and gives the way to that value. */
export function readExpression(block: GoBlock, node: Node | undefined): MaybeExpr {
  if (!node) return undefined;
  const { type } = node;
  switch (type) {
    case "identifier": {
      const value = block.read(node);
      return value?.is === "name" && isPredeclared(value.name) ? undefined : value;
    }
    case "selector_expression": {
      const name = field(node, "field");
      const target = member(readExpression(block, field(node, "operand")), block.text(name));
      block.facts.use(target, lineOf(name ?? node));
      return target;
    }
    case "call_expression":
      return readCall(block, node, 1);
    case "composite_literal":
      return readLiteral(block, node);
    case "func_literal":
      return void block.inner("func").function(node);
    case "unary_expression": {
      const operand = readExpression(block, field(node, "operand"));
      const operator = block.facts.text[node.startIndex];
      return operator === "<" ? unwrap("channel", operand) : operator === "&" || operator === "*" ? operand : undefined;
    }
    case "index_expression":
      return unwrap("elements", readAll(block, node)[0]);
    case "slice_expression":
    case "parenthesized_expression":
    case "literal_element":
      return readAll(block, node)[0];
    case "type_assertion_expression":
      readExpression(block, field(node, "operand"));
      return valueOfType(block, field(node, "type"));
    case "type_conversion_expression": {
      const operand = field(node, "operand");
      // `f[T](x)` parses this way too, so the operand may be a call with several results.
      if (operand?.type === "call_expression") readCall(block, operand, undefined);
      else readExpression(block, operand);
      return valueOfType(block, field(node, "type"));
    }
    default:
      if (type.endsWith("_literal")) return undefined;
      if (/^type_|_type$/.test(type) && type !== "type_instantiation_expression") return readType(block, node);
      return void readAll(block, node);
  }
}

function readAll(block: GoBlock, node: Node): MaybeExpr[] {
  return childrenOf(node).map((child) => readExpression(block, child));
}

/** What the right side of an assignment or a `return` gives to each of `count` places. */
export function readValues(block: GoBlock, nodes: Node[], count: number): TypedName[] {
  const only = nodes.length === 1 ? withoutParentheses(nodes[0]) : undefined;
  if (only?.type === "call_expression" && count > 1) {
    const tuple = readCall(block, only, count);
    return Array.from({ length: count }, (_, index) => ({ value: member(tuple, `#${index}`) }));
  }
  return nodes.map((node) =>
    node.type === "func_literal" ? block.inner("func").function(node) : { value: readExpression(block, node) },
  );
}
