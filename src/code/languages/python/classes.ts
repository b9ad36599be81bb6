import type { Expr } from "../../facts.js";
import { readAnnotation, withTypeParameters } from "./annotations.js";
import { MARKER_BASES } from "./builtins.js";
import { keepsClass } from "./decorators.js";
import { readExpression } from "./expressions.js";
import { isRecordDecorator, readFields } from "./fields.js";
import {
  bind,
  type ClassInfo,
  isPermanent,
  nestedFrame,
  type PythonFile,
  type PythonFrame,
  readBody,
} from "./frame.js";
import { noteUniqueValues } from "./keys.js";
import { calleeOf, type PythonNode, part } from "./syntax.js";

/** Stands for a base that is computed, and so may have any member. */
const COMPUTED_BASE: Expr = { is: "result", of: { is: "module", spec: "builtins" } };
const ABSTRACT_NAME = /^_*(?:Abstract|Base)(?![a-z])|(?:Base|Mixin|ABC)$/;

export function readClass(frame: PythonFrame, node: PythonNode, decorators: PythonNode[]): void {
  const { source } = frame;
  const [nameNode = node, body = node] = [part(node, "name"), part(node, "body")];
  const name = source.text(nameNode);
  const typed = withTypeParameters(frame, part(node, "type_parameters"));
  const header = part(node, "superclasses")?.children ?? [];
  const bases = header.filter(({ type }) => type !== "keyword_argument" && type !== "dictionary_splat");
  for (const option of header) if (!bases.includes(option)) readExpression(typed, option);
  const metaclass = source.qualified(source.keyword(header, "metaclass"));

  const inner = nestedFrame(typed, name);
  const scope = source.facts.scope(inner.scope);
  scope.type = { name, bases: bases.map((base) => readBase(typed, base)) };
  const baseNames = bases.map((base) => source.qualified(base.type === "subscript" ? base.children[0] : base));
  const info: ClassInfo = {
    name,
    line: source.line(nameNode),
    scope: inner.scope,
    bases: baseNames,
    abstract: metaclass === "abc.ABCMeta" || baseNames.some((base) => base === "abc.ABC" || base === "typing.Protocol"),
    bound: new Set(nestedClassNames(source, body)),
    receivers: [],
    copied: new Map(),
  };
  if (body !== node) readBody({ ...inner, inClass: info }, body);

  const names = decorators.map((each) => source.qualified(calleeOf(each)));
  noteUniqueValues(source, body, decorators);
  const rewritten =
    (metaclass !== "" && metaclass !== "abc.ABCMeta") ||
    !names.every((each) => keepsClass(each) || isRecordDecorator(each));
  if (rewritten) scope.open = true;
  settleConstructor(source, info, readFields(source, info, body, decorators), rewritten);
  source.classes.push(info);
  const value: Expr = { is: "scope", scope: inner.scope };
  bind(frame, nameNode, isPermanent(frame) && name !== "_" ? { value, slots: ["name"] } : { value });
}

function readBase(frame: PythonFrame, node: PythonNode): Expr {
  if (node.type === "subscript") for (const argument of node.children.slice(1)) readAnnotation(frame, argument);
  const base = readExpression(frame, node.type === "subscript" ? node.children[0] : node);
  return base?.is === "name" || base?.is === "member" ? base : COMPUTED_BASE;
}

/** A quoted annotation may name a nested class that is defined further down. */
function nestedClassNames(source: PythonFile, body: PythonNode): string[] {
  return body.children
    .map((node) => part(node, "definition") ?? node)
    .filter(({ type }) => type === "class_definition")
    .map((node) => source.text(part(node, "name")));
}

function settleConstructor(source: PythonFile, info: ClassInfo, synthesised: boolean, rewritten: boolean): void {
  const { definitions } = source.facts.scope(info.scope);
  const written = definitions.filter(({ name }) => name === "__init__");
  const unsure = rewritten || info.bound.has("__new__");
  for (const { signature } of written) if (signature && unsure) signature.unsure = true;
  // Calling an enum looks a member up, whatever its `__init__` takes.
  const isEnum = info.bases.some((base) => base.startsWith("enum."));
  if (!isEnum && (written.length > 0 || !(synthesised || unsure))) return;
  const parameters = synthesised && !unsure ? info.fields : undefined;
  definitions.push({ name: "__init__", line: info.line, signature: parameters && { parameters, receiver: true } });
}

/** Holds each class that looks concrete to the abstract members of its bases. */
export function claimImplementers(source: PythonFile): void {
  const extended = new Set(source.classes.flatMap(({ bases }) => bases));
  for (const { name, line, scope, bases, abstract } of source.classes) {
    const constructed = source.constructions.has(name);
    if (!constructed && (abstract || extended.has(name) || ABSTRACT_NAME.test(name))) continue;
    for (const [index, base] of source.facts.scope(scope).type?.bases.entries() ?? []) {
      if (!MARKER_BASES.has(bases[index] ?? "")) source.facts.use(base, line, { implementer: { is: "scope", scope } });
    }
  }
}
