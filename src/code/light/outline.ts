import type { Node } from "web-tree-sitter";
import { partitionPoint } from "../../tasks/claims/sorted.js";
import { type Captures, pathOf } from "./captures.js";
import { joinNames, type NameKind } from "./facts.js";

/** A stretch of a file that one definition or namespace covers. */
export interface Extent {
  kind: NameKind | "namespace";
  node: Node;
  name?: Node;
  parameters?: Node;
  from: number;
  to: number;
  parent?: Extent;
  /** The container of what is written inside it. */
  path: string;
}

const KINDS: NameKind[] = ["type", "function", "method", "constructor", "value", "macro"];

export const isCallable = ({ kind }: Extent): boolean => ["function", "method", "constructor"].includes(kind);

/** A file's definitions and namespaces, and how they nest. */
export class Outline {
  readonly extents: Extent[];

  constructor(captures: Captures, end: number) {
    const found = new Map<string, Extent>();
    const openEnded = captures.all("namespace.rest").map(({ startIndex }) => startIndex);
    for (const match of captures.matches) {
      const defined = KINDS.find((kind) => match[`define.${kind}`]);
      const node = defined ? match[`define.${defined}`] : (match.namespace ?? match["namespace.rest"]);
      if (!node) continue;
      const { name, parameters } = match;
      const from = node.startIndex;
      const to = match["namespace.rest"] ? Math.min(end, ...openEnded.filter((at) => at > from)) : node.endIndex;
      const key = `${node.id} ${name?.id} ${defined}`;
      if (parameters || !found.has(key))
        found.set(key, { kind: defined ?? "namespace", node, name, parameters, from, to, path: "" });
    }
    const rank = ({ kind }: Extent) => ["namespace", "type"].indexOf(kind);
    this.extents = [...found.values()].sort((x, y) => x.from - y.from || y.to - x.to || rank(y) - rank(x));
    let open: Extent | undefined;
    for (const extent of this.extents) {
      const isBeside = (other: Extent) => other.node.id === extent.node.id && extent.kind !== "constructor";
      while (open && (open.to < extent.to || isBeside(open))) open = open.parent;
      extent.parent = open;
      extent.path = joinNames(open?.path, rank(extent) >= 0 ? pathOf(extent.name) : "");
      open = extent;
    }
  }

  /** The extents that hold a node, the innermost first. */
  around({ startIndex, endIndex }: Node): Extent[] {
    const { extents } = this;
    const around: Extent[] = [];
    const after = partitionPoint(extents.length, (index) => (extents[index] as Extent).from <= startIndex);
    for (let extent = extents[after - 1]; extent; extent = extent.parent)
      if (extent.to >= endIndex) around.push(extent);
    return around;
  }
}
