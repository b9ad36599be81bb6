import type { Node } from "web-tree-sitter";
import type { Expr } from "../../facts.js";
import { lineOf } from "../common.js";
import { childrenOf, type JavaFrame, memberOf, TYPE, textOf, used } from "./syntax.js";
import { isCapitalised, qualifiedType } from "./types.js";

function dottedName(node: Node, frame: JavaFrame): string[] {
  const name = childrenOf(node).find(({ type }) => type.endsWith("identifier"));
  return name ? textOf(name, frame).replace(/\s+/g, "").split(".") : [];
}

export function packageDeclaration(node: Node, frame: JavaFrame): undefined {
  frame.facts.notes.package = dottedName(node, frame).join(".");
}

export function importDeclaration(node: Node, frame: JavaFrame): undefined {
  const parts = dottedName(node, frame);
  const name = parts.at(-1);
  if (!name) return;
  const isStatic = node.child(1)?.type === "static";
  const typeAt = (path: string[]) => qualifiedType(path, node, frame, true);
  if (childrenOf(node).some(({ type }) => type === "asterisk")) {
    const spec = parts[0] === "java" ? parts.join(".") : `${parts.join(".")}.*`;
    const source: Expr | undefined = isStatic || parts.some(isCapitalised) ? typeAt(parts) : { is: "module", spec };
    const file = frame.facts.scope(0);
    if (source) file.wildcards = [...(file.wildcards ?? []), source];
    return;
  }
  const value = isStatic ? used(memberOf(typeAt(parts.slice(0, -1)), name), node, frame) : typeAt(parts);
  frame.facts.define(frame.scope, { name, line: lineOf(node), space: isStatic ? undefined : TYPE, value });
}
