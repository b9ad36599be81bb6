import type { Node } from "web-tree-sitter";
import type { Expr } from "../../facts.js";
import { untracedMember } from "../../facts-builder.js";
import { field, lineOf } from "../common.js";
import { childrenOf, type GoBlock, instance, type MaybeExpr, member, unwrap, withoutParentheses } from "./block.js";
import { isPredeclared } from "./builtins.js";
import { readType } from "./types.js";

/** `results` is how many values the place of the call takes, where that is fixed. */
export function readCall(block: GoBlock, node: Node, results: number | undefined): MaybeExpr {
  const callee = field(node, "function");
  const nodes = childrenOf(field(node, "arguments"));
  readType(block, field(node, "type_arguments"));
  const { target, line } = calleeOf(block, callee);
  const only = nodes.length === 1 ? withoutParentheses(nodes[0]) : undefined;
  const forwarded = only?.type === "call_expression";
  const values = forwarded ? [readCall(block, only, undefined)] : nodes.map((each) => argument(block, each, nodes));
  const positional = nodes.length - (nodes.at(-1)?.type === "variadic_argument" ? 1 : 0);
  if (line === undefined) return target && { is: "result", of: target };
  if (!target) {
    const call = { positional, results, spread: forwarded };
    return void block.facts.use(untracedMember(block.text(field(callee, "field"))), line, { call });
  }
  if (target.is === "name" && isPredeclared(target.name)) {
    // A package may have a `min` or a `copy` of its own.
    if (/^(?:min|max|clear|close|copy|delete|print)$/.test(target.name) && !forwarded)
      block.facts.use(target, line, { call: { positional, results } });
    return builtin(block, target.name, values, nodes);
  }
  // An inner call that cannot be followed may give several values. Then only this reading holds on the call's own side.
  if (forwarded) block.facts.use(target, line, { call: { positional, results, spread: true } });
  const forwards = forwarded && values[0]?.is === "result" ? values[0].of : undefined;
  block.facts.use(target, line, { call: { positional, results, forwards } });
  assignArguments(block, target, values, nodes);
  return { is: "result", of: target };
}

export function assignArguments(block: GoBlock, of: Expr, values: MaybeExpr[], nodes: Node[]): void {
  for (const [index, node] of nodes.entries()) block.assign({ is: "parameter", of, index }, values[index], node);
}

/** It has a `line` when it is a name or a member, whose use is still to be recorded. */
function calleeOf(block: GoBlock, node: Node | undefined): { target: MaybeExpr; line?: number } {
  if (node?.type === "identifier") return { target: block.refer(block.text(node)), line: lineOf(node) };
  if (node?.type !== "selector_expression") return { target: block.expression(node) };
  const name = field(node, "field") ?? node;
  return { target: member(block.expression(field(node, "operand")), block.text(name)), line: lineOf(name) };
}

/** A callback is labelled by the call's first string, such as the title of a subtest. */
function argument(block: GoBlock, node: Node, [first]: Node[]): MaybeExpr {
  if (node.type !== "func_literal" || first?.type !== "interpreted_string_literal") return block.expression(node);
  return void block.inner(block.text(first)).function(node);
}

function builtin(block: GoBlock, name: string, [first, ...rest]: MaybeExpr[], nodes: Node[]): MaybeExpr {
  if (name === "new" || name === "make")
    return first?.is === "name" && isPredeclared(first.name) ? undefined : instance(first);
  if (name !== "append") return undefined;
  for (const [index, node] of nodes.slice(1).entries()) block.assign(unwrap("elements", first), rest[index], node);
  return first;
}
