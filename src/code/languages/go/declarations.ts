import type { Node } from "web-tree-sitter";
import type { Expr } from "../../facts.js";
import { field, lineOf } from "../common.js";
import { childrenOf, fields, type GoBlock, type MaybeExpr, ONCE, type TypedName } from "./block.js";
import { CONSTRUCTOR } from "./builtins.js";
import { readValues } from "./expressions.js";
import { declareTypeParameters, readMembers, readSignature, readType, readTyped } from "./types.js";

export function readTypeDeclaration(block: GoBlock, node: Node): void {
  const name = field(node, "name");
  if (!name) return;
  // Declared first, since a type may refer to itself.
  const definition = block.declare(name);
  const parameters = field(node, "type_parameters");
  const inner = parameters ? block.inner(`${definition.name}[]`) : block;
  declareTypeParameters(inner, parameters);
  if (node.type === "type_alias") {
    definition.value = readType(inner, field(node, "type"));
    return;
  }
  const scope = readMembers(inner, field(node, "type"), definition.name);
  const signature = { parameters: [{ name: "value" }] };
  block.facts.define(scope, { name: CONSTRUCTOR, space: "conversion", line: definition.line, signature });
  definition.value = { is: "scope", scope };
}

/** One line of a `var` or `const` declaration. */
export function readVariables(block: GoBlock, node: Node): void {
  const [names, type] = [fields(node, "name"), field(node, "type")];
  const label = block.text(names[0]);
  const typed = type && readTyped(block, type, label);
  const from = block.packageScope === undefined ? block : block.inner(label);
  const values = readValues(from, childrenOf(field(node, "value")), names.length);
  for (const [index, name] of names.entries()) {
    block.assign(typed?.value, values[index]?.value, name);
    block.declare(name, typed ?? values[index]);
  }
}

/** Reads a function's signature and body. `inner` is the function's own block. */
export function readFunction(inner: GoBlock, node: Node): TypedName {
  declareTypeParameters(inner, field(node, "type_parameters"));
  const { typed, inputs, outputs } = readSignature(inner, node);
  for (const variable of [...inputs, ...outputs]) if (variable.name) inner.declare(variable.name, variable.typed);
  inner.results = outputs.map((output) => output.typed.value);
  inner.statements(field(node, "body"));
  return typed;
}

export function readFunctionDeclaration(file: GoBlock, node: Node): void {
  const name = field(node, "name");
  const typed = readFunction(file.inner(file.text(name) || "func"), node);
  if (name && file.text(name) !== "init") file.declare(name, typed);
}

/** `extensions` has the scope of the methods that this file gives each type. */
export function readMethod(file: GoBlock, node: Node, extensions: Map<string, number>): void {
  const [receiver] = childrenOf(field(node, "receiver"));
  const [type, ...parameters] = field(receiver, "type")?.descendantsOfType("type_identifier") ?? [];
  const of = type ? file.read(type) : undefined;
  const [owner, name] = [file.text(type ?? undefined), file.text(field(node, "name"))];
  const inner = file.inner(`${owner}.${name}`);
  for (const parameter of parameters) if (parameter) inner.declare(parameter);
  const self = field(receiver, "name");
  const value: MaybeExpr = of && { is: "instance", of };
  if (self) inner.declare(self, { value });
  const { signature, returns } = readFunction(inner, node);
  if (!of || !signature || name === "_") return;
  const scope = extensions.get(owner) ?? extensionOf(file, owner, of);
  extensions.set(owner, scope);
  const method = { signature: { ...signature, receiver: true }, returns };
  file.facts.define(scope, { name, line: lineOf(node), slots: ONCE, ...method });
}

function extensionOf({ facts }: GoBlock, name: string, of: Expr): number {
  const scope = facts.addScope(undefined, name, { type: { name, bases: [] } });
  facts.extend({ name, of, scope });
  return scope;
}
