import type { Expr } from "../../facts.js";
import { instanceOf, scopeOf } from "../common.js";
import { type MemberOwner, readMethod, readProperty } from "./members.js";
import { childOfType, field, type ScriptNode } from "./syntax.js";
import {
  ANYTHING,
  addType,
  define,
  inNewScope,
  type NodeHandler,
  type NodeHandlers,
  use,
  valueAt,
  visit,
  type WalkPosition,
} from "./walk.js";

/** A base of which nothing is known. */
const UNSEEN: Expr = { is: "module", spec: "node:unseen" };

function readClass(node: ScriptNode, outer: WalkPosition, name: string): Expr {
  const members = addType(outer, name);
  const type = scopeOf(members);
  const at = { ...inNewScope(outer), self: instanceOf(type) };
  const ownName = node.type === "class" ? field(node, "name") : undefined;
  if (ownName) define(at, { name: at.file.text(ownName), line: ownName.line, value: type });
  for (const child of node.children) if (/^(?:decorator|type_parameters)$/.test(child.type)) visit(child, at);
  const owner = { scope: members, name, self: at.self };
  const heritage = childOfType(node, "class_heritage");
  const base = readBase(heritage, { ...at, self: outer.self }, members);
  const contracts = childOfType(heritage, "implements_clause")?.children.map((each) => valueAt(each, at)) ?? [];
  if (at.file.typed && !at.ambient && node.type !== "abstract_class_declaration") {
    for (const contract of [base, ...contracts]) use(at, contract, heritage?.line ?? node.line, { implementer: type });
  }
  const inner = { ...at, base };
  for (const member of field(node, "body")?.children ?? []) readMember(member, inner, owner);
  if (base) defineProps(childOfType(heritage, "extends_clause"), at, members);
  return type;
}

function readBase(heritage: ScriptNode | undefined, at: WalkPosition, members: number): Expr | undefined {
  const clause = childOfType(heritage, "extends_clause");
  const written = clause ? field(clause, "value") : heritage?.children[0];
  if (!written || written.type === "implements_clause") return undefined;
  const value = valueAt(written, at);
  // A mixin gives more than its declared result shows.
  const base = value?.is === "result" ? undefined : value;
  at.file.facts.scope(members).type?.bases.push(base ?? UNSEEN);
  return base;
}

/** The type arguments of a React component are the types of its `props` and `state`. */
function defineProps(clause: ScriptNode | undefined, at: WalkPosition, members: number): void {
  const written = field(clause, "value");
  const types = field(clause, "type_arguments")?.children.map((each) => valueAt(each, at)) ?? [];
  if (!written || !/^(?:React\.)?(?:Pure)?Component$/.test(at.file.text(written))) return;
  const { definitions } = at.file.facts.scope(members);
  ["props", "state"].forEach((name, index) => {
    const value = types[index];
    if (value && !definitions.some((other) => other.name === name)) {
      define(at, { name, line: written.line, value, declared: true }, members);
    }
  });
}

function readMember(node: ScriptNode, at: WalkPosition, owner: MemberOwner): void {
  if (node.type.includes("method_")) readMethod(node, at, owner);
  else if (node.type.endsWith("field_definition")) readProperty(node, at, owner);
  else visit(node, at);
  if (node.type === "index_signature") at.file.facts.scope(owner.scope).open = true;
}

/** A class is taken to have whatever an interface of the same name declares or inherits. */
function mergeInterfaces({ file: { facts }, scope }: WalkPosition, name: string, members: number): void {
  for (const { name: other, space, value } of facts.scope(scope).definitions) {
    if (other !== name || space !== "type" || value?.is !== "scope") continue;
    const { definitions, type } = facts.scope(value.scope);
    for (const each of definitions) facts.define(members, { ...each, required: undefined, slots: undefined });
    if (type?.bases.length) facts.scope(members).type?.bases.push(ANYTHING);
  }
}

const declaration: NodeHandler = (node, at) => {
  const written = field(node, "name");
  const name = at.file.nameOf(written) ?? "default";
  const value = readClass(node, at, name);
  define(at, { name, line: (written ?? node).line, value, slots: ["value", "type"] });
  if (at.file.typed && value.is === "scope") at.file.deferred.push(() => mergeInterfaces(at, name, value.scope));
  return undefined;
};

export const classHandlers: NodeHandlers = {
  class_declaration: declaration,
  abstract_class_declaration: declaration,
  class: (node, at, { name }) => ({ value: readClass(node, at, at.file.nameOf(field(node, "name")) ?? name ?? "") }),
  this: (_node, { self }) => ({ value: self }),
  super(node, at, { call }) {
    if (call) use(at, at.base, node.line, { call });
    return { value: at.self && !call ? { is: "super", of: at.self } : undefined };
  },
};
