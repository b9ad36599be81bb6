import type { Node } from "web-tree-sitter";
import type { Expr, KeyedEntry, Parameter } from "../../facts.js";
import { field, integerOf, lineOf, scopeOf } from "../common.js";
import { attributed, slotsOf } from "./attributes.js";
import { ANY_TYPE, CONSTRUCTOR } from "./builtins.js";
import { compact, instance, moduleOf, nameOf, type RustAttributes, type RustFrame } from "./frame.js";
import { readType, withGenerics } from "./types.js";

export function addTypeScope({ facts, scope }: RustFrame, name: string, base: Expr = moduleOf(ANY_TYPE)): number {
  return facts.addScope(undefined, name, { type: { name, bases: [base] } }, scope);
}

/** Defines the fields, and a constructor that takes them as a literal or a pattern does. */
function readFields(frame: RustFrame, scope: number, node: Node, unsure: boolean): void {
  const body = field(node, "body");
  const named = body?.type === "field_declaration_list";
  const entries = attributed(frame, body);
  const parameters: Parameter[] = [];
  let conditional = false;
  for (const [entry, attributes] of entries) {
    conditional ||= attributes.condition !== "";
    // In a tuple, the attributes stand before the visibility.
    if (entry.type === "visibility_modifier") continue;
    const type = named ? field(entry, "type") : entry;
    const name = named ? nameOf(frame, field(entry, "name")) : String(parameters.length);
    const value = instance(readType(frame, type));
    const slots = named && !conditional ? ["field"] : undefined;
    frame.facts.define(scope, { name, line: lineOf(entry), space: "field", value, slots });
    const optional = conditional || node.type === "union_item" || undefined;
    parameters.push({ name, by: named ? "keyword" : "either", type: compact(frame, type), optional });
    conditional = false;
  }
  const signature = { parameters, unsure: unsure || undefined };
  frame.facts.define(scope, { name: CONSTRUCTOR, line: lineOf(node), space: "constructor", signature });
}

/** A variant with no number takes the one after its predecessor's. One under a `cfg` may take none. */
function numbersOf(frame: RustFrame, variants: [Node, RustAttributes][]): KeyedEntry[] {
  if (!variants.some(([variant]) => field(variant, "value"))) return [];
  let next: string | undefined = "0";
  return variants.flatMap(([variant, { condition }]): KeyedEntry[] => {
    const written = compact(frame, field(variant, "value")).replace(/(?<=[\da-f])_?[iu](?:\d+|size)$/i, "");
    const [, base, shift] = /^(\d+)<<(\d\d?)$/.exec(written) ?? [];
    const shifted = base && shift ? String(BigInt(base) << BigInt(shift)) : undefined;
    const key = condition ? undefined : written ? (shifted ?? integerOf(written) ?? written) : next;
    next = key && integerOf(key) && String(BigInt(integerOf(key) as string) + 1n);
    return key ? [{ kind: "number", key, line: lineOf(variant), refused: true }] : [];
  });
}

function readVariants(frame: RustFrame, owner: number, node: Node, unsure: boolean): void {
  const variants = attributed(frame, field(node, "body"));
  if (!unsure) frame.facts.distinct(numbersOf(frame, variants));
  for (const [variant, attributes] of variants) {
    const name = nameOf(frame, field(variant, "name"));
    const scope = addTypeScope(frame, name, scopeOf(owner));
    readFields(frame, scope, variant, unsure);
    const slots = attributes.condition ? undefined : ["variant"];
    frame.facts.define(owner, { name, line: lineOf(variant), value: scopeOf(scope), slots });
  }
}

/** A struct, a union or an enum. */
export function readData(outer: RustFrame, node: Node, attributes: RustAttributes): void {
  const name = nameOf(outer, field(node, "name"));
  const scope = addTypeScope(outer, name);
  const frame = { ...withGenerics(outer, node, name), self: scopeOf(scope) };
  if (attributes.derived || attributes.rewritten) outer.facts.scope(scope).open = true;
  (node.type === "enum_item" ? readVariants : readFields)(frame, scope, node, attributes.rewritten);
  // A tuple or unit struct is also a value.
  const isValue = node.type === "struct_item" && field(node, "body")?.type !== "field_declaration_list";
  outer.facts.define(outer.scope, {
    name,
    line: lineOf(node),
    space: isValue ? undefined : "type",
    value: scopeOf(scope),
    slots: isValue ? slotsOf(attributes, "type", "value") : slotsOf(attributes, "type"),
  });
}
