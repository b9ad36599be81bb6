import type { Definition, Expr } from "../../facts.js";
import { spell } from "../../facts-builder.js";
import { isLiteral, words } from "../common.js";
import { readAnnotation, readTypeComment } from "./annotations.js";
import { isSpecial } from "./builtins.js";
import { bind, type ClassInfo, isPermanent, memberOf, type PythonFrame, readOperand, receiverClass } from "./frame.js";
import { readExports } from "./imports.js";
import { descendants, type PythonNode, part } from "./syntax.js";

const UNPACKING = words("pattern_list tuple_pattern list_pattern tuple list list_splat_pattern list_splat");

export function readAssignment(frame: PythonFrame, node: PythonNode): void {
  const { source } = frame;
  const targets = [part(node, "left")];
  let right = part(node, "right");
  for (; right?.type === "assignment"; right = part(right, "right")) targets.push(part(right, "left"));
  const annotation = part(node, "type");
  const declared = annotation ? readAnnotation(frame, annotation) : readTypeComment(frame, node);
  const value = readOperand(frame, right);
  const isDeclared = annotation
    ? !/^(?:\w+\.)?(?:Final|ClassVar|TypeAlias)$/.test(source.text(annotation))
    : !!declared;
  const details = isDeclared ? { value: declared, declared: true } : { value: storedValue(frame, value) };
  for (const target of targets) {
    const definition = bindTarget(frame, target, details);
    if (!definition || !right) continue;
    if (right.type === "none" && !isDeclared) source.placeholders.add(definition);
    if (target?.type === "identifier") noteVariable(frame, definition, right);
    else if (!isDeclared) noteCopy(frame, definition, right);
  }
}

/** A function stored in a class becomes a method, and loses a parameter. Only its name can tell it from a class. */
function storedValue({ inClass }: PythonFrame, value: Expr | undefined): Expr | undefined {
  if (!inClass || (value?.is !== "name" && value?.is !== "member")) return value;
  return /^_*[A-Z]/.test(value.name) || (value.is === "name" && inClass.bound.has(value.name)) ? value : undefined;
}

function noteVariable(frame: PythonFrame, definition: Definition, right: PythonNode): void {
  const { source, inClass } = frame;
  const { name, line } = definition;
  if (name === "__all__") readExports(frame, [right]);
  if (name === "__slots__" && inClass) {
    for (const slot of descendants(right, "string").flatMap((each) => source.literal(each) ?? [])) {
      source.placeholders.add(defineAttribute(frame, inClass, { name: slot, line }));
    }
  }
  if (!isPermanent(frame)) return;
  if (inClass?.bases.some((base) => base.startsWith("enum.")) && !name.startsWith("_")) definition.slots = ["name"];
  else if (/^_*[A-Z][A-Z\d_]*$/.test(name)) noteConstant(frame, definition, right);
}

/** A constant that is set twice clashes only when the second value differs and is not made from the first. */
function noteConstant({ source, scope }: PythonFrame, definition: Definition, right: PythonNode): void {
  const key = `${scope} ${definition.name}`;
  const written = source.text(right);
  const literal = isLiteral(written);
  // One capital names a type variable or a matrix as often as a constant.
  if (!literal && /^_*[A-Z]$/.test(definition.name)) return;
  const text = (literal ? written : written.replace(/\s/g, "")).replaceAll("'", '"');
  const first = source.constants.get(key);
  if (!first) source.constants.set(key, { definition, text });
  else if (first.text !== text && (literal || !text.includes(definition.name))) {
    for (const each of [first.definition, definition]) each.slots = ["constant"];
  }
}

function noteCopy({ source, inFunction }: PythonFrame, definition: Definition, right: PythonNode): void {
  const parameter = right.type === "identifier" ? source.text(right) : "";
  if (inFunction?.name === "__init__" && inFunction.untyped.has(parameter)) {
    inFunction.owner?.copied.set(definition, parameter);
  }
}

/** Defines what a target names. Gives the definition when there is exactly one. */
export function bindTarget(
  frame: PythonFrame,
  target: PythonNode | undefined,
  details: Partial<Definition> = {},
): Definition | undefined {
  if (!target) return undefined;
  if (target.type === "identifier") return bind(frame, target, details);
  if (target.type === "attribute") return storeAttribute(frame, target, details);
  if (target.type === "as_pattern_target" || target.type === "parenthesized_expression") {
    return bindTarget(frame, target.children[0], details);
  }
  if (UNPACKING.has(target.type)) for (const child of target.children) bindTarget(frame, child);
  else readOperand(frame, target);
  return undefined;
}

function storeAttribute(frame: PythonFrame, target: PythonNode, details: Partial<Definition>): Definition | undefined {
  const { source } = frame;
  const [owner, attribute = target] = target.children;
  const [name, line] = [source.text(attribute), source.line(attribute)];
  const value = readOperand(frame, owner);
  const info = receiverClass(frame, owner);
  if (info && name === "__dict__") source.facts.scope(info.scope).open = true;
  if (info) return defineAttribute(frame, info, { name, line, ...details });
  const named = owner?.type === "identifier" ? source.classNamed(source.text(owner)) : undefined;
  if (named) defineAttribute(frame, named, { name, line });
  else if (value) source.patched.add(spell(memberOf(value, name)));
  return undefined;
}

export function defineAttribute({ source }: PythonFrame, { scope }: ClassInfo, definition: Definition): Definition {
  return source.facts.define(scope, isMangled(definition.name) ? { ...definition, private: true } : definition);
}

/** Python renames such a member after its class, so no base can supply it. */
export function isMangled(name: string): boolean {
  return name.startsWith("__") && !isSpecial(name);
}
