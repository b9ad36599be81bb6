import { createHash } from "node:crypto";
import { groupBy } from "../../base/collections.js";
import type { ConfigNode } from "./tree.js";

/** An item of a list, or a document of a file, with an identity that outlives its position. */
export interface ListItem {
  id: string;
  node: ConfigNode;
}

const NAMING_KEYS = ["id", "name", "key"];

/** Likeness is measured for every pair of unmatched items, so only up to this many pairs. */
const MAX_PAIRS = 10_000;

function field(node: ConfigNode | undefined, key: string): ConfigNode | undefined {
  return node?.kind === "map" ? node.entries.findLast(([name]) => name === key)?.[1] : undefined;
}

function textOf(node: ConfigNode | undefined): string | undefined {
  return node?.kind === "scalar" ? node.value.replace(/^"|"$/g, "") : undefined;
}

/** What an item calls itself: a scalar's value, an object's id or name, or a manifest's kind and name. */
export function nameOf(node: ConfigNode): string | undefined {
  if (node.kind === "scalar") return node.value;
  const [kind, name] = [textOf(field(node, "kind")), textOf(field(field(node, "metadata"), "name"))];
  if (kind && name) return `${kind}/${name}`;
  const key = NAMING_KEYS.find((each) => textOf(field(node, each)) !== undefined);
  return key && `${key}=${textOf(field(node, key))}`;
}

/** Every value below a node, with the keys that lead to it. */
function factsOf(node: ConfigNode, prefix = ""): string[] {
  if (node.kind === "scalar") return [`${prefix}=${node.value}`];
  if (node.kind === "list") return node.items.flatMap((item) => factsOf(item, `${prefix}[]`));
  return node.entries.flatMap(([key, value]) => factsOf(value, `${prefix}.${key}`));
}

function signatureOf(node: ConfigNode): string {
  return nameOf(node) ?? createHash("sha256").update(factsOf(node).sort().join("\n")).digest("base64").slice(0, 16);
}

/**
 * Gives each node the id of the item that it was in the previous version: the one with its name or content, or else
 * the most similar of those that `mayChange` allows. A new item's id comes from its name or content.
 */
export function identify(
  nodes: ConfigNode[],
  previous: ListItem[],
  mayChange: (node: ConfigNode) => boolean,
): ListItem[] {
  const waiting = groupBy(previous.toReversed(), ({ node }) => signatureOf(node));
  const signatures = nodes.map(signatureOf);
  const origins = signatures.map((signature) => waiting.get(signature)?.pop());
  const unmatched = [...nodes.entries()].filter(([index, node]) => !origins[index] && mayChange(node));
  const left = [...waiting.values()].flat().filter(({ node }) => mayChange(node));
  for (const [index, item] of pairByLikeness(unmatched, left)) origins[index] = item;

  const used = new Set(previous.map(({ id }) => id));
  const counts = new Map<string, number>();
  const freshId = (signature: string) => {
    let count = counts.get(signature) ?? 0;
    while (used.has(`${signature}#${count}`)) count += 1;
    counts.set(signature, count + 1);
    return `${signature}#${count}`;
  };
  return nodes.map((node, index) => ({ node, id: origins[index]?.id ?? freshId(signatures[index] as string) }));
}

function pairByLikeness(nodes: [number, ConfigNode][], items: ListItem[]): Map<number, ListItem> {
  const pairs = new Map<number, ListItem>();
  if (nodes.length * items.length > MAX_PAIRS) {
    for (const [position, [index]] of nodes.entries()) if (items[position]) pairs.set(index, items[position]);
    return pairs;
  }
  const known = items.map((item) => ({ item, facts: new Set(factsOf(item.node)) }));
  const scored = nodes.flatMap(([index, node]) => {
    const own = factsOf(node);
    return known.map(({ item, facts }) => ({ index, item, shared: own.filter((fact) => facts.has(fact)).length }));
  });
  const taken = new Set<ListItem>();
  for (const { index, item, shared } of scored.sort((a, b) => b.shared - a.shared)) {
    if (pairs.has(index) || taken.has(item) || (shared === 0 && scored.length > 1)) continue;
    pairs.set(index, item);
    taken.add(item);
  }
  return pairs;
}
