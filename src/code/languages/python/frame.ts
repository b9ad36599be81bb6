import type { Call, Definition, Expr, Parameter, Scope } from "../../facts.js";
import { type FactsBuilder, spell } from "../../facts-builder.js";
import { canonical, isUniversal } from "./builtins.js";
import { type PythonNode, part } from "./syntax.js";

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
export interface PythonFrame {
  source: PythonFile;
  scope: number;
  /** Set directly in a class's body. */
  inClass?: ClassInfo;
  inFunction?: FunctionInfo;
  /** The nearest method, which nested functions see too. */
  method?: FunctionInfo;
  /** For a comprehension, the frame in which `:=` binds. */
  host?: PythonFrame;
  /** The names declared `global` or `nonlocal`. */
  outer: Map<string, "global" | "nonlocal">;
  guards: Guards;
  /** In a branch or a loop of its scope. */
  conditional?: boolean;
  /** The exceptions that the code here expects. */
  caught: readonly string[];
}

/** The grammar is recursive and imports may not be, so its parts get back to the two dispatchers through this. */
export interface PythonWalk {
  expression(frame: PythonFrame, node: PythonNode | undefined, call?: Call): Expr | undefined;
  statement(frame: PythonFrame, node: PythonNode | undefined): void;
}

export const readOperand: PythonWalk["expression"] = (frame, node, call) =>
  frame.source.walk.expression(frame, node, call);
export const readBody: PythonWalk["statement"] = (frame, node) => frame.source.walk.statement(frame, node);

/** A call of a bare name, which may construct a class of this file. */
export interface Construction {
  positional: (Expr | undefined)[];
  keywords: Map<string, Expr | undefined>;
}

/** One file's text, and what can be settled only when all of it has been read. */
export class PythonFile {
  /** What each imported name stands for, as a dotted path. */
  readonly imports = new Map<string, string>();
  readonly scopes = [0];
  readonly classes: ClassInfo[] = [];
  readonly constructions = new Map<string, Construction[]>();
  /** Definitions that say nothing of a value, such as `x = None`, and give way to any other. */
  readonly placeholders = new Set<Definition>();
  /** Attributes, as spelt, that the file sets from outside their class. */
  readonly patched = new Set<string>();
  /** The first assignment of each constant, by scope and name. */
  readonly constants = new Map<string, { definition: Definition; text: string }>();
  readonly #uses: { target: Expr; line: number; call?: Call; guards: Guards }[] = [];
  readonly #rebound: { scope: number; definition: Definition }[] = [];
  readonly #lineStarts = [0];

  constructor(
    readonly facts: FactsBuilder,
    readonly walk: PythonWalk,
  ) {
    const { text } = facts;
    for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) this.#lineStarts.push(at + 1);
  }

  text(node: PythonNode | undefined): string {
    return node ? this.facts.text.slice(node.start, node.end) : "";
  }

  line({ start }: PythonNode): number {
    let [low, high] = [0, this.#lineStarts.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((this.#lineStarts[middle] as number) <= start) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  /** The content of a plain string literal. */
  literal(node: PythonNode | undefined): string | undefined {
    const [content, more] = node?.type === "string" ? node.children : [];
    return content?.type === "string_content" && !more ? this.text(content) : undefined;
  }

  /** A dotted name with its import undone, as `typing.cast` for `t.cast`. Empty for any other node. */
  qualified(node: PythonNode | undefined): string {
    if (node?.type === "identifier") return this.imports.get(this.text(node)) ?? this.text(node);
    const owner = node?.type === "attribute" ? this.qualified(node.children[0]) : "";
    return owner && canonical(`${owner}.${this.text(node?.children[1])}`);
  }

  keyword(args: PythonNode[], name: string): PythonNode | undefined {
    const found = args.find((each) => each.type === "keyword_argument" && this.text(each.children[0]) === name);
    return part(found, "value");
  }

  /** The class that a bare name stands for, when the file has only one of that name. */
  classNamed(name: string): ClassInfo | undefined {
    const [first, second] = this.classes.filter((info) => info.name === name);
    return second ? undefined : first;
  }

  use({ caught, guards }: PythonFrame, target: Expr | undefined, node: PythonNode, call?: Call): void {
    if (!target || caught.includes(target.is === "name" ? "NameError" : "AttributeError")) return;
    if (target.is === "member" && isUniversal(target.name)) return;
    this.#uses.push({ target, line: this.line(node), call: caught.includes("TypeError") ? undefined : call, guards });
  }

  /** The variable that a `nonlocal` assignment changes may be defined further down. */
  rebindLater(scope: number, definition: Definition): void {
    this.#rebound.push({ scope, definition });
  }

  finish(): void {
    for (const { scope, definition } of this.#rebound) this.#rebind(scope, definition);
    for (const scope of this.scopes) this.#dropPlaceholders(this.facts.scope(scope));
    for (const { target, line, call, guards } of this.#uses) {
      if (!this.#isGuarded(target, guards)) this.facts.use(target, line, call ? { call } : {});
    }
  }

  #dropPlaceholders(scope: Scope): void {
    if (!scope.definitions.some((definition) => this.placeholders.has(definition))) return;
    const real = new Set(scope.definitions.filter((each) => !this.placeholders.has(each)).map(({ name }) => name));
    scope.definitions = scope.definitions.filter((each) => !(this.placeholders.has(each) && real.has(each.name)));
  }

  #rebind(inner: number, definition: Definition): void {
    const { parent } = this.facts.scope(inner);
    if (!parent) return;
    const owns = this.facts.scope(parent).definitions.some(({ name }) => name === definition.name);
    if (owns) this.facts.define(parent, definition);
    else this.#rebind(parent, definition);
  }

  #isGuarded(target: Expr, { narrowed, probed }: Guards): boolean {
    for (let step = target; "of" in step; step = step.of) {
      if (step.is !== "member") continue;
      if (probed.has(step.name) || (narrowed.size > 0 && narrowed.has(spell(step.of)))) return true;
      if (this.patched.size > 0 && this.patched.has(spell(step))) return true;
    }
    return false;
  }
}

export const noGuards = (): Guards => ({ narrowed: new Set(), probed: new Set() });

/** The scope that code nested in a frame can see, which is never a class's. */
export function visibleScope({ source, scope, inClass }: PythonFrame): number {
  return inClass ? (source.facts.scope(scope).parent ?? 0) : scope;
}

export function nestedFrame(frame: PythonFrame, label: string): PythonFrame {
  const { source, method, guards, caught } = frame;
  const scope = source.facts.addScope(visibleScope(frame), label, {}, frame.scope);
  source.scopes.push(scope);
  return { source, scope, method, guards, caught, outer: new Map() };
}

export function nameIn(frame: PythonFrame, name: string): Expr {
  if (frame.outer.get(name) === "global") return { is: "name", name, scope: 0 };
  return { is: "name", name, scope: frame.inClass?.bound.has(name) ? frame.scope : visibleScope(frame) };
}

export function bind(frame: PythonFrame, node: PythonNode, details: Partial<Definition> = {}): Definition {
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
export function isPermanent({ scope, inClass, conditional }: PythonFrame): boolean {
  return !conditional && (scope === 0 || inClass !== undefined);
}

/** The class whose `self` or `cls` a node is. */
export function receiverClass({ method, source }: PythonFrame, node: PythonNode | undefined): ClassInfo | undefined {
  return node?.type === "identifier" && source.text(node) === method?.receiver ? method.owner : undefined;
}

export const resultOf = (of: Expr | undefined): Expr | undefined => of && { is: "result", of };
export const memberOf = (of: Expr | undefined, name: string): Expr | undefined => of && { is: "member", of, name };

type Tag = "list" | "dict" | "promise";
export const wrap = (tag: Tag, of: Expr | undefined): Expr | undefined => of && { is: "wrap", tag, of };
export const unwrap = (tag: Tag, of: Expr | undefined): Expr | undefined => of && { is: "unwrap", tag, of };
