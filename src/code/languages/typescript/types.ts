import type { Expr, Space } from "../../facts.js";
import { boundOf, instanceOf, scopeOf } from "../common.js";
import { readFunction } from "./functions.js";
import { readMethod, readProperty } from "./members.js";
import { childOfType, field, type ScriptNode } from "./syntax.js";
import {
  ANYTHING,
  addType,
  define,
  inNewScope,
  LIST,
  type Meaning,
  memberOf,
  type NodeHandler,
  type NodeHandlers,
  named,
  PROMISE,
  use,
  valueAt,
  visit,
  visitChildren,
  type WalkPosition,
  wrap,
} from "./walk.js";

const CONTAINERS = new Map([
  ["Promise", PROMISE],
  ["PromiseLike", PROMISE],
  ["Array", LIST],
  ["ReadonlyArray", LIST],
]);
const TRANSPARENT = new Set(["Readonly", "NonNullable"]);

/** A name that may be qualified, as `a.b.C`. Only a namespace can qualify one, whatever values share its name. */
export function reference(node: ScriptNode | undefined, at: WalkPosition, space?: Space): Expr | undefined {
  if (!node) return undefined;
  const [owner, last] = node.children;
  const name = at.file.text(last ?? node);
  const target = last ? memberOf(reference(owner, at, "namespace"), name, space) : named(name, at.scope, space);
  // React's types are also global, so they outlive the import.
  if (at.file.typed && name !== "React") use(at, target, (last ?? node).line);
  return target;
}

function readMembers(body: ScriptNode | undefined, at: WalkPosition, name: string, bases: Expr[] = []): number {
  const owner = { scope: addType(at, name, bases), name, contract: true };
  for (const member of body?.children ?? []) {
    if (member.type === "property_signature") readProperty(member, at, owner);
    else if (member.type === "method_signature") readMethod(member, at, owner);
    else if (member.type !== "index_signature") readFunction(member, at, { name });
    else {
      visit(member, at);
      at.file.facts.scope(owner.scope).open = true;
    }
  }
  return owner.scope;
}

/** A type with those bases. One that cannot be followed, such as a union, may have any member. */
function readDerived(body: ScriptNode | undefined, written: ScriptNode[], at: WalkPosition, name: string): Expr {
  const values = written.map((each) => valueAt(each, at, { name }));
  const bases = values.flatMap((value) => (value?.is === "instance" ? value.of : (value ?? [])));
  if (bases.length < written.length) bases.push(ANYTHING);
  return scopeOf(readMembers(body, at, name, bases));
}

function operandsOf(node: ScriptNode): ScriptNode[] {
  return node.children.flatMap((child) => (child.type === node.type ? operandsOf(child) : child));
}

function withParameters(node: ScriptNode, outer: WalkPosition): WalkPosition {
  const parameters = field(node, "type_parameters");
  const at = parameters ? inNewScope(outer) : outer;
  visit(parameters, at);
  return at;
}

function defineType(
  node: ScriptNode,
  at: WalkPosition,
  read: (name: string, inner: WalkPosition) => Meaning | undefined,
  slots?: string[],
) {
  const written = field(node, "name") ?? node;
  const name = at.file.text(written);
  define(at, { name, line: written.line, space: "type", slots, ...read(name, withParameters(node, at)) });
  return undefined;
}

const typeName: NodeHandler = (node, at) => ({ value: instanceOf(reference(node, at, "type")) });
const inner: NodeHandler = (node, at, hint) => visit(node.children[0], at, hint);

/** Its first child is a new type name, which stands for its constraint. */
const typeVariable: NodeHandler = ({ type, children: [name, ...rest] }, at) => {
  const scope = type === "infer_type" ? at.inferring : at.scope;
  const constraint = type === "type_parameter" ? rest.find((child) => child.type === "constraint") : undefined;
  const value = constraint && boundOf(valueAt(constraint.children[0], at));
  if (name) define(at, { name: at.file.text(name), line: name.line, space: "type", value }, scope);
  for (const child of rest) if (child !== constraint) visit(child, at);
  return undefined;
};

/** Its `name` is only a label. */
const labelled: NodeHandler = (node, outer) => {
  const at = childOfType(node, "mapped_type_clause") ? inNewScope(outer) : outer;
  for (const child of node.children) if (child.field !== "name") visit(child, at);
  return undefined;
};

export const typeHandlers: NodeHandlers = {
  type_identifier: typeName,
  nested_type_identifier: typeName,
  type_annotation: inner,
  parenthesized_type: inner,
  readonly_type: inner,
  type_query: inner,
  type_parameter: typeVariable,
  infer_type: typeVariable,
  mapped_type_clause: typeVariable,
  index_signature: labelled,
  required_parameter: labelled,
  optional_parameter: labelled,
  conditional_type(node, outer) {
    const at = inNewScope(outer);
    return visitChildren(node, { ...at, inferring: at.scope });
  },
  array_type: (node, at) => ({ value: wrap(LIST, valueAt(node.children[0], at)) }),
  object_type: (node, at, { name = "" }) => ({ value: instanceOf(scopeOf(readMembers(node, at, name))) }),
  intersection_type: (node, at, { name = "" }) => ({
    value: instanceOf(readDerived(undefined, operandsOf(node), at, name)),
  }),
  union_type(node, at) {
    const options = operandsOf(node).filter((each) => !/^(?:null|undefined)$/.test(at.file.text(each)));
    const meanings = options.map((each) => visit(each, at));
    return meanings.length === 1 ? meanings[0] : undefined;
  },
  generic_type(node, at) {
    const written = field(node, "name");
    const meaning = visit(written, at);
    const [first] = field(node, "type_arguments")?.children.map((each) => visit(each, at)) ?? [];
    const name = at.file.nameOf(written) ?? "";
    const tag = CONTAINERS.get(name);
    return tag ? { value: wrap(tag, first?.value) } : TRANSPARENT.has(name) ? first : meaning;
  },
  type_alias_declaration: (node, at) =>
    defineType(node, at, (name, within) => visit(field(node, "value"), within, { name }), ["type"]),
  interface_declaration: (node, at) =>
    defineType(node, at, (name, within) => {
      const bases = childOfType(node, "extends_type_clause")?.children ?? [];
      return { value: readDerived(field(node, "body"), bases, within, name) };
    }),
};
