import type { Node } from "web-tree-sitter";
import type { Expr, Parameter } from "../../facts.js";
import { boundOf, field, lineOf } from "../common.js";
import {
  childrenOf,
  fields,
  type GoBlock,
  instance,
  type MaybeExpr,
  member,
  ONCE,
  type TypedName,
  wrap,
} from "./block.js";
import { CONSTRUCTOR, isPredeclared } from "./builtins.js";

export interface GoVariable {
  name?: Node;
  typed: TypedName;
  written: string;
  variadic: boolean;
}

/** The space of the constructor that a positional literal calls. A conversion looks like any call, and fits the other. */
export const LITERAL = "literal";

/** Records the uses in a type, and gives the way to it. A pointer is what it points to. */
export function readType(block: GoBlock, node: Node | undefined): MaybeExpr {
  if (!node) return undefined;
  switch (node.type) {
    case "type_identifier":
      return block.read(node);
    case "qualified_type": {
      const [owner, name] = childrenOf(node) as [Node, Node?];
      const target = member(block.read(owner), block.text(name));
      block.facts.use(target, lineOf(name ?? node));
      return target;
    }
    case "generic_type":
      readType(block, field(node, "type_arguments"));
      return readType(block, field(node, "type"));
    case "array_type":
    case "slice_type":
    case "implicit_length_array_type":
      block.expression(field(node, "length"));
      return wrap("elements", valueOfType(block, field(node, "element")));
    case "map_type":
      readType(block, field(node, "key"));
      return wrap("elements", valueOfType(block, field(node, "value")));
    case "channel_type":
      return wrap("channel", valueOfType(block, field(node, "value")));
    case "struct_type":
    case "interface_type":
      return { is: "scope", scope: readMembers(block, node, "") };
    case "function_type":
      return void readSignature(block, node);
    default: {
      const parts = childrenOf(node).map((child) => readType(block, child));
      return parts.length === 1 && node.type !== "negated_type" ? parts[0] : undefined;
    }
  }
}

export function valueOfType(block: GoBlock, node: Node | undefined): MaybeExpr {
  const type = readType(block, node);
  if (type?.is === "name" && isPredeclared(type.name)) return undefined;
  return type?.is === "wrap" ? type : instance(type);
}

export function readTyped(block: GoBlock, node: Node | undefined, label = ""): TypedName {
  return node?.type === "function_type" ? readSignature(block, node, label).typed : { value: valueOfType(block, node) };
}

function variablesOf(block: GoBlock, list: Node | undefined): GoVariable[] {
  if (list && list.type !== "parameter_list") return [{ typed: readTyped(block, list), written: "", variadic: false }];
  return childrenOf(list).flatMap((declaration) => {
    const type = field(declaration, "type");
    const variadic = declaration.type === "variadic_parameter_declaration";
    const typed = variadic ? { value: wrap("elements", valueOfType(block, type)) } : readTyped(block, type);
    const variable = { typed, variadic, written: block.text(type).replace(/\s/g, "") };
    const names = fields(declaration, "name");
    return names.length > 0 ? names.map((name) => ({ ...variable, name })) : [variable];
  });
}

/** Of a function, a method or a function type. Several results are the members `#0`, `#1`... of one value. */
export function readSignature(block: GoBlock, node: Node, label = "") {
  const inputs = variablesOf(block, field(node, "parameters"));
  const outputs = variablesOf(block, field(node, "result"));
  const fixed = inputs.filter(({ variadic }) => !variadic);
  const parameters = fixed.map(
    ({ name, written, typed }): Parameter => ({ name: block.text(name) || written, type: written, value: typed.value }),
  );
  const signature = { parameters, morePositional: fixed.length < inputs.length, results: outputs.length };
  const returns = outputs.length > 1 ? tupleOf(block, outputs, label, lineOf(node)) : outputs[0]?.typed.value;
  return { typed: { signature, returns } satisfies TypedName, inputs, outputs };
}

function tupleOf({ facts, scope: around }: GoBlock, outputs: GoVariable[], label: string, line: number): MaybeExpr {
  if (outputs.every(({ typed }) => !typed.value && !typed.signature)) return undefined;
  const scope = facts.addScope(undefined, `${label}()`, {}, around);
  for (const [index, { typed }] of outputs.entries()) facts.define(scope, { name: `#${index}`, line, ...typed });
  return instance({ is: "scope", scope });
}

/** Makes the scope of a type, from what its declaration says it is. */
export function readMembers(block: GoBlock, node: Node | undefined, name: string): number {
  const bases: Expr[] = [];
  const scope = block.facts.addScope(undefined, name || CONSTRUCTOR, { type: { name, bases } }, block.scope);
  if (node?.type === "struct_type") readFields(block, node, scope, bases);
  else if (node?.type === "interface_type") readMethods(block, node, scope, bases);
  else {
    const underlying = readType(block, node);
    if (underlying && underlying.is !== "wrap") bases.push(underlying);
  }
  return scope;
}

function readFields(block: GoBlock, struct: Node, scope: number, bases: Expr[]): void {
  const parameters: Parameter[] = [];
  const add = (name: string, at: Node, typed: TypedName) => {
    parameters.push({ name, value: typed.value });
    if (name !== "_") block.facts.define(scope, { name, line: lineOf(at), slots: ONCE, ...typed });
  };
  for (const declaration of childrenOf(childrenOf(struct)[0])) {
    const [names, type] = [fields(declaration, "name"), field(declaration, "type")];
    if (names.length > 0) {
      const typed = readTyped(block, type, block.text(names[0]));
      for (const name of names) add(block.text(name), name, typed);
      continue;
    }
    const base = readType(block, type);
    if (!base || !("name" in base)) continue;
    bases.push(base);
    add(base.name, declaration, { value: instance(base) });
  }
  block.facts.define(scope, { name: CONSTRUCTOR, space: LITERAL, line: lineOf(struct), signature: { parameters } });
}

function readMethods(block: GoBlock, node: Node, scope: number, bases: Expr[]): void {
  for (const element of childrenOf(node)) {
    if (element.type !== "method_elem") {
      const base = readType(block, element);
      if (base) bases.push(base);
      continue;
    }
    const name = block.text(field(element, "name"));
    const { signature, returns } = readSignature(block, element, name).typed;
    const method = { signature: { ...signature, receiver: true }, returns };
    block.facts.define(scope, { name, line: lineOf(element), slots: ONCE, required: true, ...method });
  }
}

/** A type parameter stands for its constraint, where that is a named one. */
export function declareTypeParameters(block: GoBlock, list: Node | undefined): void {
  const declarations = childrenOf(list);
  const declared = declarations.map((each) => fields(each, "name").map((name) => block.declare(name)));
  for (const [index, declaration] of declarations.entries()) {
    const constraint = readType(block, field(declaration, "type"));
    if (!constraint || !("name" in constraint) || isPredeclared(constraint.name)) continue;
    for (const definition of declared[index] ?? []) definition.value = boundOf(constraint);
  }
}
