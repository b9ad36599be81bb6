import type { Expr } from "../../facts.js";
import { instanceOf, scopeOf } from "../common.js";
import { type MemberOwner, readMethod, readProperty } from "./members.js";
import { field, type ScriptNode } from "./syntax.js";
import {
  define,
  LIST,
  type NodeContext,
  type NodeHandlers,
  unwrap,
  use,
  valueAt,
  visit,
  type WalkPosition,
} from "./walk.js";

const COMPONENT: Expr = { is: "member", of: { is: "module", spec: "react" }, name: "Component" };

function readObject(node: ScriptNode, at: WalkPosition, { name = "", expected }: NodeContext): Expr | undefined {
  const { facts } = at.file;
  // An empty object is there to be filled, in ways that cannot all be seen.
  if (node.children.length === 0 && !expected) return undefined;
  const isComponent = isComponentSpec(node, at);
  const isArgument = !isComponent && isPassed(node);
  const type = { name: name.slice(name.lastIndexOf(".") + 1), bases: isComponent ? [COMPONENT] : [] };
  const scope = facts.addScope(undefined, name || "{}", { type }, at.scope);
  const value = instanceOf(scopeOf(scope));
  at.file.literals.add(scope);
  const details = facts.scope(scope);
  // Whatever takes an object may call its methods with another `this`, and a declared type replaces it.
  const owner: MemberOwner = { scope, name, self: isArgument || expected ? undefined : value };
  for (const member of node.children) readEntry(member, at, owner);
  if (!at.file.typed) for (const each of details.definitions) if (!each.signature) each.replaceable = true;
  if (isComponent && details.definitions.some((each) => each.name === "mixins")) details.open = true;
  if (expected && !details.open) use(at, expected, node.line, { implementer: value });
  return value;
}

function readEntry(node: ScriptNode, at: WalkPosition, owner: MemberOwner): void {
  if (node.type === "method_definition") readMethod(node, at, owner);
  else if (node.type === "pair") readProperty(node, at, owner);
  else if (node.type === "shorthand_property_identifier") {
    const definition = { name: at.file.text(node), line: node.line, value: valueAt(node, at), slots: ["get", "set"] };
    define(at, definition, owner.scope);
  } else readSpread(node, at, owner);
}

/** A spread may override the keys before it. Where it can be followed, a key that moves into it is still found. */
function readSpread(node: ScriptNode, at: WalkPosition, owner: MemberOwner): void {
  const scope = at.file.facts.scope(owner.scope);
  const source = valueAt(node.children[0], at);
  scope.open = true;
  if (source) scope.type?.bases.push(source);
  scope.definitions = scope.definitions.map(({ name, line, slots }) => ({ name, line, slots }));
}

function isComponentSpec({ parent }: ScriptNode, at: WalkPosition): boolean {
  const callee = parent?.type === "arguments" ? field(parent.parent, "function") : undefined;
  return callee !== undefined && /create(?:React)?Class$/.test(at.file.text(callee));
}

function isPassed({ parent }: ScriptNode): boolean {
  if (!parent) return false;
  return parent.type === "arguments" || (/^(?:pair|object|array)$/.test(parent.type) && isPassed(parent));
}

export const objectHandlers: NodeHandlers = {
  object: (node, at, hint) => ({ value: readObject(node, at, hint) }),
  array(node, at, { name, expected }) {
    const hint = { name, expected: unwrap(LIST, expected) };
    for (const element of node.children) visit(element, at, hint);
    return undefined;
  },
};
