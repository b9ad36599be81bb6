import type { Definition, Expr, Parameter, Signature } from "../../facts.js";
import { instanceOf, scopeOf } from "../common.js";
import { neededParameters } from "./optional.js";
import { destructure } from "./patterns.js";
import { childOfType, field, hasToken, type ScriptNode } from "./syntax.js";
import {
  addType,
  declaredBy,
  define,
  type Meaning,
  type NodeContext,
  type NodeHandler,
  type NodeHandlers,
  PROMISE,
  unwrap,
  valueAt,
  visit,
  visitChildren,
  type WalkPosition,
  wrap,
} from "./walk.js";

/** Takes a constructor's parameter that is also a property. */
export type PropertySink = (parameter: ScriptNode, definition: Definition) => void;

/** Anything with parameters: a function, a method, a signature or a function type. */
export function readFunction(
  node: ScriptNode,
  outer: WalkPosition,
  hint: NodeContext,
  onProperty?: PropertySink,
): Meaning {
  const at = enter(node, outer, hint);
  visit(field(node, "type_parameters"), at);
  const parameters = field(node, "parameters")?.children ?? node.children.filter((each) => each.field === "parameter");
  for (const parameter of parameters) readParameter(parameter, at, onProperty);
  const annotation = field(node, "return_type") ?? field(node, "type");
  const declared = declaredBy(annotation, at);
  const isAsync = hasToken(node, "async");
  const returned = readBody(field(node, "body"), at, isAsync ? unwrap(PROMISE, declared?.value) : declared?.value);
  if (!hint.bound) return {};
  const inferred = hasToken(node, "*") ? undefined : isAsync ? wrap(PROMISE, returned) : returned;
  return { signature: signatureOf(node, parameters, at), returns: declared ? declared.value : inferred };
}

function enter(node: ScriptNode, outer: WalkPosition, hint: NodeContext): WalkPosition {
  const { facts } = outer.file;
  const ownName = /^(?:function_expression|generator_function)$/.test(node.type) ? field(node, "name") : undefined;
  const scope = facts.addScope(outer.scope, hint.name ?? outer.file.nameOf(ownName) ?? "()");
  if (ownName) facts.define(scope, { name: outer.file.text(ownName), line: ownName.line, space: "value" });
  const self = node.type === "arrow_function" ? outer.self : hint.self;
  return { ...outer, scope, hoist: scope, self, guarded: new Set(outer.scope === 0 ? [] : outer.guarded) };
}

function readParameter(parameter: ScriptNode, at: WalkPosition, onProperty: PropertySink | undefined): void {
  const pattern = field(parameter, "pattern") ?? parameter;
  const declared = declaredBy(field(parameter, "type"), at);
  for (const child of parameter.children) if (child.type === "decorator" || child.field === "value") visit(child, at);
  if (pattern.type === "this") {
    at.self = declared?.value;
    return;
  }
  const isProperty =
    hasToken(parameter, "readonly") || parameter.children.some(({ type }) => type.endsWith("_modifier"));
  destructure(pattern, declared, at, (target, meaning) => {
    const name = at.file.text(target);
    const definition = define(at, { name, line: target.line, space: "value", slots: ["value"], ...meaning });
    if (isProperty) onProperty?.(parameter, definition);
  });
}

/** Gives what the body returns, when it has one way to. */
function readBody(body: ScriptNode | undefined, at: WalkPosition, expected: Expr | undefined): Expr | undefined {
  const values: (Expr | undefined)[] = [];
  at.returns = { expected, values };
  if (body?.type === "statement_block") visitChildren(body, at);
  else values.push(valueAt(body, at, { expected }));
  // `this` may be of a subclass.
  return values.length === 1 && values[0] !== at.self ? values[0] : undefined;
}

function signatureOf(fn: ScriptNode, nodes: ScriptNode[], at: WalkPosition): Signature {
  const { file } = at;
  const patternOf = (node: ScriptNode) => field(node, "pattern") ?? field(node, "left") ?? node;
  const fixed = nodes.filter((node) => !/^(?:this|rest_pattern|decorator)$/.test(patternOf(node).type));
  const names = fixed.map((node) => (patternOf(node).type === "identifier" ? file.text(patternOf(node)) : "{…}"));
  const needed = file.typed || names.length === 0 ? undefined : neededParameters(fn, names, file);
  const parameters = fixed.map((node, index): Parameter => {
    const name = names[index] as string;
    const written = field(node, "type")?.children[0];
    const type = written && file.text(written).replace(/\s+/g, "");
    const optional =
      /^(?:optional_parameter|assignment_pattern)$/.test(node.type) ||
      field(node, "value") !== undefined ||
      /(?:^|\|)void(?:\||$)/.test(type ?? "") ||
      (needed !== undefined && name !== "{…}" && !needed.has(name));
    return { name, optional: optional || undefined, type };
  });
  const morePositional = nodes.some((node) => patternOf(node).type === "rest_pattern") || undefined;
  // A decorator cannot change a declared type, but in JavaScript it can change anything.
  const unsure = (!file.typed && childOfType(fn, "decorator") !== undefined) || undefined;
  return { parameters, morePositional, lenient: !file.typed || undefined, unsure };
}

/** Callers see only the overloads, never the implementation that follows them. */
export function defineCallable(at: WalkPosition, definition: Definition, hasBody: boolean, scope = at.scope): void {
  const { facts, overloads } = at.file;
  const previous = facts.scope(scope).definitions.at(-1);
  if (!hasBody) overloads.add(define(at, { ...definition, slots: undefined }, scope));
  else if (previous?.name !== definition.name || !overloads.has(previous)) define(at, definition, scope);
}

/** A JavaScript function whose prototype the file fills is a class. */
export function readNamedFunction(node: ScriptNode, at: WalkPosition, name: string): Meaning {
  const { facts, typed } = at.file;
  if (typed || !/^_*[A-Z]/.test(name) || !facts.text.includes(`${name}.prototype`)) {
    return readFunction(node, at, { name, bound: true });
  }
  const members = addType(at, name);
  const { signature } = readFunction(node, at, { name, bound: true, self: instanceOf(scopeOf(members)) });
  define(at, { name: "constructor", line: node.line, signature }, members);
  return { value: scopeOf(members) };
}

const declaration: NodeHandler = (node, at) => {
  const name = at.file.nameOf(field(node, "name")) ?? "default";
  const definition = { name, line: node.line, space: "value", slots: ["value"], ...readNamedFunction(node, at, name) };
  defineCallable(at, definition, field(node, "body") !== undefined);
  return undefined;
};

const expression: NodeHandler = (node, at, hint) =>
  hint.bound && hint.name && !hint.self ? readNamedFunction(node, at, hint.name) : readFunction(node, at, hint);

export const functionHandlers: NodeHandlers = {
  function_declaration: declaration,
  generator_function_declaration: declaration,
  function_signature: declaration,
  function_expression: expression,
  generator_function: expression,
  arrow_function: (node, at, hint) => readFunction(node, at, hint),
  function_type: (node, at) => readFunction(node, at, { bound: true }),
  constructor_type: (node, at) => readFunction(node, at, {}),
  return_statement({ children: [value] }, at) {
    if (!value) return undefined;
    const returned = valueAt(value, at, { expected: at.returns?.expected });
    if (value.type !== "null") at.returns?.values.push(returned);
    return undefined;
  },
};
