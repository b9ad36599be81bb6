import type { Definition, Expr, Scope } from "../../facts.js";
import type { FactsBuilder } from "../../facts-builder.js";
import { assignExport, isExportsObject } from "./commonjs.js";
import { settled } from "./members.js";
import { destructure } from "./patterns.js";
import { field, isNothing, type ScriptNode } from "./syntax.js";
import { type Meaning, memberOf, type NodeHandlers, use, valueAt, visit, type WalkPosition } from "./walk.js";

const MAX_HOPS = 12;

/** The scope, of this file, in which a name is defined. */
function homeOf(facts: FactsBuilder, name: string, start: number): number | undefined {
  let scope: number | undefined = start;
  while (scope !== undefined && valuesNamed(facts, scope, name).length === 0) scope = facts.scope(scope).parent;
  return scope;
}

/** A scope's values by name, and how many of its definitions that covers. */
const indexes = new WeakMap<Scope, { count: number; byName: Map<string, Definition[]> }>();

function valuesNamed(facts: FactsBuilder, at: number | undefined, name: string): Definition[] {
  if (at === undefined) return [];
  const scope = facts.scope(at);
  const index = indexes.get(scope) ?? { count: 0, byName: new Map<string, Definition[]>() };
  for (const each of scope.definitions.slice(index.count)) {
    if (each.space !== "type") index.byName.set(each.name, [...(index.byName.get(each.name) ?? []), each]);
  }
  index.count = scope.definitions.length;
  indexes.set(scope, index);
  return index.byName.get(name) ?? [];
}

/** The scope, of this file, that holds the members of a value. */
function membersOf(facts: FactsBuilder, expr: Expr | undefined, hops = 0): number | undefined {
  if (!expr || hops > MAX_HOPS || expr.is === "module" || expr.is === "untraced") return undefined;
  if (expr.is === "scope") return expr.scope;
  if (expr.is !== "name" && expr.is !== "member") return membersOf(facts, expr.of, hops + 1);
  const home = expr.is === "name" ? homeOf(facts, expr.name, expr.scope) : membersOf(facts, expr.of, hops + 1);
  return membersOf(facts, valuesNamed(facts, home, expr.name)[0]?.value, hops + 1);
}

/** Marks a value as having members that cannot be seen. */
export function openUp(owner: Expr | undefined, { file: { facts, deferred, typed } }: WalkPosition): void {
  if (typed || !owner) return;
  deferred.push(() => {
    const scope = membersOf(facts, owner);
    if (scope !== undefined) facts.scope(scope).open = true;
  });
}

/** Adds one more value that a name may have. The first that is not null takes the place of a blank. */
function addValue(
  { file: { facts, blanks } }: WalkPosition,
  scope: number,
  definition: Definition,
  isBlank: boolean,
): void {
  const others = valuesNamed(facts, scope, definition.name);
  const [first] = others;
  if (first && (isBlank || others.length > 8 || others.some(({ declared }) => declared))) return;
  const { value, signature, returns } = definition;
  if (first && blanks.delete(first)) Object.assign(first, { value, signature, returns });
  else if (isBlank) blanks.add(facts.define(scope, definition));
  else facts.define(scope, definition);
}

export function assignName(target: ScriptNode, meaning: Meaning | undefined, at: WalkPosition, isBlank = false): void {
  const name = at.file.text(target);
  at.file.deferred.push(() => {
    const home = homeOf(at.file.facts, name, at.scope);
    if (home !== undefined) addValue(at, home, { name, line: target.line, space: "value", ...meaning }, isBlank);
  });
}

/** After `x instanceof T`, the declared type of `x` no longer says what members it has. */
export function narrow(target: ScriptNode, at: WalkPosition): void {
  const { facts, deferred } = at.file;
  const name = at.file.text(target);
  deferred.push(() => {
    const home = homeOf(facts, name, at.scope);
    for (const each of valuesNamed(facts, home, name)) if (each.declared) each.value = undefined;
  });
}

/** In TypeScript a member must have been declared; in JavaScript, assigning to it is what makes it. */
function assignMember(
  target: ScriptNode,
  owner: Expr | undefined,
  meaning: Meaning | undefined,
  at: WalkPosition,
  source?: ScriptNode,
) {
  const { facts, deferred, typed } = at.file;
  const name = at.file.nameOf(field(target, "property"));
  if (!owner || name === undefined) return;
  // Unless the compiler is strict, `this` in an object's methods takes any member.
  const isLoose = owner === at.self && owner.is === "instance" && at.file.literals.has(membersOf(facts, owner) ?? -1);
  if (typed && !isLoose) return use(at, memberOf(owner, name, "value"), target.line);
  const isBinding = source !== undefined && at.file.text(source).startsWith(`${at.file.text(target)}.bind(`);
  if (isBinding) return;
  deferred.push(() => {
    const scope = membersOf(facts, owner);
    if (scope === undefined) return;
    const isBlank = source !== undefined && isNothing(source);
    if (name !== "prototype") addValue(at, scope, { name, line: target.line, ...settled(name, meaning) }, isBlank);
    else if (source?.type === "object" && meaning?.value) facts.scope(scope).type?.bases.push(meaning.value);
    else facts.scope(scope).open = true;
  });
}

export function assignTo(
  target: ScriptNode,
  meaning: Meaning | undefined,
  at: WalkPosition,
  source?: ScriptNode,
): void {
  if (target.type === "member_expression") {
    assignMember(target, valueAt(field(target, "object"), at), meaning, at, source);
  } else if (target.type === "subscript_expression") {
    visit(field(target, "index"), at);
    openUp(valueAt(field(target, "object"), at), at);
  } else if (target.type === "shorthand_property_identifier_pattern" || target.type === "identifier") {
    use(at, { is: "name", name: at.file.text(target), scope: at.scope, space: "value" }, target.line);
    assignName(target, meaning, at, source !== undefined && isNothing(source));
  } else visit(target, at);
}

function readAssignment(node: ScriptNode, at: WalkPosition): Meaning | undefined {
  const [target, source] = [field(node, "left"), field(node, "right")];
  if (!target) return undefined;
  const object = field(target, "object");
  const name = at.file.nameOf(field(target, "property") ?? target);
  const isMethod = at.file.nameOf(field(object, "property")) === "prototype";
  const meaning = visit(source, at, { name, bound: true, self: isMethod ? valueAt(object, at) : undefined });
  if (isExportsObject(target, at)) assignExport(undefined, target, meaning, at);
  else if (target.type === "member_expression" && isExportsObject(object, at)) {
    assignExport(name, target, meaning, at);
    const whole: Expr = { is: "name", name: "default", scope: at.file.exports };
    if (!at.file.typed) assignMember(target, whole, meaning, at, source);
  } else
    destructure(target, meaning, at, (each, part) => assignTo(each, part, at, each === target ? source : undefined));
  return meaning;
}

export const assignmentHandlers: NodeHandlers = {
  assignment_expression: readAssignment,
  augmented_assignment_expression(node, at) {
    const target = field(node, "left");
    const meaning = visit(field(node, "right"), at);
    if (target && node.tokens?.some((token) => /^(?:\|\||\?\?|&&)=$/.test(token))) assignTo(target, meaning, at);
    else visit(target, at);
    return undefined;
  },
};
