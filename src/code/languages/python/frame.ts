import type { Definition, Expr, Parameter } from "../../facts.js";
import type { Source } from "./source.js";
import type { Syntax } from "./syntax.js";

/** A class of the file that is being read. */
export interface ClassInfo {
  name: string;
  line: number;
  scope: number;
  /** As `Source.qualified` spells them. */
  bases: string[];
  /** It says that it is not to be instantiated. */
  abstract: boolean;
  /** The names that its body has bound so far. Only these are visible there by bare name. */
  bound: Set<string>;
  /** The `self` parameters of its methods. */
  receivers: Definition[];
  /** The attributes that `__init__` copies from parameters of no declared type, with the name of the parameter. */
  copied: Map<Definition, string>;
  /** The fields that it and its bases give a synthesised constructor. Undefined when they are not all known. */
  fields?: Parameter[];
}

export interface FunctionInfo {
  name: string;
  /** For a method. */
  owner?: ClassInfo;
  /** The name of `self` or `cls`. */
  receiver?: string;
  untyped: Set<string>;
  /** What each `return` gives, unless that is None. */
  results: (Expr | undefined)[];
  yields?: boolean;
}

/** What a function tests before it relies on it. */
export interface Guards {
  /** Values, as spelt, whose type it asks for. */
  narrowed: Set<string>;
  /** Members whose presence it asks for. */
  probed: Set<string>;
}

/** Where in a file a node stands. */
export interface Frame {
  source: Source;
  scope: number;
  /** Set directly in a class's body. */
  inClass?: ClassInfo;
  inFunction?: FunctionInfo;
  /** The nearest method, which nested functions see too. */
  method?: FunctionInfo;
  /** For a comprehension, the frame in which `:=` binds. */
  host?: Frame;
  /** The names declared `global` or `nonlocal`. */
  outer: Map<string, "global" | "nonlocal">;
  guards: Guards;
  /** In a branch or a loop of its scope. */
  conditional?: boolean;
  /** The exceptions that the code here expects. */
  caught: readonly string[];
}

export const noGuards = (): Guards => ({ narrowed: new Set(), probed: new Set() });

/** The scope that code nested in a frame can see, which is never a class's. */
export function visibleScope({ source, scope, inClass }: Frame): number {
  return inClass ? (source.facts.scope(scope).parent ?? 0) : scope;
}

export function nestedFrame(frame: Frame, label: string): Frame {
  const { source, method, guards, caught } = frame;
  const scope = source.facts.addScope(visibleScope(frame), label, {}, frame.scope);
  source.scopes.push(scope);
  return { source, scope, method, guards, caught, outer: new Map() };
}

export function nameIn(frame: Frame, name: string): Expr {
  if (frame.outer.get(name) === "global") return { is: "name", name, scope: 0 };
  return { is: "name", name, scope: frame.inClass?.bound.has(name) ? frame.scope : visibleScope(frame) };
}

export function bind(frame: Frame, node: Syntax, details: Partial<Definition> = {}): Definition {
  const { source, inClass } = frame;
  const definition = { name: source.text(node), line: source.line(node), ...details };
  const outer = frame.outer.get(definition.name);
  if (outer === "nonlocal") {
    source.rebindLater(frame.scope, definition);
    return definition;
  }
  inClass?.bound.add(definition.name);
  return source.facts.define(outer ? 0 : frame.scope, definition);
}

/** Whether a second definition here would replace the first for good. In a function, each may serve in its turn. */
export function isPermanent({ scope, inClass, conditional }: Frame): boolean {
  return !conditional && (scope === 0 || inClass !== undefined);
}

/** The class whose `self` or `cls` a node is. */
export function receiverClass({ method, source }: Frame, node: Syntax | undefined): ClassInfo | undefined {
  return node?.type === "identifier" && source.text(node) === method?.receiver ? method.owner : undefined;
}

export const resultOf = (of: Expr | undefined): Expr | undefined => of && { is: "result", of };
export const memberOf = (of: Expr | undefined, name: string): Expr | undefined => of && { is: "member", of, name };

type Tag = "list" | "dict" | "promise";
export const wrap = (tag: Tag, of: Expr | undefined): Expr | undefined => of && { is: "wrap", tag, of };
export const unwrap = (tag: Tag, of: Expr | undefined): Expr | undefined => of && { is: "unwrap", tag, of };
