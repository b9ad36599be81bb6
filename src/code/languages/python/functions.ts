import type { Definition, Expr, Signature } from "../../facts.js";
import { instanceOf } from "../common.js";
import { readAnnotation, withTypeParameters } from "./annotations.js";
import { isMangled } from "./assignments.js";
import { type Decoration, decorationOf } from "./decorators.js";
import {
  bind,
  type FunctionInfo,
  isPermanent,
  nestedFrame,
  noGuards,
  type PythonFrame,
  readBody,
  wrap,
} from "./frame.js";
import { readParameters } from "./parameters.js";
import { calleeOf, descendants, type PythonNode, part } from "./syntax.js";

const TAKES_CLASS = ["__new__", "__init_subclass__", "__class_getitem__"];

export function readFunction(frame: PythonFrame, node: PythonNode, decorators: PythonNode[]): void {
  const { source, inClass } = frame;
  const [nameNode = node, body] = [part(node, "name"), part(node, "body")];
  const name = source.text(nameNode);
  const decoration = decorationOf(
    decorators.map((each) => source.qualified(calleeOf(each))),
    name,
  );
  const typed = withTypeParameters(frame, part(node, "type_parameters"));
  const info: FunctionInfo = { name, owner: inClass, untyped: new Set(), results: [] };
  const inner: PythonFrame = { ...nestedFrame(typed, name), inFunction: info, caught: [] };
  if (!frame.inFunction) inner.guards = noGuards();
  if (inClass) inner.method = info;

  const { signature, first } = readParameters(frame, inner, part(node, "parameters"), typed);
  // A zope interface writes its methods as callers see them.
  const isStatic = decoration.kind === "static" || inClass?.bases.includes("zope.interface.Interface");
  if (!isStatic) takeReceiver(info, signature, first, decoration);
  for (const parameter of signature.parameters) if (!parameter.type) info.untyped.add(parameter.name);
  if (decoration.unsure) signature.unsure = true;
  const annotation = part(node, "return_type");
  const declared = readAnnotation(typed, annotation);
  readBody(inner, body);

  // A setter adds to its property, and says nothing new of it.
  if (decoration.kind === "accessor" && inClass?.bound.has(name)) return;
  const result = annotation ? declared : inferredResult(info, decoration);
  const isAsync = source.facts.text.startsWith("async", node.start) && !info.yields;
  const definition = bind(
    frame,
    nameNode,
    detailsOf(decoration, signature, isAsync ? wrap("promise", result) : result),
  );
  if (isPermanent(frame) && !decoration.repeatable) definition.slots = ["name"];
  if (inClass) markMember(frame, definition, decoration, body);
  if (/^__getattr(?:ibute)?__$/.test(name) && (inClass || frame.scope === 0)) openScope(frame, body);
}

function takeReceiver(info: FunctionInfo, signature: Signature, first: Definition | undefined, { kind }: Decoration) {
  if (!info.owner) return;
  const takesClass = kind === "class" || TAKES_CLASS.includes(info.name);
  if (!takesClass) signature.receiver = true;
  if (!first) return;
  const [receiver] = signature.parameters.splice(0, 1);
  info.receiver = first.name;
  const type: Expr = { is: "scope", scope: info.owner.scope };
  // A mixin may declare the class that it is mixed into. A type variable stands for its own class.
  if (receiver?.type && !/^(?:[\w.]*[Tt]ype\[)?_?(?:T|T[A-Z]\w*|Self)\]?$/.test(receiver.type)) return;
  first.value = takesClass ? type : instanceOf(type);
  if (!takesClass) info.owner.receivers.push(first);
}

function inferredResult({ results, yields }: FunctionInfo, { kind, unsure }: Decoration): Expr | undefined {
  return results.length === 1 && !yields && (kind === "property" || !unsure) ? results[0] : undefined;
}

function detailsOf(decoration: Decoration, signature: Signature, result: Expr | undefined): Partial<Definition> {
  if (decoration.kind === "property") return { value: result, declared: true };
  if (decoration.kind === "opaque" || decoration.kind === "accessor") return {};
  return { signature, returns: decoration.changesResult ? undefined : result };
}

function markMember(
  frame: PythonFrame,
  definition: Definition,
  { abstract }: Decoration,
  body: PythonNode | undefined,
): void {
  const isStub = frame.source.text(body?.children.at(-1)) === "...";
  if (isMangled(definition.name)) definition.private = true;
  if (!frame.inClass || !(abstract || (isStub && frame.inClass.bases.includes("typing.Protocol")))) return;
  definition.required = true;
  frame.inClass.abstract = true;
}

/** `__getattr__` may supply any name, and very likely supplies those that it spells out. */
function openScope({ source, scope }: PythonFrame, body: PythonNode | undefined): void {
  source.facts.scope(scope).open = true;
  for (const node of body ? descendants(body, "string") : []) {
    const name = source.literal(node);
    if (name && /^\w+$/.test(name))
      source.placeholders.add(source.facts.define(scope, { name, line: source.line(node) }));
  }
}
