import type { Node } from "web-tree-sitter";
import type { Expr } from "../../facts.js";
import { field, lineOf, spansLines } from "../common.js";
import { childrenOf, type GoBlock, instance, type MaybeExpr, member, unwrap } from "./block.js";
import { CONSTRUCTOR } from "./builtins.js";
import { assignArguments } from "./calls.js";
import { keysOf } from "./keys.js";
import { LITERAL, valueOfType } from "./types.js";

export function readLiteral(block: GoBlock, node: Node): MaybeExpr {
  const value = valueOfType(block, field(node, "type"));
  readElements(block, field(node, "body"), value);
  return value;
}

/** `owner` is the value being built. Unless it is written as a container, it is taken for a struct. */
function readElements(block: GoBlock, body: Node | undefined, owner: MaybeExpr): void {
  const elements = childrenOf(body);
  const element = owner?.is === "wrap" ? owner.of : undefined;
  if (body && elements[0]?.type === "keyed_element" && spansLines(body))
    block.facts.distinct(keysOf(block, body, elements));
  if (element || !owner || elements[0]?.type === "keyed_element") {
    for (const each of elements) readElement(block, each, owner, element);
    return;
  }
  if (!body || elements.length === 0) return;
  const values = elements.map((each) => readValue(block, each, unwrap("elements", instance(owner))));
  const target: Expr = { is: "member", of: owner, name: CONSTRUCTOR, space: LITERAL };
  block.facts.use(target, lineOf(body), { call: { positional: elements.length } });
  assignArguments(block, target, values, elements);
}

function readElement(block: GoBlock, node: Node, owner: MaybeExpr, element: MaybeExpr): void {
  const keyed = node.type === "keyed_element";
  const [key] = keyed ? childrenOf(field(node, "key")) : [];
  let place = element;
  if (key?.type === "identifier" && !element) {
    place = member(owner, block.text(key));
    block.facts.use(place, lineOf(key));
  } else if (key) readValue(block, field(node, "key"), undefined);
  block.assign(place, readValue(block, keyed ? field(node, "value") : node, place), node);
}

/** A nested literal may leave its type out, and then has that of its place. */
function readValue(block: GoBlock, wrapper: Node | undefined, place: MaybeExpr): MaybeExpr {
  const [node] = childrenOf(wrapper);
  return node?.type === "literal_value" ? void readElements(block, node, place) : block.expression(node);
}
