import type { Call, Definition, Expr, Space } from "../../facts.js";
import { type FactsBuilder, spell } from "../../facts-builder.js";
import { instanceOf } from "../common.js";
import type { ScriptNode } from "./syntax.js";

/** What an expression gives, or what a value of a type is. */
export type Meaning = Pick<Definition, "value" | "signature" | "returns" | "declared">;

/** What the code around a node says about it. */
export interface NodeContext {
  /** Labels the scope that the node opens. */
  name?: string;
  /** The value is kept under that name, so other code can reach it. */
  bound?: boolean;
  /** The type that it is declared to have. */
  expected?: Expr;
  /** It is being called. */
  call?: Call;
  /** `this` in a function that is not an arrow. */
  self?: Expr;
}

/** Where the walk stands. */
export interface WalkPosition {
  file: FileWalk;
  scope: number;
  /** Where `var` defines. */
  hoist: number;
  self?: Expr;
  /** The class that the enclosing one extends. */
  base?: Expr;
  /** What this function has checked for, and so may do without. */
  guarded: Set<string>;
  returns?: { expected?: Expr; values: (Expr | undefined)[] };
  /** Where `infer` defines: the nearest conditional type. */
  inferring?: number;
  /** Inside `declare`, where nothing has a body. */
  ambient?: boolean;
}

export type NodeHandler = (node: ScriptNode, at: WalkPosition, hint: NodeContext) => Meaning | undefined;
export type NodeHandlers = Record<string, NodeHandler>;

export const LIST = "list";
export const PROMISE = "promise";

/** Every object has these, so removing one's own never leaves it missing. */
export const UNIVERSAL = new Set([...Object.getOwnPropertyNames(Object.prototype), "prototype"]);

/** A base that may have any member. */
export const ANYTHING: Expr = { is: "name", name: "Record", scope: 0, space: "type" };

const MAX_CHAIN = 24;
const NO_HINT: NodeContext = {};

/** The state of reading one file. */
export class FileWalk {
  /** A compiler checks this file's calls and members. */
  readonly typed: boolean;
  readonly exports: number;
  /** Run when every declaration is known, since declarations are hoisted. */
  readonly deferred: (() => void)[] = [];
  /** Variables that were declared with no value, and signatures that have no body. */
  readonly blanks = new Set<Definition>();
  readonly overloads = new Set<Definition>();
  /** The scopes of object literals. */
  readonly literals = new Set<number>();
  /** The module systems that the file was seen to use. */
  readonly systems = new Set<"es" | "require" | "exports">();
  readonly #excused = new Set<number>();

  constructor(
    readonly facts: FactsBuilder,
    extension: string,
    private readonly handlers: Map<string, NodeHandler>,
  ) {
    this.typed = extension.includes("ts");
    this.exports = facts.addScope(undefined, "");
    facts.exports = this.exports;
    if (!facts.text.includes("@ts-")) return;
    facts.text.split("\n").forEach((line, index) => {
      if (/@ts-(?:ignore|expect-error)/.test(line)) this.#excused.add(index + 2);
    });
  }

  text({ start, end }: ScriptNode): string {
    return this.facts.text.slice(start, end);
  }

  /** A name, a key or a string's content. Undefined for one that is computed. */
  nameOf(node: ScriptNode | undefined): string | undefined {
    if (node?.type === "string") return this.text(node).slice(1, -1);
    return node && (node.children.length === 0 || node.type === "nested_identifier") ? this.text(node) : undefined;
  }

  handlerOf({ type }: ScriptNode): NodeHandler | undefined {
    return this.handlers.get(type);
  }

  /** The line after `@ts-expect-error` or `@ts-ignore` is allowed to be wrong. */
  isExcused(line: number): boolean {
    return this.#excused.has(line);
  }
}

export function visit(node: ScriptNode | undefined, at: WalkPosition, hint = NO_HINT): Meaning | undefined {
  if (!node) return undefined;
  const handler = at.file.handlerOf(node);
  return handler ? handler(node, at, hint) : visitChildren(node, at);
}

export function visitChildren(node: ScriptNode, at: WalkPosition): undefined {
  for (const child of node.children) visit(child, at);
}

export function valueAt(node: ScriptNode | undefined, at: WalkPosition, hint?: NodeContext): Expr | undefined {
  return visit(node, at, hint)?.value;
}

export function use(
  at: WalkPosition,
  target: Expr | undefined,
  line: number,
  details?: { call?: Call; implementer?: Expr },
) {
  if (!target || at.file.isExcused(line) || (at.guarded.size > 0 && at.guarded.has(spell(target)))) return;
  at.file.facts.use(target, line, details);
}

export function define(at: WalkPosition, definition: Definition, scope = at.scope): Definition {
  return at.file.facts.define(scope, definition);
}

export function inNewScope(at: WalkPosition, name = ""): WalkPosition {
  return { ...at, scope: at.file.facts.addScope(at.scope, name) };
}

/** The scope of a type's members, which no bare name reaches. */
export function addType(at: WalkPosition, name: string, bases: Expr[] = []): number {
  return at.file.facts.addScope(undefined, name, { type: { name, bases } }, at.scope);
}

export const named = (name: string, scope: number, space?: Space): Expr => ({ is: "name", name, scope, space });
export const wrap = (tag: string, of: Expr | undefined): Expr | undefined => of && { is: "wrap", tag, of };
export const unwrap = (tag: string, of: Expr | undefined): Expr | undefined => of && { is: "unwrap", tag, of };

/** A long chain is cut short, since each of its steps repeats all that came before. */
export function memberOf(of: Expr | undefined, name: string | undefined, space?: Space): Expr | undefined {
  if (!of || name === undefined) return undefined;
  if (name === "prototype") return instanceOf(of);
  let steps = 0;
  for (let step = of; "of" in step; step = step.of) steps++;
  return steps > MAX_CHAIN || UNIVERSAL.has(name) ? undefined : { is: "member", of, name, space };
}

/** A declared type holds even when nothing is known of it, as with `any`. */
export function declaredBy(annotation: ScriptNode | undefined, at: WalkPosition): Meaning | undefined {
  return annotation && at.file.typed ? { ...visit(annotation, at), declared: true } : undefined;
}
