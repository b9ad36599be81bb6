import type { Node } from "web-tree-sitter";
import type { Expr, Space } from "../../facts.js";
import type { FactsBuilder } from "../../facts-builder.js";

export interface RustAttributes {
  /** The text of its `cfg`s; empty when it is always compiled. */
  condition: string;
  /** An attribute macro may rewrite it. */
  rewritten: boolean;
  /** A derive may give it members. */
  derived: boolean;
  /** What `#[path]` says; null when that depends on the configuration. */
  path?: string | null;
}

/** Where in a file a node is read. */
export interface RustFrame {
  facts: FactsBuilder;
  /** Where names are looked up, and defined. */
  scope: number;
  /** The parent of every module's scope, which holds the names of crates. */
  crates: number;
  /** The inline modules around, outermost first. */
  modules: { folder: string; scope: number }[];
  /** What `Self` stands for. */
  self?: Expr;
  /** The type parameters in scope, and what each stands for. */
  generics?: ReadonlyMap<string, Expr | undefined>;
  /** Inside a body, where labels need not be distinct. */
  local?: boolean;
  /** Items hold expressions and blocks hold items, so one direction goes through here. */
  readItem(frame: RustFrame, node: Node, attributes: RustAttributes): boolean;
}

export const textOf = ({ facts }: RustFrame, node: Node | undefined) =>
  node ? facts.text.slice(node.startIndex, node.endIndex) : "";
export const nameOf = (frame: RustFrame, node: Node | undefined) => textOf(frame, node).replace(/^r#/, "");
export const compact = (frame: RustFrame, node: Node | undefined) => textOf(frame, node).replace(/\s+/g, "");

/** Without comments. */
export function childrenOf(node: Node | undefined): Node[] {
  return (node?.namedChildren ?? []).filter((child): child is Node => !!child && !child.type.endsWith("_comment"));
}

export function inner(frame: RustFrame, label = ""): RustFrame {
  return { ...frame, scope: frame.facts.addScope(frame.scope, label) };
}

type Maybe = Expr | undefined;
/** `try` is an `Option` or a `Result`. */
type Tag = "try" | "list" | "future";

export const moduleOf = (spec: string): Expr => ({ is: "module", spec });
export const instance = (of: Maybe): Maybe => of && { is: "instance", of };
export const result = (of: Maybe): Maybe => of && { is: "result", of };
export const wrap = (tag: Tag, of: Maybe): Maybe => of && { is: "wrap", tag, of };
export const unwrap = (tag: Tag, of: Maybe): Maybe => of && { is: "unwrap", tag, of };
export const member = (of: Maybe, name: string, space?: Space): Maybe => of && { is: "member", of, name, space };
