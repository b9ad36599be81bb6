import { spell } from "../../facts-builder.js";
import { instanceOf, words } from "../common.js";
import { readAnnotation, withTypeParameters } from "./annotations.js";
import { bindTarget, readAssignment } from "./assignments.js";
import { readClass } from "./classes.js";
import { readExpression } from "./expressions.js";
import { bind, memberOf, nameIn, type PythonFrame, resultOf, unwrap } from "./frame.js";
import { readFunction } from "./functions.js";
import { readExports, readFromImport, readImport } from "./imports.js";
import { readPattern } from "./patterns.js";
import { argumentsOf, calleeOf, descendants, type PythonNode, part, parts } from "./syntax.js";
import { lastPart } from "./words.js";

const EXPECTS_EXCEPTION = words("suppress raises assertRaises assertRaisesRegex");

const READERS: Record<string, (frame: PythonFrame, node: PythonNode) => void> = {
  module: readChildren,
  block: readChildren,
  expression_statement: readChildren,
  ERROR: readChildren,
  if_statement: readBranches,
  elif_clause: readBranches,
  else_clause: readBranches,
  while_statement: readBranches,
  finally_clause: readBranches,
  assignment: readAssignment,
  augmented_assignment: readAugmented,
  import_statement: readImport,
  import_from_statement: readFromImport,
  future_import_statement: () => {},
  function_definition: (frame, node) => readFunction(frame, node, []),
  class_definition: (frame, node) => readClass(frame, node, []),
  decorated_definition: readDecorated,
  return_statement: readReturn,
  for_statement: readFor,
  try_statement: readTry,
  except_clause: readExcept,
  with_statement: readWith,
  match_statement: readMatch,
  global_statement: readGlobal,
  nonlocal_statement: readNonlocal,
  type_alias_statement: readTypeAlias,
};

export function readStatement(frame: PythonFrame, node: PythonNode | undefined): void {
  if (node) (READERS[node.type] ?? readExpression)(frame, node);
}

function readChildren(frame: PythonFrame, node: PythonNode): void {
  for (const child of node.children) readStatement(frame, child);
}

function readBranches(frame: PythonFrame, node: PythonNode): void {
  readChildren({ ...frame, conditional: true }, node);
}

/** `x += 1` needs an `x`, and so does not define one. */
function readAugmented(frame: PythonFrame, node: PythonNode): void {
  readExpression(frame, node);
  if (frame.source.text(part(node, "left")) === "__all__") readExports(frame, parts(node, "right"));
}

function readDecorated(frame: PythonFrame, node: PythonNode): void {
  const decorators = node.children.flatMap((child) => (child.type === "decorator" ? child.children : []));
  for (const each of decorators) {
    // `setter` is a member of the property, not of the property's value.
    if (/\.(?:set|get|dele)ter$/.test(frame.source.text(each))) readExpression(frame, each.children[0]);
    else readExpression(frame, each, frame.inClass ? undefined : { positional: 1 });
  }
  const definition = part(node, "definition");
  if (definition) (definition.type === "class_definition" ? readClass : readFunction)(frame, definition, decorators);
}

function readReturn(frame: PythonFrame, { children: [value] }: PythonNode): void {
  const result = readExpression(frame, value);
  if (value && value.type !== "none") frame.inFunction?.results.push(result);
}

function readFor(frame: PythonFrame, node: PythonNode): void {
  const inner = { ...frame, conditional: true };
  bindTarget(inner, part(node, "left"), { value: unwrap("list", readExpression(frame, part(node, "right"))) });
  readStatement(inner, part(node, "body"));
  readStatement(inner, part(node, "alternative"));
}

function exceptionNames({ source }: PythonFrame, nodes: PythonNode[]): string[] {
  return nodes
    .flatMap((node) => (node.type === "identifier" ? [node] : descendants(node, "identifier")))
    .map((node) => source.text(node));
}

function readTry(frame: PythonFrame, node: PythonNode): void {
  const caught = node.children
    .filter(({ type }) => type === "except_clause")
    .flatMap((clause) => (part(clause, "value") ? exceptionNames(frame, parts(clause, "value")) : ["BaseException"]));
  const inner = { ...frame, conditional: true };
  for (const child of node.children) {
    readStatement(child.field === "body" ? { ...inner, caught: [...frame.caught, ...caught] } : inner, child);
  }
}

function readExcept(frame: PythonFrame, node: PythonNode): void {
  const [first] = parts(node, "value");
  if (first?.type !== "as_pattern") return void readChildren(frame, node);
  bindTarget(frame, part(first, "alias"), { value: instanceOf(readExpression(frame, first.children[0])) });
  readStatement(frame, node.children.at(-1));
}

function readWith(frame: PythonFrame, node: PythonNode): void {
  const { source } = frame;
  const isAsync = source.facts.text.startsWith("async", node.start);
  const caught = [...frame.caught];
  for (const item of node.children[0]?.children ?? []) {
    const [value = item] = item.children;
    const [manager = value, alias] = value.type === "as_pattern" ? value.children : [];
    const entered = resultOf(memberOf(readExpression(frame, manager), isAsync ? "__aenter__" : "__enter__"));
    bindTarget(frame, alias, { value: isAsync ? unwrap("promise", entered) : entered });
    if (EXPECTS_EXCEPTION.has(lastPart(source.qualified(calleeOf(manager))))) {
      caught.push(...exceptionNames(frame, argumentsOf(manager)));
    }
  }
  readStatement({ ...frame, conditional: true, caught }, part(node, "body"));
}

function readMatch(frame: PythonFrame, node: PythonNode): void {
  for (const subject of parts(node, "subject")) frame.guards.narrowed.add(spell(readExpression(frame, subject)));
  const inner = { ...frame, conditional: true };
  for (const child of part(node, "body")?.children.flatMap((clause) => clause.children) ?? []) {
    (child.type === "case_pattern" ? readPattern : readStatement)(inner, child);
  }
}

function readGlobal(frame: PythonFrame, node: PythonNode): void {
  for (const name of node.children) frame.outer.set(frame.source.text(name), "global");
}

function readNonlocal(frame: PythonFrame, node: PythonNode): void {
  for (const name of node.children) {
    frame.outer.set(frame.source.text(name), "nonlocal");
    frame.source.use(frame, nameIn(frame, frame.source.text(name)), name);
  }
}

function readTypeAlias(frame: PythonFrame, node: PythonNode): void {
  const left = part(node, "left")?.children[0];
  const [name, parameters] = left?.type === "generic_type" ? left.children : [left];
  // The grammar also takes `type(x).y = z` for an alias.
  if (name?.type !== "identifier") return void readExpression(frame, part(node, "right"));
  bind(frame, name, { value: readAnnotation(withTypeParameters(frame, parameters), part(node, "right")) });
}
