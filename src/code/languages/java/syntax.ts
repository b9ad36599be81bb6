import type { Node } from "web-tree-sitter";
import type { Expr, Space } from "../../facts.js";
import type { FactsBuilder } from "../../facts-builder.js";
import { lineOf } from "../common.js";

export const CONSTRUCTOR = "<init>";
export const [TYPE, METHOD, VALUE] = ["type", "method", "value"] as const;

/** Where the reader stands. A declaration may move `scope` on, for the rest of its block. */
export interface JavaFrame {
  facts: FactsBuilder;
  /** Emits the uses in a node, and gives its value. */
  visit(node: Node | undefined, frame: JavaFrame): Expr | undefined;
  /** The offset at which each bare name was last read. */
  reads: Map<string, number>;
  scope: number;
  /** The offset at which the block begins. */
  start: number;
  self?: Expr;
  superclass?: Expr;
  /** What the nearest `switch` is over. */
  selector?: Expr;
}

export const textOf = (node: Node, { facts }: JavaFrame) => facts.text.slice(node.startIndex, node.endIndex);

export function childrenOf(node: Node | undefined): Node[] {
  return (node?.namedChildren ?? []).filter((child): child is Node => !!child && !child.isExtra);
}

export function fields(node: Node, name: string): Node[] {
  return node.childrenForFieldName(name).filter((child): child is Node => !!child);
}

export function visitChildren(node: Node | undefined, frame: JavaFrame): undefined {
  for (const child of node?.namedChildren ?? []) frame.visit(child ?? undefined, frame);
}

export function nested(frame: JavaFrame, node: Node, label = ""): JavaFrame {
  return { ...frame, scope: frame.facts.addScope(frame.scope, label), start: node.startIndex };
}

export const inherited = (of: Expr | undefined): Expr | undefined => of && { is: "super", of };

export function memberOf(of: Expr | undefined, name: string, space?: Space): Expr | undefined {
  return of && { is: "member", of, name, space };
}

export function used(target: Expr | undefined, node: Node, { facts }: JavaFrame): Expr | undefined {
  if (target) facts.use(target, lineOf(node));
  return target;
}
