import type { Node } from "web-tree-sitter";
import type { Expr, Parameter } from "../../facts.js";
import { field, lineOf } from "../common.js";
import { type Modifiers, readModifiers } from "./modifiers.js";
import { childrenOf, fields, type JavaFrame, nested, textOf, VALUE, visitChildren } from "./syntax.js";
import { arrayOf, valueOfType } from "./types.js";

/** A field, a parameter or a local variable. */
export interface JavaVariable {
  name: string;
  line: number;
  type: string;
  value: Expr | undefined;
  modifiers: Modifiers;
  initialised?: boolean;
  variadic?: boolean;
}

export function readVariables(node: Node, frame: JavaFrame): JavaVariable[] {
  const modifiers = readModifiers(node, frame);
  const typeNode = field(node, "type");
  const type = typeNode ? textOf(typeNode, frame).replace(/\s+/g, "") : "";
  const declared = valueOfType(typeNode, frame);
  const declarators = fields(node, "declarator");
  return (declarators.length > 0 ? declarators : [node]).flatMap((declarator) => {
    const [name, dimensions, initialiser] = ["name", "dimensions", "value"].map((each) => field(declarator, each));
    const initial = frame.visit(initialiser, frame);
    if (!name) return [];
    return {
      name: textOf(name, frame),
      line: lineOf(name),
      type: dimensions ? type + textOf(dimensions, frame) : type,
      value: type === "var" || type === "val" ? initial : arrayOf(declared, dimensions, frame),
      modifiers,
      initialised: !!initialiser,
    };
  });
}

export function declareLocal(
  { name, line, value }: Pick<JavaVariable, "name" | "line" | "value">,
  frame: JavaFrame,
): void {
  if (name === "_") return;
  const { facts, reads } = frame;
  // Until here the name meant something else, such as a field.
  const shadows =
    (reads.get(name) ?? -1) >= frame.start && !facts.scope(frame.scope).definitions.some((each) => each.name === name);
  if (shadows) frame.scope = facts.addScope(frame.scope, "");
  facts.define(frame.scope, { name, line, space: VALUE, value, slots: [VALUE] });
}

export function localVariables(node: Node, frame: JavaFrame): undefined {
  for (const variable of readVariables(node, frame)) declareLocal(variable, frame);
}

export function readParameters(list: Node | undefined, frame: JavaFrame): JavaVariable[] {
  return childrenOf(list).flatMap((node) => {
    const kind = node.type;
    return kind === "formal_parameter"
      ? readVariables(node, frame)
      : kind === "spread_parameter"
        ? rest(node, frame)
        : [];
  });
}

function rest(node: Node, frame: JavaFrame): JavaVariable[] {
  const modifiers = readModifiers(node, frame);
  const children = childrenOf(node).filter(({ type }) => type !== "modifiers");
  const [type, name] = [children[0], field(children.at(-1), "name")];
  if (!type || !name) return [];
  const element = valueOfType(type, frame);
  const value: Expr | undefined = element && { is: "wrap", tag: "array", of: element };
  const written = `${textOf(type, frame).replace(/\s+/g, "")}[]`;
  return [{ name: textOf(name, frame), line: lineOf(name), type: written, value, modifiers, variadic: true }];
}

export function signatureOf(variables: JavaVariable[]): { parameters: Parameter[]; morePositional?: boolean } {
  const parameters = variables.filter(({ variadic }) => !variadic).map(({ name, type }) => ({ name, type }));
  return parameters.length < variables.length ? { parameters, morePositional: true } : { parameters };
}

/** A pattern's variable is visible wherever the match is certain, which may be the rest of the block. */
export function bindPattern(name: Node | undefined, value: Expr | undefined, frame: JavaFrame): undefined {
  if (!name) return;
  const scope = frame.facts.addScope(frame.scope, "");
  frame.facts.define(scope, { name: textOf(name, frame), line: lineOf(name), space: VALUE, value });
  frame.scope = frame.facts.addScope(scope, "");
}

export function typePattern(node: Node, frame: JavaFrame): undefined {
  const children = childrenOf(node);
  bindPattern(children.at(-1), valueOfType(children.at(-2), frame), frame);
}

export function lambda(node: Node, outer: JavaFrame): undefined {
  const frame = nested(outer, node);
  const list = field(node, "parameters");
  const kind = list?.type;
  const bare = list && kind === "identifier" ? [list] : kind === "inferred_parameters" ? childrenOf(list) : [];
  for (const name of bare) declareLocal({ name: textOf(name, frame), line: lineOf(name), value: undefined }, frame);
  if (kind === "formal_parameters") for (const variable of readParameters(list, frame)) declareLocal(variable, frame);
  frame.visit(field(node, "body"), frame);
}

export function forEach(node: Node, outer: JavaFrame): undefined {
  const source = outer.visit(field(node, "value"), outer);
  const frame = nested(outer, node);
  const [type, name] = [field(node, "type"), field(node, "name")];
  const element: Expr | undefined = source && { is: "unwrap", tag: "array", of: source };
  const value = arrayOf(valueOfType(type, frame), field(node, "dimensions"), frame);
  const inferred = type && textOf(type, frame) === "var";
  if (name) declareLocal({ name: textOf(name, frame), line: lineOf(name), value: inferred ? element : value }, frame);
  frame.visit(field(node, "body"), frame);
}

export function caught(node: Node, frame: JavaFrame): undefined {
  const name = field(node, "name");
  const types = childrenOf(childrenOf(node).find(({ type }) => type === "catch_type"));
  const [first, ...others] = types.map((type) => valueOfType(type, frame));
  const value = others.length > 0 ? undefined : first;
  if (name) declareLocal({ name: textOf(name, frame), line: lineOf(name), value }, frame);
}

/** Resources are not visible in the `catch` and `finally` clauses. */
export function tryWithResources(node: Node, outer: JavaFrame): undefined {
  const frame = nested(outer, node);
  const [resources, body, ...clauses] = childrenOf(node);
  for (const resource of childrenOf(resources))
    (field(resource, "name") ? localVariables : visitChildren)(resource, frame);
  frame.visit(body, frame);
  for (const clause of clauses) outer.visit(clause, outer);
}
