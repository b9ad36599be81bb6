import type { Expr } from "../../facts.js";
import { field, type ScriptNode } from "./syntax.js";
import { type Meaning, memberOf, use, visit, type WalkPosition } from "./walk.js";

/** Takes each name, or in an assignment each member, that a pattern gives a value. */
export type Binder = (target: ScriptNode, meaning: Meaning | undefined) => void;

export function destructure(
  pattern: ScriptNode | undefined,
  meaning: Meaning | undefined,
  at: WalkPosition,
  bind: Binder,
): void {
  if (!pattern) return;
  switch (pattern.type) {
    case "object_pattern":
      for (const property of pattern.children) takeProperty(property, meaning?.value, at, bind);
      return;
    case "array_pattern":
    case "rest_pattern":
      for (const element of pattern.children) destructure(element, undefined, at, bind);
      return;
    case "assignment_pattern":
    case "object_assignment_pattern":
      visit(field(pattern, "right"), at);
      destructure(field(pattern, "left"), at.file.typed ? meaning : undefined, at, bind);
      return;
    default:
      bind(pattern, meaning);
  }
}

function takeProperty(property: ScriptNode, owner: Expr | undefined, at: WalkPosition, bind: Binder): void {
  const isPair = property.type === "pair_pattern";
  const target = isPair ? field(property, "value") : property;
  const key = isPair ? field(property, "key") : (field(property, "left") ?? property);
  if (key?.type === "computed_property_name") visit(key, at);
  const value = memberOf(owner, at.file.nameOf(key), "value");
  // In JavaScript, a default says that the property may be absent.
  if (at.file.typed || !target?.type.endsWith("assignment_pattern")) use(at, value, property.line);
  destructure(target, { value }, at, bind);
}
