import type { Expr } from "../../facts.js";
import { canonical } from "./builtins.js";
import { bind, isPermanent, type PythonFrame } from "./frame.js";
import { type PythonNode, part, parts } from "./syntax.js";

const FORGIVING = ["ImportError", "ModuleNotFoundError", "Exception", "BaseException"];

export function readImport(frame: PythonFrame, node: PythonNode): void {
  for (const entry of parts(node, "name")) {
    const [path, alias] = entry.type === "aliased_import" ? entry.children : [entry];
    const top = path?.children[0];
    if (!path || !top) continue;
    need(frame, { is: "module", spec: specOf(frame, path) }, path);
    const spec = specOf(frame, alias ? path : top);
    bindImport(frame, alias ?? top, spec, { is: "module", spec });
  }
}

export function readFromImport(frame: PythonFrame, node: PythonNode): void {
  const from = part(node, "module_name");
  if (!from) return;
  const spec = specOf(frame, from);
  const module: Expr = { is: "module", spec };
  need(frame, module, from);
  if (node.children.some(({ type }) => type === "wildcard_import")) {
    const scope = frame.source.facts.scope(frame.scope);
    scope.wildcards = [...(scope.wildcards ?? []), module];
  }
  for (const entry of parts(node, "name")) {
    const [imported = entry, alias] = entry.type === "aliased_import" ? entry.children : [];
    const name = frame.source.text(imported);
    const value: Expr = { is: "member", of: module, name };
    need(frame, value, imported);
    bindImport(frame, alias ?? imported, `${spec}.${name}`, value);
  }
}

/** Each entry of `__all__` must be a name of the module, or a module below it. */
export function readExports(frame: PythonFrame, nodes: PythonNode[]): void {
  for (const node of nodes) {
    const name = frame.source.literal(node);
    if (name) frame.source.use(frame, { is: "member", of: { is: "module", spec: "" }, name }, node);
    else if (["list", "tuple", "binary_operator"].includes(node.type)) readExports(frame, node.children);
  }
}

function specOf({ source }: PythonFrame, node: PythonNode): string {
  return source.text(node).replace(/[\s\\]/g, "");
}

function need({ source, caught }: PythonFrame, target: Expr, node: PythonNode): void {
  if (!caught.some((name) => FORGIVING.includes(name))) source.facts.use(target, source.line(node));
}

function bindImport(frame: PythonFrame, node: PythonNode, qualified: string, value: Expr): void {
  const { imports } = frame.source;
  const name = frame.source.text(node);
  // Only the first import of a name can clash with a definition, since a repeat is harmless.
  bind(frame, node, isPermanent(frame) && !imports.has(name) ? { value, slots: ["name"] } : { value });
  if (!imports.has(name) || !frame.conditional) imports.set(name, canonical(qualified));
}
