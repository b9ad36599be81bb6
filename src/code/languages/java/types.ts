import type { Node } from "web-tree-sitter";
import type { Definition, Expr } from "../../facts.js";
import { boundOf, field, instanceOf, lineOf } from "../common.js";
import { childrenOf, type JavaFrame, memberOf, TYPE, textOf, used, visitChildren } from "./syntax.js";

export const isCapitalised = (name: string) => /^\p{Lu}/u.test(name);

/** A type as written, without annotations, type arguments or white space. */
export function erased(text: string): string {
  return text
    .replace(/@[\w.]+(?:\([^)]*\))?/g, "")
    .replace(/<.*>/s, "")
    .replace(/\s+/g, "");
}

/** A dotted name of a type. By convention the package ends before the first capital. */
export function qualifiedType(parts: string[], node: Node, frame: JavaFrame, absolute = false): Expr | undefined {
  const capital = parts.findIndex(isCapitalised);
  const first = capital < 0 ? parts.length - 1 : capital;
  const name = parts[first] ?? "";
  const root: Expr | undefined =
    first > 0 || absolute
      ? memberOf({ is: "module", spec: parts.slice(0, first).join(".") }, name, TYPE)
      : { is: "name", name, scope: frame.scope, space: TYPE };
  return parts
    .slice(first + 1)
    .reduce((owner, part) => used(memberOf(owner, part, TYPE), node, frame), used(root, node, frame));
}

export function namedType(node: Node, frame: JavaFrame): Expr | undefined {
  const text = textOf(node, frame);
  return text === "var" ? undefined : qualifiedType(erased(text).split("."), node, frame);
}

export function genericType(node: Node, frame: JavaFrame): Expr | undefined {
  const [name, typeArguments] = childrenOf(node);
  visitChildren(typeArguments, frame);
  return frame.visit(name, frame);
}

export function arrayOf(of: Expr | undefined, dimensions: Node | undefined, frame: JavaFrame): Expr | undefined {
  const depth = dimensions ? textOf(dimensions, frame).split("[").length - 1 : 0;
  let value = of;
  for (let level = 0; value && level < depth; level++) value = { is: "wrap", tag: "array", of: value };
  return value;
}

export function arrayType(node: Node, frame: JavaFrame): Expr | undefined {
  return arrayOf(valueOfType(field(node, "element"), frame), field(node, "dimensions"), frame);
}

export function valueOfType(node: Node | undefined, frame: JavaFrame): Expr | undefined {
  return instanceOf(frame.visit(node, frame));
}

/** Type variables hide types of their name. One with a single bound stands for that. */
export function declareTypeParameters(list: Node | undefined, frame: JavaFrame): void {
  let variable: Definition | undefined;
  for (const child of childrenOf(list).flatMap(childrenOf)) {
    if (child.type === "type_identifier")
      variable = frame.facts.define(frame.scope, { name: textOf(child, frame), line: lineOf(child), space: TYPE });
    else if (child.type !== "type_bound") frame.visit(child, frame);
    else {
      const bounds = childrenOf(child).map((bound) => frame.visit(bound, frame));
      if (variable && bounds.length === 1) variable.value = boundOf(bounds[0]);
    }
  }
}
