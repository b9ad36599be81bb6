import type { Expr } from "../../facts.js";
import { instanceOf, scopeOf } from "../common.js";
import type { ScriptNode } from "./syntax.js";
import { define, type FileWalk, type Meaning, named, use, type WalkPosition } from "./walk.js";

/** The export that stands for what `require` gives: the value assigned to `module.exports`, else all the exports. */
const WHOLE = "module.exports";

export function required(source: ScriptNode, at: WalkPosition): Expr {
  return { is: "member", of: imported(source, at), name: WHOLE };
}

/** A module that is loaded inside `try` may be absent. */
export function imported(source: ScriptNode, at: WalkPosition): Expr {
  const module: Expr = { is: "module", spec: at.file.nameOf(source) ?? "" };
  let around = source.parent;
  while (around && !(around.field === "body" && around.parent?.type === "try_statement")) around = around.parent;
  if (!around || at.file.typed) use(at, module, source.line);
  return module;
}

export function isExportsObject(node: ScriptNode | undefined, at: WalkPosition): boolean {
  if (!node || node.end - node.start > WHOLE.length) return false;
  const text = at.file.text(node);
  return text === WHOLE || text === "exports";
}

/** With no name, the value replaces the whole module, and is what a default import gets. */
export function assignExport(
  name: string | undefined,
  { line }: ScriptNode,
  meaning: Meaning | undefined,
  at: WalkPosition,
): void {
  const { exports, facts, systems } = at.file;
  const scope = facts.scope(exports);
  systems.add("exports");
  // `exports = module.exports = value` is one assignment.
  if (name === undefined && scope.definitions.some((each) => each.name === WHOLE && each.line === line)) return;
  const slots = at.scope === 0 && meaning?.signature && name ? ["export"] : undefined;
  define(at, { name: name ?? "default", line, ...meaning, slots }, exports);
  if (name !== undefined) return;
  const value = named("default", exports);
  define(at, { name: WHOLE, line, value }, exports);
  scope.wildcards = [...(scope.wildcards ?? []), value];
}

/** Lets either module system import a file written for the other. */
export function completeExports({ facts, exports, systems, typed }: FileWalk): void {
  const scope = facts.scope(exports);
  const lacks = (name: string) => !scope.definitions.some((each) => each.name === name);
  const value = instanceOf(scopeOf(exports));
  // Some builds make a lone default export the whole module.
  const isLone = !typed && scope.definitions.length === 1 && !lacks("default");
  if (lacks(WHOLE)) facts.define(exports, { name: WHOLE, line: 1, value: isLone ? undefined : value });
  if (systems.has("exports") && lacks("default")) facts.define(exports, { name: "default", line: 1, value });
}
