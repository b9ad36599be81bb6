import type { Expr, Scope, Space } from "../facts.js";
import { MemberFinder } from "./members.js";
import type { SourceFile, Tree } from "./tree.js";
import { type FoundDefinition, type Lookup, UNKNOWN, type Value } from "./values.js";

/** The most work that one use may cost. It ends cycles of imports and of assignments too. */
const MAX_STEPS = 20_000;
const MAX_DEPTH = 60;

/** Follows one use through scopes, imports and types. It never guesses: what it cannot follow is unknown. */
export class Resolver {
  /** The `nameKey` of everything that was looked for. */
  readonly names = new Set<string>();
  readonly members: MemberFinder;
  readonly #open = new Set<Expr>();
  #steps = 0;

  constructor(
    readonly tree: Tree,
    /** The file of the use. */
    readonly origin: SourceFile,
  ) {
    this.members = new MemberFinder(this);
  }

  /** The last step of a name, a member or a module. */
  lookUp(file: SourceFile, expr: Expr, space?: Space): Lookup {
    switch (expr.is) {
      case "name":
        return this.members.byName(file, expr.scope, { name: expr.name, space: expr.space ?? space });
      case "member":
        return this.members.of(this.evaluate(file, expr.of), { name: expr.name, space: expr.space ?? space });
      case "module": {
        const module = this.#module(file, expr.spec);
        if (typeof module === "string") return module === "missing" ? { is: "absent", sure: true } : UNKNOWN;
        return { is: "value", value: { is: "module", module, language: file.language } };
      }
      default:
        return { is: "value", value: this.evaluate(file, expr, space) };
    }
  }

  /** `space` is that of the name whose value this is, which an import passes on. */
  evaluate(file: SourceFile, expr: Expr | undefined, space?: Space): Value {
    if (!expr || this.#open.has(expr) || this.#open.size > MAX_DEPTH || ++this.#steps > MAX_STEPS) return UNKNOWN;
    this.#open.add(expr);
    try {
      return this.#evaluate(file, expr, space);
    } finally {
      this.#open.delete(expr);
    }
  }

  valueOf(lookup: Lookup, space?: Space): Value {
    if (lookup.is !== "found") return lookup.is === "value" ? lookup.value : UNKNOWN;
    const { found, throughType = false } = lookup;
    if (found.every(({ definition }) => definition.signature)) return { is: "function", overloads: found, throughType };
    const declared = found.find(({ definition }) => definition.declared);
    const values = (declared ? [declared] : found).map(({ file, definition }) =>
      this.evaluate(file, definition.value, space),
    );
    const [first = UNKNOWN] = values;
    if (values.every((value) => isSame(value, first))) return first;
    const parts = values.flatMap((value) => (value.is === "type" ? value.parts : []));
    return values.every(({ is }) => is === "type") ? { is: "type", parts } : UNKNOWN;
  }

  #evaluate(file: SourceFile, expr: Expr, space: Space | undefined): Value {
    switch (expr.is) {
      case "name": {
        const lookup = this.lookUp(file, expr, space);
        const global = lookup.is !== "found" && lookup.is !== "value" && file.language.isGlobal(expr.name);
        return global ? { is: "outside", name: expr.name } : this.valueOf(lookup, expr.space ?? space);
      }
      case "member": {
        const owner = this.evaluate(file, expr.of);
        if (owner.is === "outside") return { is: "outside", name: `${owner.name}.${expr.name}` };
        const wanted = { name: expr.name, space: expr.space ?? space };
        return this.valueOf(this.members.of(owner, wanted), wanted.space);
      }
      case "module": {
        const module = this.#module(file, expr.spec);
        return typeof module === "string"
          ? { is: "outside", name: expr.spec }
          : { is: "module", module, language: file.language };
      }
      case "scope":
        return { is: "type", parts: [{ file, scope: file.facts.scopes[expr.scope] as Scope }] };
      case "untraced":
        return UNKNOWN;
      case "bound":
        return file === this.origin ? this.evaluate(file, expr.of) : UNKNOWN;
      case "wrap":
        return { is: "wrap", tag: expr.tag, inner: () => this.evaluate(file, expr.of) };
      default:
        return this.#derive(expr, this.evaluate(file, expr.of));
    }
  }

  #derive(expr: Expr, from: Value): Value {
    if (expr.is === "unwrap") return from.is === "wrap" && from.tag === expr.tag ? from.inner() : UNKNOWN;
    if (expr.is === "parameter") {
      const [only, ...more] = from.is === "function" ? from.overloads : [];
      return only && more.length === 0
        ? this.evaluate(only.file, only.definition.signature?.parameters[expr.index]?.value)
        : UNKNOWN;
    }
    if (expr.is === "super")
      return from.is === "type" || from.is === "instance" ? { ...from, inheritedOnly: true } : UNKNOWN;
    if (from.is === "type") return { is: "instance", parts: from.parts };
    // An alias of a type may already stand for an instance, a container or a function.
    if (expr.is === "instance")
      return from.is === "instance" || from.is === "wrap" || from.is === "function" ? from : UNKNOWN;
    return from.is === "function" ? this.#returned(from.overloads) : UNKNOWN;
  }

  #returned(overloads: FoundDefinition[]): Value {
    const [first = UNKNOWN, ...rest] = overloads.map(({ file, definition }) => this.evaluate(file, definition.returns));
    return rest.every((value) => isSame(value, first)) ? first : UNKNOWN;
  }

  #module({ language, path }: SourceFile, spec: string) {
    return this.tree.remember(`\0m${path}\0${spec}`, () => language.findModule(this.tree, path, spec));
  }
}

function isSame(a: Value, b: Value): boolean {
  if (a === b) return true;
  if (a.is === "module" && b.is === "module") return a.module === b.module;
  if (a.is === "function" && b.is === "function") return a.overloads[0]?.definition === b.overloads[0]?.definition;
  return "parts" in a && "parts" in b && a.is === b.is && a.parts[0]?.scope === b.parts[0]?.scope;
}
