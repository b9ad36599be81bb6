import type { Node } from "web-tree-sitter";
import type { Definition, Expr } from "../../facts.js";
import type { FactsBuilder } from "../../facts-builder.js";
import { lineOf } from "../common.js";
import { isPredeclared } from "./builtins.js";

/** A value, where it can be followed. */
export type MaybeExpr = Expr | undefined;

const present = (node: Node | null): node is Node => !!node && node.isNamed && !node.isExtra;
export const fields = (node: Node, name: string) => node.childrenForFieldName(name).filter(present);
export const childrenOf = (node: Node | undefined) => node?.namedChildren.filter(present) ?? [];

export const member = (of: MaybeExpr, name: string): MaybeExpr => of && { is: "member", of, name };
export const instance = (of: MaybeExpr): MaybeExpr => of && { is: "instance", of };
export const wrap = (tag: "elements" | "channel", of: MaybeExpr): MaybeExpr => of && { is: "wrap", tag, of };
export const unwrap = (tag: "elements" | "channel", of: MaybeExpr): MaybeExpr => of && { is: "unwrap", tag, of };

/** The slot of every declaration: Go has one space of names in a block, and no overloads. */
export const ONCE = ["name"];

/** What a name of some type offers: a value, or a signature if the type is a function's. */
export type TypedName = Pick<Definition, "value" | "signature" | "returns">;

export function withoutParentheses(node: Node | undefined): Node | undefined {
  return node?.type === "parenthesized_expression" ? withoutParentheses(childrenOf(node)[0]) : node;
}

/** Go's syntax is recursive, so its readers reach each other through the block. */
export interface GoReaders {
  expression(block: GoBlock, node: Node | undefined): MaybeExpr;
  statements(block: GoBlock, node: Node | undefined): void;
  function(block: GoBlock, node: Node): TypedName;
}

interface Source {
  readers: GoReaders;
  facts: FactsBuilder;
  /** For each name, the newest scope from which it was read. */
  reads: Map<string, number>;
}

/** One of Go's blocks. A local name starts at its declaration, so a block may need several scopes in a row. */
export class GoBlock {
  readonly facts: FactsBuilder;
  readonly #declared = new Map<string, number>();

  constructor(
    private readonly source: Source,
    public scope: number,
    /** Values of the result types of the enclosing function. */
    public results: MaybeExpr[] = [],
    /** Set at the top level, where declarations go to the package and their order means nothing. */
    readonly packageScope?: number,
  ) {
    this.facts = source.facts;
  }

  inner(label = ""): GoBlock {
    return new GoBlock(this.source, this.facts.addScope(this.scope, label), this.results);
  }

  expression(node: Node | undefined): MaybeExpr {
    return this.source.readers.expression(this, node);
  }

  statements(node: Node | undefined): void {
    this.source.readers.statements(this, node);
  }

  function(node: Node): TypedName {
    return this.source.readers.function(this, node);
  }

  text(node: Node | undefined): string {
    return node ? this.facts.text.slice(node.startIndex, node.endIndex) : "";
  }

  has(name: string): boolean {
    return this.#declared.has(name);
  }

  read(node: Node): MaybeExpr {
    const name = this.text(node);
    if (name === "_") return undefined;
    const target = this.refer(name);
    // Such a name can never go missing.
    if (!isPredeclared(name)) this.facts.use(target, lineOf(node));
    return target;
  }

  /** Like `read`, for a name whose use the caller records. */
  refer(name: string): Expr {
    this.source.reads.set(name, Math.max(this.scope, this.source.reads.get(name) ?? 0));
    return { is: "name", name, scope: this.scope };
  }

  declare(node: Node, details: Partial<Definition> = {}): Definition {
    const definition = { name: this.text(node), line: lineOf(node), slots: ONCE, ...details };
    const { name } = definition;
    if (name === "_") return definition;
    if (this.packageScope !== undefined) return this.facts.define(this.packageScope, definition);
    if (!this.has(name)) {
      if ((this.source.reads.get(name) ?? -1) >= this.scope) this.scope = this.facts.addScope(this.scope, "");
      this.#declared.set(name, this.scope);
    }
    return this.facts.define(this.#declared.get(name) ?? this.scope, definition);
  }

  /** Records that a value is put where one of the type of `place` is wanted. */
  assign(place: MaybeExpr, value: MaybeExpr, node: Node): void {
    if (!place || !value || place.is === "wrap" || value.is === "wrap") return;
    this.facts.use(place, lineOf(node), { implementer: value });
  }
}
