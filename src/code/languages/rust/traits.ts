import type { Node } from "web-tree-sitter";
import type { Definition, Expr } from "../../facts.js";
import { field, lineOf, scopeOf } from "../common.js";
import { attributed, slotsOf } from "./attributes.js";
import { PLAIN_TRAITS } from "./builtins.js";
import { addTypeScope } from "./data.js";
import { compact, member, nameOf, type RustAttributes, type RustFrame } from "./frame.js";
import { readAssociable } from "./functions.js";
import { plainName, readBounds, readPath, readType, withGenerics } from "./types.js";

interface Member {
  node: Node;
  definition: Definition;
  attributes: RustAttributes;
}

function readMembers(frame: RustFrame, scope: number, owner: Node, exclusive: boolean): Member[] {
  return attributed(frame, field(owner, "body")).flatMap(([node, attributes]) => {
    const definition = readAssociable(frame, node, attributes);
    if (attributes.rewritten || (!definition && node.type !== "empty_statement")) frame.facts.scope(scope).open = true;
    if (!definition) return [];
    if (exclusive && definition.name !== "_") definition.slots = slotsOf(attributes, definition.space ?? "");
    return { node, definition: frame.facts.define(scope, definition), attributes };
  });
}

function hasNoDefault(node: Node): boolean {
  return node.type === "const_item"
    ? !field(node, "value")
    : /^(?:function_signature_item|associated_type)$/.test(node.type);
}

export function readTrait(outer: RustFrame, node: Node, attributes: RustAttributes): void {
  const { facts } = outer;
  const name = nameOf(outer, field(node, "name"));
  const scope = addTypeScope(outer, name);
  const frame = { ...withGenerics(outer, node, name), self: scopeOf(scope) };
  // Supertraits are not bases: their members can be reached, but other impls supply them.
  const supertraits = readBounds(frame, field(node, "bounds"));
  facts.scope(scope).wildcards = supertraits.filter((trait) => trait !== undefined);
  if (attributes.rewritten || supertraits.includes(undefined)) facts.scope(scope).open = true;
  for (const each of readMembers(frame, scope, node, true)) {
    const certain = !attributes.rewritten && !each.attributes.rewritten && !each.attributes.condition;
    if (certain && hasNoDefault(each.node)) each.definition.required = true;
  }
  const slots = slotsOf(attributes, "type");
  facts.define(outer.scope, { name, line: lineOf(node), space: "type", value: scopeOf(scope), slots });
}

/** What an impl gives its type beside its own items: the trait's provided methods, or those of a `Deref` target. */
function inheritedThrough(traitName: string, trait: Expr | undefined, members: Member[]): (Expr | undefined)[] {
  if (traitName === "Deref") return [members.find(({ definition }) => definition.name === "Target")?.definition.value];
  return PLAIN_TRAITS.has(traitName) ? [] : [trait];
}

export function readImpl(outer: RustFrame, node: Node, attributes: RustAttributes): void {
  const { facts } = outer;
  const [typeNode, traitNode] = [field(node, "type"), field(node, "trait")];
  const name = plainName(outer, typeNode);
  const label = `${traitNode ? `${compact(outer, traitNode)} for ` : ""}${compact(outer, typeNode)}`;
  const generic = withGenerics(outer, node, label);
  const self = readType(generic, typeNode);
  const frame = { ...generic, self };
  const scope = facts.addScope(undefined, label, { type: { name, bases: [] } }, outer.scope);
  if (attributes.rewritten) facts.scope(scope).open = true;
  const exclusive = !outer.local && !attributes.condition && !attributes.rewritten;
  const members = readMembers(frame, scope, node, exclusive);
  const blanket = generic.generics?.has(name) || undefined;
  const of: Expr | undefined = blanket ? { is: "untraced" } : self;
  if (of) facts.extend({ name, of, scope, blanket });
  if (!traitNode) return;

  const trait = readPath(frame, traitNode, "type");
  const isNegative = node.children.some((child) => child?.type === "!");
  if (isNegative) return;
  facts.use(trait, lineOf(traitNode), { implementer: scopeOf(scope) });
  for (const { definition } of attributes.rewritten ? [] : members)
    facts.use(member(trait, definition.name, definition.space), definition.line);
  const inherited = inheritedThrough(plainName(frame, traitNode), trait, members);
  if (!of || inherited.length === 0) return;
  // Apart from the impl's own scope, which alone must hold what the trait requires.
  const type = { name, bases: inherited.filter((base) => base !== undefined) };
  const provided = facts.addScope(undefined, "provided", { type, open: inherited.includes(undefined) }, scope);
  facts.extend({ name, of, scope: provided, blanket });
}
