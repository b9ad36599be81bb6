import { type Node, type ParseError, parseTree } from "jsonc-parser";
import { firstAtLeast } from "../text/match.js";
import { type ConfigNode, canonical, checkDepth } from "./tree.js";

/** Reads JSON, with comments and trailing commas. */
export function parseJson(text: string): ConfigNode[] {
  const errors: ParseError[] = [];
  const root = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  if (errors.length > 0) throw new SyntaxError("not JSON");
  const breaks = Array.from(text.matchAll(/\n/g), ({ index }) => index);

  const convert = (node: Node, offset: number, depth: number): ConfigNode => {
    checkDepth(depth);
    const line = firstAtLeast(breaks, offset) + 1;
    const children = node.children ?? [];
    if (node.type === "array")
      return { kind: "list", line, items: children.map((item) => convert(item, item.offset, depth + 1)) };
    if (node.type !== "object") return { kind: "scalar", line, value: scalarOf(node, text) };
    const entries = children.map((property): [string, ConfigNode] => {
      const [key, value] = property.children as [Node, Node];
      return [key.value, convert(value, key.offset, depth + 1)];
    });
    return { kind: "map", line, entries };
  };
  return root ? [convert(root, root.offset, 0)] : [];
}

function scalarOf({ type, value, offset, length }: Node, text: string): string {
  // A double would make two long ids the same.
  return type === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER
    ? text.slice(offset, offset + length)
    : canonical(value);
}
