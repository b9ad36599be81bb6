import type { Node } from "web-tree-sitter";
import type { Expr } from "../../facts.js";
import { field, lineOf } from "../common.js";
import { childrenOf, instance, member, nameOf, type RustFrame, textOf, unwrap } from "./frame.js";
import { readPath } from "./types.js";

function bindName(frame: RustFrame, node: Node, value: Expr | undefined): void {
  const name = nameOf(frame, node);
  // A capital marks a constant or a variant, which is matched and not bound.
  if (!/^[A-Z]/.test(name)) frame.facts.define(frame.scope, { name, line: lineOf(node), space: "value", value });
}

function bindTupleStruct(frame: RustFrame, node: Node, value: Expr | undefined): void {
  const path = field(node, "type");
  // The wildcard is not a named node.
  const parts = node.children.filter((child): child is Node => !!child && (child.isNamed || child.type === "_"));
  const elements = parts.slice(1).filter(({ type }) => !type.endsWith("_comment"));
  const fixed = elements.filter(({ type }) => type !== "remaining_field_pattern");
  const spread = fixed.length < elements.length;
  const owner = instance(readPath(frame, path, "value", { positional: fixed.length, spread }));
  const carries = /^(?:Some|Ok)$/.test(textOf(frame, path));
  for (const [index, element] of fixed.entries()) {
    const part = carries ? unwrap("try", value) : member(owner, String(index), "field");
    bindPattern(frame, element, spread ? undefined : part);
  }
}

function bindStruct(frame: RustFrame, node: Node): void {
  const parts = childrenOf(node);
  const fields = parts.filter(({ type }) => type === "field_pattern");
  const keywords = fields.map((part) => nameOf(frame, field(part, "name")));
  const spread = parts.some(({ type }) => type === "remaining_field_pattern");
  const owner = instance(readPath(frame, field(node, "type"), "type", { positional: 0, keywords, spread }));
  for (const [index, part] of fields.entries())
    bindPattern(frame, field(part, "pattern") ?? field(part, "name"), member(owner, keywords[index] ?? "", "field"));
}

/** Defines a pattern's names in the frame's scope. `value` is what it is matched against. */
export function bindPattern(frame: RustFrame, node: Node | undefined, value: Expr | undefined): void {
  switch (node?.type) {
    case undefined:
    case "range_pattern":
    case "const_block":
      break;
    case "identifier":
    case "shorthand_field_identifier":
      bindName(frame, node, value);
      break;
    case "scoped_identifier":
      readPath(frame, node, "value");
      break;
    case "tuple_struct_pattern":
      bindTupleStruct(frame, node, value);
      break;
    case "struct_pattern":
      bindStruct(frame, node);
      break;
    case "ref_pattern":
    case "mut_pattern":
    case "reference_pattern":
    case "captured_pattern":
    case "or_pattern":
      for (const child of childrenOf(node)) bindPattern(frame, child, value);
      break;
    default:
      for (const child of childrenOf(node)) bindPattern(frame, child, undefined);
  }
}
