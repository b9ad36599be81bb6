import type { Definition, Expr } from "../../facts.js";
import { assignExport, imported, required } from "./commonjs.js";
import { childOfType, field, hasToken, type ScriptNode } from "./syntax.js";
import { reference } from "./types.js";
import { define, type NodeHandler, type NodeHandlers, named, use, visit, type WalkPosition } from "./walk.js";

function bind(local: ScriptNode | undefined, value: Expr | undefined, at: WalkPosition, isType = false): void {
  const slots = ["import", isType ? "type" : "value"];
  if (local) define(at, { name: at.file.text(local), line: local.line, value, slots });
}

function take(module: Expr, name: string, line: number, at: WalkPosition): Expr {
  const value: Expr = { is: "member", of: module, name };
  use(at, value, line);
  return value;
}

const importStatement: NodeHandler = (node, at) => {
  if (at.scope === 0) at.file.systems.add("es");
  const legacy = childOfType(node, "import_require_clause");
  const source = field(legacy ?? node, "source");
  if (!source) return undefined;
  if (legacy) return void bind(legacy.children[0], required(source, at), at);
  const module = imported(source, at);
  const isType = hasToken(node, "type");
  for (const part of childOfType(node, "import_clause")?.children ?? []) {
    if (part.type === "identifier") bind(part, take(module, "default", part.line, at), at, isType);
    else if (part.type === "namespace_import") bind(part.children[0], module, at, isType);
    else {
      for (const each of part.children) {
        const value = take(module, at.file.nameOf(field(each, "name")) ?? "default", each.line, at);
        bind(field(each, "alias") ?? field(each, "name"), value, at, isType || hasToken(each, "type"));
      }
    }
  }
  return undefined;
};

/** Inside a namespace, every name is a member already. */
function publish(at: WalkPosition, definition: Definition): void {
  if (at.scope === 0) define(at, definition, at.file.exports);
}

function exportDeclaration(declaration: ScriptNode, isDefault: boolean, at: WalkPosition): void {
  const { definitions } = at.file.facts.scope(at.scope);
  const before = definitions.length;
  visit(declaration, at);
  for (const { name, line, space, slots } of definitions.slice(before)) {
    const value = named(name, at.scope, space);
    const taken = slots?.includes("value") ? ["export"] : undefined;
    publish(at, { name: isDefault ? "default" : name, line, space, value, slots: taken });
  }
}

function exportList(clause: ScriptNode, module: Expr | undefined, at: WalkPosition): void {
  for (const each of clause.children) {
    const name = at.file.nameOf(field(each, "name")) ?? "default";
    const value = module ? take(module, name, each.line, at) : named(name, at.scope);
    if (!module) use(at, value, each.line);
    const isType = hasToken(each, "type") || hasToken(clause.parent, "type");
    const slots = isType ? ["listed"] : ["listed", "export"];
    const definition = { name: at.file.nameOf(field(each, "alias")) ?? name, line: each.line, value, slots };
    if (at.scope === 0 || definition.name !== name) define(at, definition, at.scope || at.file.exports);
  }
}

function exportAll(node: ScriptNode, module: Expr, at: WalkPosition): void {
  const alias = childOfType(node, "namespace_export");
  const scope = at.file.facts.scope(at.scope || at.file.exports);
  const name = at.file.nameOf(alias?.children[0]) ?? "default";
  if (alias) publish(at, { name, line: node.line, value: module, slots: ["export"] });
  else scope.wildcards = [...(scope.wildcards ?? []), module];
}

/** A bare name may be a type as well as a value. */
function exportValue(node: ScriptNode, written: ScriptNode, at: WalkPosition): void {
  const value = written.type === "identifier" ? named(at.file.text(written), at.scope) : undefined;
  use(at, value, written.line);
  const meaning = value ? { value } : visit(written, at, { name: "default", bound: true });
  if (hasToken(node, "default")) publish(at, { name: "default", line: node.line, ...meaning, slots: ["export"] });
  else if (at.scope === 0) assignExport(undefined, node, meaning, at);
}

const exportStatement: NodeHandler = (node, at) => {
  if (at.scope === 0) at.file.systems.add("es");
  for (const child of node.children) if (child.type === "decorator") visit(child, at);
  const [declaration, source] = [field(node, "declaration"), field(node, "source")];
  const clause = childOfType(node, "export_clause");
  const module = source && imported(source, at);
  const value = node.children.at(-1);
  if (declaration) exportDeclaration(declaration, hasToken(node, "default"), at);
  else if (clause) exportList(clause, module, at);
  else if (module) exportAll(node, module, at);
  else if (value && !hasToken(node, "namespace")) exportValue(node, value, at);
  return undefined;
};

export const importHandlers: NodeHandlers = {
  import_statement: importStatement,
  export_statement: exportStatement,
  import_alias: ({ children: [local, source] }, at) => void bind(local, reference(source, at), at),
};
