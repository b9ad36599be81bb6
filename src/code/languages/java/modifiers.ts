import type { Node } from "web-tree-sitter";
import { field } from "../common.js";
import { childrenOf, type JavaFrame, METHOD, memberOf, textOf, used } from "./syntax.js";
import { namedType } from "./types.js";

/** Keywords, and annotations by their simple name with an `@`, each with its text. */
export type Modifiers = Map<string, string>;

export function readModifiers(declaration: Node, frame: JavaFrame): Modifiers {
  const modifiers: Modifiers = new Map();
  const list = declaration.firstChild;
  for (const child of list?.type === "modifiers" ? list.children : []) {
    if (!child) continue;
    const text = textOf(child, frame);
    const name = /^@\s*(?:\w+\.)*(\w+)/.exec(text)?.[1];
    modifiers.set(name ? `@${name}` : text, text);
    if (name) annotation(child, frame);
  }
  return modifiers;
}

export function annotation(node: Node, frame: JavaFrame): undefined {
  const name = field(node, "name");
  const type = name && namedType(name, frame);
  for (const argument of childrenOf(field(node, "arguments"))) {
    const key = field(argument, "key");
    if (key) used(memberOf(type, textOf(key, frame), METHOD), key, frame);
    frame.visit(key ? field(argument, "value") : argument, frame);
  }
}
