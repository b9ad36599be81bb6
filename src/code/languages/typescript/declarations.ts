import type { Definition } from "../../facts.js";
import { scopeOf } from "../common.js";
import { assignTo } from "./assignments.js";
import { destructure } from "./patterns.js";
import { childOfType, field, hasToken, isNothing, type ScriptNode } from "./syntax.js";
import {
  declaredBy,
  define,
  inNewScope,
  LIST,
  type Meaning,
  type NodeHandler,
  type NodeHandlers,
  named,
  unwrap,
  valueAt,
  visit,
  visitChildren,
  type WalkPosition,
} from "./walk.js";

const DECLARES = /_declaration$|^switch_(?:case|default)$/;

/** `var` belongs to the function, and may be repeated. */
function declare(
  pattern: ScriptNode | undefined,
  meaning: Meaning | undefined,
  at: WalkPosition,
  isVar: boolean,
): Definition[] {
  const definitions: Definition[] = [];
  destructure(pattern, meaning, at, (target, part) => {
    const definition = { name: at.file.text(target), line: target.line, space: "value", ...part };
    definitions.push(isVar ? define(at, definition, at.hoist) : define(at, { ...definition, slots: ["value"] }));
  });
  return definitions;
}

const declarator: NodeHandler = (node, at) => {
  const [pattern, initial] = [field(node, "name"), field(node, "value")];
  const declared = declaredBy(field(node, "type"), at);
  const meaning = visit(initial, at, { name: at.file.nameOf(pattern), bound: true, expected: declared?.value });
  const [definition] = declare(pattern, declared ?? meaning, at, node.parent?.type === "variable_declaration");
  if (definition && !declared && isNothing(initial)) at.file.blanks.add(definition);
  return undefined;
};

const block: NodeHandler = (node, at) =>
  visitChildren(node, node.children.some(({ type }) => DECLARES.test(type)) ? inNewScope(at) : at);

const loop: NodeHandler = (node, outer) => {
  const source = valueAt(field(node, "right"), outer);
  const meaning = { value: hasToken(node, "of") ? unwrap(LIST, source) : undefined };
  const at = inNewScope(outer);
  const pattern = field(node, "left");
  if (hasToken(node, "const", "let", "var", "using")) declare(pattern, meaning, at, hasToken(node, "var"));
  else destructure(pattern, meaning, at, (target, part) => assignTo(target, part, at));
  visit(field(node, "body"), at);
  return undefined;
};

/** A scope whose names are both members and plain names inside it. */
function enterNamespace(name: string, line: number, at: WalkPosition, slots?: string[]): WalkPosition {
  const scope = at.file.facts.addScope(at.scope, name, { type: { name, bases: [] } });
  define(at, { name, line, value: scopeOf(scope), slots });
  return { ...at, scope, hoist: scope };
}

const namespace: NodeHandler = (node, outer) => {
  const written = field(node, "name");
  let at = outer;
  if (written?.type === "string") at = inAugmentation(outer, outer.file.text(written));
  else {
    for (const name of outer.file.nameOf(written)?.split(".") ?? []) {
      // Every block of one namespace sees what the others export.
      const wildcards = at.file.facts.scope(at.scope).definitions.some((each) => each.name === name && !each.space);
      const whole = named(name, at.scope, "namespace");
      at = enterNamespace(name, node.line, at);
      if (wildcards) at.file.facts.scope(at.scope).wildcards = [whole];
    }
  }
  const body = field(node, "body");
  return body && visitChildren(body, at);
};

/** `declare global` and `declare module` add to names that are defined elsewhere. */
function inAugmentation(outer: WalkPosition, name: string): WalkPosition {
  const scope = outer.file.facts.addScope(outer.scope, name, { open: true });
  return { ...outer, scope, hoist: scope };
}

const ambient: NodeHandler = (node, outer) => {
  const at = { ...outer, ambient: true };
  const globals = childOfType(node, "statement_block");
  if (!globals) return visitChildren(node, at);
  const inner = inAugmentation(at, "global");
  visitChildren(globals, inner);
  for (const { name, line, space } of at.file.facts.scope(inner.scope).definitions) define(at, { name, line, space });
  return undefined;
};

const enumeration: NodeHandler = (node, outer) => {
  const at = enterNamespace(outer.file.nameOf(field(node, "name")) ?? "", node.line, outer, ["value"]);
  for (const entry of field(node, "body")?.children ?? []) {
    const name = at.file.nameOf(field(entry, "name") ?? entry);
    if (name !== undefined) define(at, { name, line: entry.line, slots: ["value"] });
    visit(field(entry, "value"), at);
  }
  return undefined;
};

export const declarationHandlers: NodeHandlers = {
  variable_declarator: declarator,
  statement_block: block,
  switch_body: block,
  for_statement: block,
  for_in_statement: loop,
  internal_module: namespace,
  module: namespace,
  ambient_declaration: ambient,
  enum_declaration: enumeration,
  catch_clause(node, outer) {
    const at = inNewScope(outer);
    declare(field(node, "parameter"), undefined, at, false);
    return visit(field(node, "body"), at);
  },
  with_statement(node, outer) {
    const at = inNewScope(outer);
    at.file.facts.scope(at.scope).open = true;
    return visitChildren(node, at);
  },
};
