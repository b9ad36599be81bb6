import type { Node } from "web-tree-sitter";
import type { Expr } from "../../facts.js";
import { field, instanceOf, lineOf } from "../common.js";
import { readArguments } from "./expressions.js";
import { addGenerated } from "./lombok.js";
import { callSuperImplicitly } from "./methods.js";
import { readModifiers } from "./modifiers.js";
import { CONSTRUCTOR, childrenOf, type JavaFrame, METHOD, memberOf, nested, TYPE, textOf, VALUE } from "./syntax.js";
import { declareTypeParameters } from "./types.js";
import { type JavaVariable, readParameters, readVariables, signatureOf } from "./variables.js";

const platform = (name: string): Expr => ({ is: "member", of: { is: "module", spec: "java.lang" }, name });

/** The frame of a type's body. */
function enter(outer: JavaFrame, name: string, bases: Expr[], superclass?: Expr): JavaFrame {
  const scope = outer.facts.addScope(outer.scope, name || "new", { type: { name, bases } });
  return { ...outer, scope, superclass, self: instanceOf({ is: "scope", scope }) };
}

export function typeDeclaration(node: Node, outer: JavaFrame): undefined {
  const nameNode = field(node, "name");
  if (!nameNode) return;
  const { facts } = outer;
  const [kind, name, line] = [node.type, textOf(nameNode, outer), lineOf(nameNode)];
  const modifiers = readModifiers(node, outer);
  const variables = field(node, "type_parameters");
  // Type variables have a scope of their own, since they are not inherited.
  const header = variables ? nested(outer, node) : outer;
  declareTypeParameters(variables, header);
  const { superclass, interfaces } = readSupertypes(node, header);
  const bases = superclass ? [superclass, ...interfaces] : interfaces;
  const frame = enter(header, name, [...bases, platform(kind === "enum_declaration" ? "Enum" : "Object")], superclass);
  // Top-level types belong to the package, which lies outside the imports.
  const home = facts.scope(outer.scope).parent === 0 ? 0 : outer.scope;
  facts.define(home, { name, line, space: TYPE, value: { is: "scope", scope: frame.scope }, slots: [TYPE] });

  const members = membersOf(field(node, "body"));
  const fields = readMembers(members, frame);
  if (kind === "record_declaration") addComponents(readParameters(field(node, "parameters"), frame), line, frame);
  if (kind === "enum_declaration") addEnumMethods(line, frame);
  if (kind === "interface_declaration" || kind === "annotation_type_declaration") return;
  if (facts.notes.lombok) addGenerated({ name, line, text: textOf(node, frame), modifiers, fields }, frame);
  addDefaultConstructor(line, frame);
  const leavesToConstants = members.some((member) => member.type === "enum_constant" && field(member, "body"));
  if (modifiers.has("abstract") || leavesToConstants) return;
  for (const base of bases) facts.use(base, line, { implementer: frame.self });
}

function readSupertypes(node: Node, frame: JavaFrame): { superclass?: Expr; interfaces: Expr[] } {
  // A base that has no expression must still count as one that cannot be seen into.
  const typeOf = (type: Node) => frame.visit(type, frame) ?? platform("?");
  const lists = childrenOf(node).filter(({ type }) => type === "super_interfaces" || type === "extends_interfaces");
  frame.visit(field(node, "permits"), frame);
  return {
    superclass: childrenOf(field(node, "superclass")).map(typeOf).at(-1),
    interfaces: lists.flatMap(childrenOf).flatMap(childrenOf).map(typeOf),
  };
}

function membersOf(body: Node | undefined): Node[] {
  return childrenOf(body).flatMap((node) => (node.type === "enum_body_declarations" ? childrenOf(node) : node));
}

/** Gives the fields. */
function readMembers(members: Node[], frame: JavaFrame): JavaVariable[] {
  return members.flatMap((member) => {
    const kind = member.type;
    if (kind !== "field_declaration" && kind !== "constant_declaration") {
      frame.visit(member, frame);
      return [];
    }
    // An initialiser gets a copy of the frame, which a pattern in it may move on.
    const fields = readVariables(member, { ...frame });
    for (const { name, line, value, modifiers } of fields) {
      const definition = frame.facts.define(frame.scope, { name, line, space: VALUE, value, slots: [VALUE] });
      if (modifiers.has("private")) definition.private = true;
    }
    return fields;
  });
}

function addDefaultConstructor(line: number, frame: JavaFrame): void {
  if (frame.facts.scope(frame.scope).definitions.some(({ name }) => name === CONSTRUCTOR)) return;
  const signature = { parameters: [], unsure: frame.facts.scope(frame.scope).open };
  frame.facts.define(frame.scope, { name: CONSTRUCTOR, line, space: METHOD, signature });
  callSuperImplicitly(line, frame);
}

function addComponents(components: JavaVariable[], at: number, { facts, scope }: JavaFrame): void {
  for (const { name, line, value } of components) {
    facts.define(scope, { name, line, space: VALUE, value, slots: [VALUE] });
    facts.define(scope, { name, line, space: METHOD, signature: { parameters: [] }, returns: value });
  }
  facts.define(scope, { name: CONSTRUCTOR, line: at, space: METHOD, signature: signatureOf(components) });
}

function addEnumMethods(line: number, { facts, scope, self }: JavaFrame): void {
  const all: Expr | undefined = self && { is: "wrap", tag: "array", of: self };
  facts.define(scope, { name: "values", line, space: METHOD, signature: { parameters: [] }, returns: all });
  const signature = { parameters: [{ name: "name", type: "String" }] };
  facts.define(scope, { name: "valueOf", line, space: METHOD, signature, returns: self });
}

function anonymous(body: Node, base: Expr | undefined, line: number, outer: JavaFrame): Expr | undefined {
  const frame = enter(outer, "", [base ?? platform("?")]);
  readMembers(membersOf(body), frame);
  frame.facts.use(base, line, { implementer: frame.self });
  return frame.self;
}

export function enumConstant(node: Node, frame: JavaFrame): undefined {
  const [name, body] = [field(node, "name"), field(node, "body")];
  if (!name) return;
  const { facts, scope, self } = frame;
  const line = lineOf(name);
  readModifiers(node, frame);
  facts.define(scope, { name: textOf(name, frame), line, space: VALUE, value: self, slots: [VALUE] });
  facts.use(memberOf(self, CONSTRUCTOR), line, { call: readArguments(node, { ...frame }) });
  if (body) anonymous(body, { is: "scope", scope }, line, frame);
}

export function creation(node: Node, frame: JavaFrame): Expr | undefined {
  const typeNode = field(node, "type");
  if (!typeNode) return undefined;
  const first = node.firstChild;
  // In `outer.new Inner()` the type is a member of the value before it.
  const type =
    first && first.type !== "new"
      ? memberOf(frame.visit(first, frame), textOf(typeNode, frame).replace(/<.*/s, ""), TYPE)
      : frame.visit(typeNode, frame);
  const line = lineOf(typeNode);
  frame.facts.use(type, line, { call: readArguments(node, frame) });
  const body = node.lastChild;
  return body?.type === "class_body" ? anonymous(body, type, line, frame) : instanceOf(type);
}
