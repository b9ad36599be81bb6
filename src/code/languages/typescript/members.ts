import type { Definition, Expr } from "../../facts.js";
import { defineCallable, type PropertySink, readFunction } from "./functions.js";
import { childOfType, field, hasToken, isNothing, type ScriptNode } from "./syntax.js";
import { declaredBy, define, type Meaning, UNIVERSAL, visit, type WalkPosition } from "./walk.js";

/** The class, interface or object whose members are being read. */
export interface MemberOwner {
  scope: number;
  name: string;
  /** `this` in its methods. */
  self?: Expr;
  /** An interface or an object type, whose members are all required unless marked. */
  contract?: boolean;
}

export function readMethod(node: ScriptNode, at: WalkPosition, owner: MemberOwner): void {
  const member = memberAt(node, at, owner);
  const isAccessor = hasToken(node, "get", "set", "static get");
  const onProperty: PropertySink = (parameter, { space: _space, ...definition }) =>
    void define(at, { ...definition, slots: slotsOf(parameter), private: isPrivate(parameter, at) }, owner.scope);
  const hint = { name: labelOf(owner, member), bound: true, self: owner.self };
  const meaning = readFunction(node, at, hint, onProperty);
  if (!member) return;
  if (!isAccessor) defineCallable(at, { ...member, ...meaning }, field(node, "body") !== undefined, owner.scope);
  else define(at, hasToken(node, "set") ? member : { ...member, value: meaning.returns, declared: true }, owner.scope);
}

/** A field of a class, a property of a type, or a key of an object with its value. */
export function readProperty(node: ScriptNode, at: WalkPosition, owner: MemberOwner, inner = at): void {
  const member = memberAt(node, at, owner);
  const declared = declaredBy(field(node, "type"), at);
  const initial = field(node, "value");
  const hint = { name: labelOf(owner, member), bound: true, expected: declared?.value, self: owner.self };
  const meaning = visit(initial, inner, hint);
  if (!member) return;
  const definition = define(at, { ...member, ...(declared ?? settled(member.name, meaning)) }, owner.scope);
  if (!declared && isNothing(initial)) at.file.blanks.add(definition);
}

/** A component's first `state` is not all of it, since `setState` adds keys. */
export function settled(name: string, meaning: Meaning | undefined): Meaning | undefined {
  return name === "state" ? undefined : meaning;
}

function labelOf(owner: MemberOwner, member: Definition | undefined): string {
  return [owner.name, member?.name].filter(Boolean).join(".");
}

/** Undefined for a computed key, which opens the owner unless it is a symbol. */
function memberAt(node: ScriptNode, at: WalkPosition, owner: MemberOwner): Definition | undefined {
  const key = field(node, "name") ?? field(node, "key") ?? field(node, "property");
  for (const child of node.children) if (child.type === "decorator") visit(child, at);
  const name = at.file.nameOf(key);
  if (!key) return undefined;
  if (name === undefined) {
    visit(key, at);
    if (!at.file.text(key).startsWith("[Symbol.")) at.file.facts.scope(owner.scope).open = true;
    return undefined;
  }
  const demanded = owner.contract || hasToken(node, "abstract");
  return {
    name,
    line: key.line,
    slots: slotsOf(node),
    required: (demanded && !hasToken(node, "?") && !UNIVERSAL.has(name)) || undefined,
    private: name.startsWith("#") || isPrivate(node, at),
  };
}

/** A getter and a setter may share a name, and anything else takes the place of both. */
function slotsOf(node: ScriptNode): string[] {
  const slots = hasToken(node, "get", "static get") ? ["get"] : hasToken(node, "set") ? ["set"] : ["get", "set"];
  return hasToken(node, "static", "static get") ? slots.map((slot) => `static ${slot}`) : slots;
}

function isPrivate(node: ScriptNode, at: WalkPosition): true | undefined {
  return hasToken(childOfType(node, "accessibility_modifier"), "private") && at.file.typed ? true : undefined;
}
