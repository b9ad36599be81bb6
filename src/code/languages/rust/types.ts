import type { Node } from "web-tree-sitter";
import type { Call, Expr, Space } from "../../facts.js";
import { spell } from "../../facts-builder.js";
import { boundOf, field, lineOf, scopeOf, words } from "../common.js";
import { PLAIN_TRAITS } from "./builtins.js";
import { childrenOf, inner, nameOf, type RustFrame, textOf, wrap } from "./frame.js";
import { follow, type Segment } from "./paths.js";

const POINTERS = words("Box Arc Rc Pin Cow Ref RefMut MutexGuard RwLockReadGuard RwLockWriteGuard");
const LISTS = words("Vec VecDeque HashSet BTreeSet");

/** A leading `::` is a segment with no name. `<T as Trait>` is the trait's path. Undefined for a path that starts at another type. */
export function segmentsOf(frame: RustFrame, node: Node | undefined): Segment[] | undefined {
  if (!node) return undefined;
  switch (node.type) {
    case "identifier":
    case "type_identifier":
    case "self":
    case "super":
    case "crate":
      return [{ name: nameOf(frame, node), line: lineOf(node) }];
    case "scoped_identifier":
    case "scoped_type_identifier": {
      const [path, name] = [field(node, "path"), field(node, "name") ?? node];
      const before = path ? segmentsOf(frame, path) : [{ name: "", line: lineOf(node) }];
      return before && [...before, { name: nameOf(frame, name), line: lineOf(name) }];
    }
    case "generic_type":
    case "generic_type_with_turbofish":
      readType(frame, field(node, "type_arguments"));
      return segmentsOf(frame, field(node, "type"));
    case "bracketed_type":
      return childrenOf(node)[0]?.type === "qualified_type"
        ? segmentsOf(frame, childrenOf(node)[0])
        : void readType(frame, childrenOf(node)[0]);
    case "qualified_type":
      readType(frame, field(node, "type"));
      return segmentsOf(frame, field(node, "alias"));
    default:
      for (const child of childrenOf(node)) readType(frame, child);
      return undefined;
  }
}

export function readPath(frame: RustFrame, node: Node | undefined, space: Space, call?: Call): Expr | undefined {
  return follow(frame, segmentsOf(frame, node), space, call);
}

/** The last name of a type's path. */
export function plainName(frame: RustFrame, node: Node | undefined): string {
  if (node?.type === "dynamic_type") return plainName(frame, field(node, "trait"));
  const inside = field(node, "type") ?? field(node, "name");
  return inside ? plainName(frame, inside) : nameOf(frame, node);
}

function readGeneric(frame: RustFrame, node: Node): Expr | undefined {
  const base = readPath(frame, field(node, "type"), "type");
  const [first] = childrenOf(field(node, "type_arguments"))
    .filter(({ type }) => type !== "lifetime")
    .map((argument) => readType(frame, argument));
  const name = plainName(frame, node);
  if (POINTERS.has(name)) return first;
  if (LISTS.has(name)) return wrap("list", first);
  return name === "Option" || name.endsWith("Result") ? wrap("try", first) : base;
}

/** The traits of some bounds, without those that say nothing about members. */
export function readBounds(frame: RustFrame, node: Node | undefined): (Expr | undefined)[] {
  return childrenOf(node).flatMap((bound) => {
    if (bound.type === "lifetime" || bound.type === "removed_trait_bound") return [];
    if (bound.type === "bounded_type") return readBounds(frame, bound);
    const trait = readType(frame, bound);
    return PLAIN_TRAITS.has(plainName(frame, bound)) ? [] : [trait];
  });
}

/** The type that has the members of all the bounds. */
export function allOf({ facts, scope }: RustFrame, bounds: (Expr | undefined)[]): Expr | undefined {
  const bases = bounds.filter((bound) => bound !== undefined);
  if (bounds.length === 1 || bases.length === 0) return bases[0];
  const type = { name: bases.map(spell).join(" + "), bases };
  return scopeOf(facts.addScope(undefined, type.name, { type, open: bases.length < bounds.length }, scope));
}

/** Notes the uses in a type, and gives the type whose members a value of it has. */
export function readType(frame: RustFrame, node: Node | undefined): Expr | undefined {
  switch (node?.type) {
    case undefined:
    case "primitive_type":
    case "lifetime":
    case "macro_invocation":
    case "block":
      return undefined;
    case "type_identifier":
    case "scoped_type_identifier":
      return textOf(frame, node) === "_" ? undefined : readPath(frame, node, "type");
    case "generic_type":
      return readGeneric(frame, node);
    case "reference_type":
      return readType(frame, field(node, "type"));
    case "dynamic_type":
    case "abstract_type":
      return readType(frame, field(node, "trait"));
    case "bounded_type":
      return allOf(frame, readBounds(frame, node));
    case "array_type":
      return wrap("list", readType(frame, field(node, "element")));
    case "type_binding":
      readType(frame, field(node, "type"));
      return undefined;
    default:
      for (const child of childrenOf(node)) readType(frame, child);
      return undefined;
  }
}

/** A scope with an item's type parameters. Each stands for its bounds, to which an inner item's `where` may add. */
export function withGenerics(outer: RustFrame, item: Node, label: string): RustFrame {
  const frame = inner(outer, label);
  const later = (name: string) => predicates.flatMap((predicate) => (predicate.name === name ? predicate.bounds : []));
  const clause = childrenOf(item).find(({ type }) => type === "where_clause");
  const predicates = childrenOf(clause).map((predicate) => {
    readType(frame, field(predicate, "left"));
    return { name: textOf(frame, field(predicate, "left")), bounds: readBounds(frame, field(predicate, "bounds")) };
  });
  for (const parameter of childrenOf(field(item, "type_parameters"))) {
    if (parameter.type !== "type_parameter" && parameter.type !== "const_parameter") continue;
    const name = nameOf(frame, field(parameter, "name"));
    const value = boundOf(allOf(frame, [...readBounds(frame, field(parameter, "bounds")), ...later(name)]));
    frame.facts.define(frame.scope, { name, line: lineOf(parameter), value });
    frame.generics = new Map(frame.generics).set(name, value);
  }
  for (const [name, known] of outer.generics ?? []) {
    if (later(name).length === 0 || frame.generics?.get(name) !== known) continue;
    const value = allOf(frame, known ? [known, ...later(name)] : later(name));
    frame.facts.define(frame.scope, { name, line: lineOf(item), value });
  }
  return frame;
}
