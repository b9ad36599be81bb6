import type { Node } from "web-tree-sitter";
import type { Definition } from "../../facts.js";
import { field, lineOf } from "../common.js";
import { readModifiers } from "./modifiers.js";
import {
  CONSTRUCTOR,
  childrenOf,
  inherited,
  type JavaFrame,
  METHOD,
  memberOf,
  nested,
  textOf,
  visitChildren,
} from "./syntax.js";
import { arrayOf, declareTypeParameters, erased, valueOfType } from "./types.js";
import { declareLocal, type JavaVariable, readParameters, signatureOf } from "./variables.js";

/** Two methods clash when their parameters erase alike. A type variable erases to its bound, so that is part of it. */
function slotOf(parameters: JavaVariable[], variables: Node | undefined, frame: JavaFrame): string {
  const bounds = new Map(
    childrenOf(variables)
      .map((node) => textOf(node, frame))
      .map((text) => [text.split(/\s/)[0], text]),
  );
  const types = parameters.map(({ type }) => erased(type).replace(/^\w+/, (name) => bounds.get(name) ?? name));
  return `(${types.join(",")})`;
}

/** Reads what methods and constructors share, and gives the frame of the body. */
function readCallable(node: Node, name: string, outer: JavaFrame) {
  const modifiers = readModifiers(node, outer);
  const frame = nested(outer, node, name);
  const variables = field(node, "type_parameters");
  declareTypeParameters(variables, frame);
  const parameters = readParameters(field(node, "parameters"), frame);
  for (const parameter of parameters) declareLocal(parameter, frame);
  visitChildren(
    childrenOf(node).find(({ type }) => type === "throws"),
    frame,
  );
  const definition: Definition = outer.facts.define(outer.scope, {
    name,
    line: lineOf(field(node, "name") ?? node),
    space: METHOD,
    signature: signatureOf(parameters),
    slots: [slotOf(parameters, variables, frame)],
  });
  return { frame, modifiers, definition, count: parameters.length };
}

export function method(node: Node, outer: JavaFrame): undefined {
  const name = field(node, "name");
  if (!name) return;
  const { frame, modifiers, definition, count } = readCallable(node, textOf(name, outer), outer);
  const body = field(node, "body");
  definition.returns = arrayOf(valueOfType(field(node, "type"), frame), field(node, "dimensions"), frame);
  if (modifiers.has("private")) definition.private = true;
  if (!body && !modifiers.has("native") && node.type === "method_declaration") definition.required = true;
  if (modifiers.has("@Override")) {
    const overridden = memberOf(inherited(frame.self), definition.name, METHOD);
    frame.facts.use(overridden, definition.line, { call: { positional: count } });
  }
  visitChildren(body, frame);
}

export function constructorDeclaration(node: Node, outer: JavaFrame): undefined {
  const { frame, definition } = readCallable(node, CONSTRUCTOR, outer);
  const body = field(node, "body");
  const explicit = childrenOf(body).some(({ type }) => type === "explicit_constructor_invocation");
  if (!explicit) callSuperImplicitly(definition.line, frame);
  visitChildren(body, frame);
}

export function callSuperImplicitly(line: number, { facts, superclass }: JavaFrame): void {
  facts.use(superclass, line, { call: { positional: 0 } });
}
