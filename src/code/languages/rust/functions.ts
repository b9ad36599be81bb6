import type { Node } from "web-tree-sitter";
import type { Definition, Signature } from "../../facts.js";
import { field, lineOf } from "../common.js";
import { attributed } from "./attributes.js";
import { readExpression } from "./expressions.js";
import {
  childrenOf,
  compact,
  inner,
  instance,
  nameOf,
  type RustAttributes,
  type RustFrame,
  textOf,
  wrap,
} from "./frame.js";
import { bindPattern } from "./patterns.js";
import { allOf, readBounds, readType, withGenerics } from "./types.js";

function readParameters(frame: RustFrame, list: Node | undefined): Signature {
  const signature: Signature = { parameters: [] };
  for (const [parameter, { condition, rewritten }] of attributed(frame, list)) {
    const [pattern, type] = [field(parameter, "pattern"), field(parameter, "type")];
    if (condition || rewritten) signature.unsure = true;
    if (parameter.type === "self_parameter" || pattern?.type === "self") signature.receiver = true;
    else if (parameter.type === "variadic_parameter") signature.morePositional = true;
    else {
      bindPattern(frame, pattern, instance(readType(frame, type)));
      signature.parameters.push({ name: nameOf(frame, pattern) || "_", type: compact(frame, type ?? parameter) });
    }
  }
  return signature;
}

function readFunction(outer: RustFrame, node: Node, { rewritten }: RustAttributes): Definition {
  const nameNode = field(node, "name") ?? node;
  const name = nameOf(outer, nameNode);
  const frame = withGenerics(outer, node, name);
  const signature = readParameters(frame, field(node, "parameters"));
  if (rewritten) signature.unsure = true;
  const value = instance(readType(frame, field(node, "return_type")));
  const modifiers = childrenOf(node).find(({ type }) => type === "function_modifiers");
  const returns = textOf(frame, modifiers).includes("async") ? wrap("future", value) : value;
  readExpression(frame, field(node, "body"));
  return { name, line: lineOf(nameNode), space: "value", signature, returns: rewritten ? undefined : returns };
}

function readConstant(frame: RustFrame, node: Node): Definition {
  const name = nameOf(frame, field(node, "name"));
  readExpression(inner(frame, name), field(node, "value"));
  return { name, line: lineOf(node), space: "value", value: instance(readType(frame, field(node, "type"))) };
}

function readAlias(frame: RustFrame, node: Node): Definition {
  const name = nameOf(frame, field(node, "name"));
  const generic = withGenerics(frame, node, name);
  const bounds = field(node, "bounds");
  const value = bounds ? allOf(generic, readBounds(generic, bounds)) : readType(generic, field(node, "type"));
  return { name, line: lineOf(node), space: "type", value };
}

/** Reads an item that may also be a member of a trait or an impl. Undefined for any other node. */
export function readAssociable(frame: RustFrame, node: Node, attributes: RustAttributes): Definition | undefined {
  switch (node.type) {
    case "function_item":
    case "function_signature_item":
      return readFunction(frame, node, attributes);
    case "const_item":
    case "static_item":
      return readConstant(frame, node);
    case "type_item":
    case "associated_type":
      return readAlias(frame, node);
    default:
      return undefined;
  }
}
