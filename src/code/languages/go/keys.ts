import type { Node } from "web-tree-sitter";
import type { KeyedEntry } from "../../facts.js";
import { field, integerOf, lineOf } from "../common.js";
import { childrenOf, type GoBlock } from "./block.js";

/** A repeated literal stops the build. A name does so only if it is a constant, and otherwise one entry is lost. */
function entryOf(block: GoBlock, node: Node | undefined, kind: "key" | "case"): KeyedEntry[] {
  const text = block.text(node);
  const isLiteral = /^(?:int|rune|\w+_string)_literal$/.test(node?.type ?? "");
  if (!node || !(isLiteral || /^[\w.]+$/.test(text))) return [];
  const key = integerOf(text) ?? text.replace(/^`([^"\\]*)`$/, '"$1"');
  return [{ kind, key, line: lineOf(node), refused: isLiteral }];
}

/** The keys of a composite literal. Unless it is written as a map, a plain name is a struct's field. */
export function keysOf(block: GoBlock, body: Node, elements: Node[]): KeyedEntry[] {
  const isMap = body.previousNamedSibling?.type === "map_type";
  return elements.flatMap((element): KeyedEntry[] => {
    const [key] = childrenOf(field(element, "key"));
    return key?.type === "identifier" && !isMap
      ? [{ kind: "field", key: block.text(key), line: lineOf(key), refused: true }]
      : entryOf(block, key, "key");
  });
}

export function casesOf(block: GoBlock, statement: Node): KeyedEntry[] {
  return childrenOf(statement)
    .flatMap((clause) => (clause.type === "expression_case" ? childrenOf(field(clause, "value")) : []))
    .flatMap((value) => entryOf(block, value, "case"));
}
