import type { Node } from "web-tree-sitter";
import type { Call, Expr, KeyedEntry } from "../../facts.js";
import { untracedMember } from "../../facts-builder.js";
import { field, instanceOf, integerOf, lineOf } from "../common.js";
import {
  CONSTRUCTOR,
  childrenOf,
  type JavaFrame,
  METHOD,
  memberOf,
  nested,
  textOf,
  used,
  VALUE,
  visitChildren,
} from "./syntax.js";
import { isCapitalised, qualifiedType, valueOfType } from "./types.js";
import { bindPattern } from "./variables.js";

const QUALIFIED_TYPE = /^(?:[a-z]\w*\.)+[A-Z]\w*[a-z]\w*$/;

/** In an expression, a capitalised name may be a type or a constant. */
const spaceOf = (name: string) => (isCapitalised(name) ? undefined : VALUE);

export function identifier(node: Node, frame: JavaFrame): Expr | undefined {
  const name = textOf(node, frame);
  frame.reads.set(name, node.startIndex);
  return used({ is: "name", name, scope: frame.scope, space: spaceOf(name) }, node, frame);
}

export function fieldAccess(node: Node, frame: JavaFrame): Expr | undefined {
  const member = field(node, "field");
  if (!member) return undefined;
  const name = textOf(member, frame);
  const text = isCapitalised(name) ? textOf(node, frame) : "";
  if (QUALIFIED_TYPE.test(text)) return qualifiedType(text.split("."), member, frame);
  const owner = frame.visit(field(node, "object"), frame);
  return name === "this" ? instanceOf(owner) : used(memberOf(owner, name, spaceOf(name)), member, frame);
}

export function readArguments(node: Node, frame: JavaFrame): Call {
  const all = childrenOf(field(node, "arguments"));
  for (const argument of all) frame.visit(argument, frame);
  return { positional: all.length };
}

export function invocation(node: Node, frame: JavaFrame): Expr | undefined {
  const [object, method] = [field(node, "object"), field(node, "name")];
  if (!method) return undefined;
  const name = textOf(method, frame);
  const target: Expr | undefined = object
    ? memberOf(frame.visit(object, frame), name, METHOD)
    : { is: "name", name, scope: frame.scope, space: METHOD };
  frame.visit(field(node, "type_arguments"), frame);
  frame.facts.use(target ?? untracedMember(name), lineOf(method), { call: readArguments(node, frame) });
  return target && { is: "result", of: target };
}

export function constructorInvocation(node: Node, frame: JavaFrame): undefined {
  const keyword = field(node, "constructor");
  const target = keyword?.type === "this" ? memberOf(frame.self, CONSTRUCTOR) : frame.superclass;
  frame.visit(field(node, "object"), frame);
  frame.facts.use(target, lineOf(node), { call: readArguments(node, frame) });
}

export function methodReference(node: Node, frame: JavaFrame): undefined {
  const [owner, ...rest] = childrenOf(node);
  const value = frame.visit(owner, frame);
  const method = rest.at(-1);
  if (method?.type === "identifier") used(memberOf(value, textOf(method, frame), METHOD), method, frame);
}

export function cast(node: Node, frame: JavaFrame): Expr | undefined {
  frame.visit(field(node, "value"), frame);
  const [only, ...more] = node.childrenForFieldName("type").map((type) => valueOfType(type ?? undefined, frame));
  return more.length > 0 ? undefined : only;
}

export function arrayAccess(node: Node, frame: JavaFrame): Expr | undefined {
  const of = frame.visit(field(node, "array"), frame);
  frame.visit(field(node, "index"), frame);
  return of && { is: "unwrap", tag: "array", of };
}

export function instanceTest(node: Node, frame: JavaFrame): undefined {
  frame.visit(field(node, "left"), frame);
  bindPattern(field(node, "name"), valueOfType(field(node, "right"), frame), frame);
  frame.visit(field(node, "pattern"), frame);
}

export function switchOver(node: Node, frame: JavaFrame): undefined {
  const selector = frame.visit(field(node, "condition"), frame);
  visitChildren(field(node, "body"), { ...nested(frame, node), selector });
  frame.facts.distinct(casesOf(field(node, "body"), frame));
}

/** Patterns and their guards may repeat, and constants may not. */
function casesOf(body: Node | undefined, frame: JavaFrame): KeyedEntry[] {
  return childrenOf(body)
    .flatMap(childrenOf)
    .flatMap((label) => (label.type === "switch_label" ? childrenOf(label) : []))
    .filter(({ type }) => /^(?:identifier|field_access)$|_literal$/.test(type))
    .map((constant) => {
      const text = textOf(constant, frame);
      return { kind: "case", key: integerOf(text) ?? text, line: lineOf(constant), refused: true };
    });
}

/** A bare label is a constant of the enum that is switched over, and need not be in scope. */
export function switchLabel(node: Node, frame: JavaFrame): undefined {
  for (const label of childrenOf(node)) {
    if (label.type === "identifier") used(memberOf(frame.selector, textOf(label, frame), VALUE), label, frame);
    else frame.visit(label, frame);
  }
}
