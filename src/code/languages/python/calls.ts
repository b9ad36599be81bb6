import type { Call, Expr } from "../../facts.js";
import { spell } from "../../facts-builder.js";
import { readAnnotation } from "./annotations.js";
import { defineAttribute } from "./assignments.js";
import { type Construction, memberOf, type PythonFrame, readOperand, receiverClass, resultOf } from "./frame.js";
import { readExports } from "./imports.js";
import { noteKeys } from "./keys.js";
import { argumentsOf, calleeOf, type PythonNode } from "./syntax.js";

const PATCH = /(?:^|\.)mock\.patch$|^mocker\.patch$/;
const PATCH_OBJECT = /(?:^|\.)mock\.patch\.object$|^mocker\.patch\.object$|^monkeypatch\.setattr$/;

export function readCall(frame: PythonFrame, node: PythonNode): Expr | undefined {
  const { source } = frame;
  const [callee, args] = [calleeOf(node), argumentsOf(node)];
  if (callee === node) return undefined;
  const name = source.qualified(callee);
  if (name === "typing.cast") {
    for (const each of [callee, ...args.slice(1)]) readOperand(frame, each);
    return readAnnotation(frame, args[0]);
  }
  const { call, given } = readArguments(frame, args);
  const target = readOperand(frame, callee, call);
  const [first] = given.positional;
  if (name === "super") return superOf(frame, args.length === 0 ? undefined : first);
  if (callee.type === "identifier" && /^_*[A-Z]/.test(name)) {
    const known = source.constructions.get(name) ?? [];
    known.push(call.spread ? { positional: [], keywords: given.keywords } : given);
    source.constructions.set(name, known);
  }
  readReflection(frame, name, args, first);
  return resultOf(target);
}

function readArguments(frame: PythonFrame, args: PythonNode[]): { call: Call; given: Construction } {
  const { source } = frame;
  const given: Construction = { positional: [], keywords: new Map() };
  let spread = false;
  for (const argument of args) {
    const value = readOperand(frame, argument);
    if (argument.type === "keyword_argument") given.keywords.set(source.text(argument.children[0]), value);
    else if (source.facts.text[argument.start] === "*") spread = true;
    else given.positional.push(value);
  }
  if (given.keywords.size > 0) noteKeys(source, args);
  const call: Call = { positional: given.positional.length };
  if (given.keywords.size > 0) call.keywords = [...given.keywords.keys()];
  if (spread) call.spread = true;
  return { call, given };
}

function superOf({ method }: PythonFrame, named: Expr | undefined): Expr | undefined {
  const of: Expr | undefined = named ?? (method?.owner && { is: "scope", scope: method.owner.scope });
  return of && { is: "super", of };
}

/** Calls that test, make or name things at run time. */
function readReflection(frame: PythonFrame, name: string, args: PythonNode[], subject: Expr | undefined): void {
  const { source, guards } = frame;
  const attribute = source.literal(args[1]);
  const info = receiverClass(frame, args[0]);
  switch (name) {
    case "isinstance":
    case "issubclass":
    case "self.assertIsInstance":
      guards.narrowed.add(spell(subject));
      break;
    case "hasattr":
    case "getattr":
      if (attribute) guards.probed.add(attribute);
      break;
    case "setattr":
    case "object.__setattr__":
      if (info && attribute)
        defineAttribute(frame, info, { name: attribute, line: source.line(args[1] as PythonNode) });
      else if (info) source.facts.scope(info.scope).open = true;
      else if (frame.scope === 0 && !attribute) openClass(frame, source.text(args[0]));
      break;
    case "vars":
    case "locals":
      if (info) source.facts.scope(info.scope).open = true;
      else if (args.length === 0 && (frame.inClass || frame.scope === 0)) source.facts.scope(frame.scope).open = true;
      break;
    case "globals":
      source.facts.scope(0).open = true;
      break;
    case "exec":
      if (args.length === 1) source.facts.scope(frame.scope).open = true;
      break;
    case "__all__.append":
    case "__all__.extend":
      readExports(frame, args);
      break;
    default:
      if (!source.keyword(args, "create") && !source.keyword(args, "raising")) readPatch(frame, name, args, subject);
  }
}

function openClass({ source }: PythonFrame, name: string): void {
  const info = source.classNamed(name);
  if (info) source.facts.scope(info.scope).open = true;
}

/** A mock refuses to replace what does not exist. */
function readPatch(frame: PythonFrame, name: string, [first, second]: PythonNode[], subject: Expr | undefined): void {
  if (!first || !name.includes("patch")) return;
  const { source } = frame;
  const attribute = source.literal(second);
  if (second && attribute && PATCH_OBJECT.test(name)) source.use(frame, memberOf(subject, attribute), second);
  const [spec, ...members] = (PATCH.test(name) && source.literal(first)?.split(".")) || [];
  let target: Expr | undefined = spec ? { is: "module", spec } : undefined;
  for (const member of members) {
    target = memberOf(target, member);
    source.use(frame, target, first);
  }
}
