import type { Node } from "web-tree-sitter";
import type { Expr } from "../../facts.js";
import { field, lineOf } from "../common.js";
import { type GoBlock, ONCE } from "./block.js";

/** What a package at this path may call itself, the likeliest first. */
function namesFor(path: string): string[] {
  const [last = "", previous] = path.split("/").reverse();
  const versioned = previous !== undefined && /^v\d+$/.test(last);
  const stem = (versioned ? previous : last).replace(/\.v\d+$/, "").replace(/^go-|[-.]go$/g, "");
  const parts = stem.split(/[-.]/);
  const names = [parts.join(""), ...(versioned ? [last] : []), parts.join("_"), ...parts.reverse()];
  return names.filter((name) => /^\w+$/.test(name));
}

export function readImport(file: GoBlock, node: Node): void {
  const { facts } = file;
  const spec = file.text(field(node, "path")).slice(1, -1);
  const [alias, line] = [file.text(field(node, "name")), lineOf(node)];
  const scope = facts.scope(file.scope);
  const value: Expr = { is: "module", spec };
  facts.use(value, line);
  if (alias === "_") return;
  if (alias === ".") {
    scope.wildcards = [...(scope.wildcards ?? []), value];
    return;
  }
  const names = alias ? [alias] : namesFor(spec);
  const spelled = names.find((name) => new RegExp(`(?<![\\w./])${name}\\.\\p{Lu}`, "u").test(facts.text));
  // A package whose name cannot be guessed may be what any unresolved qualifier means.
  if (!alias && !spelled && spec.split("/")[0]?.includes(".")) scope.open = true;
  const name = spelled ?? names[0];
  // cgo's `C` may be repeated and left unused, and has whatever its C code has.
  const rules = spec === "C" ? {} : { value, mustBeUsed: true, slots: scope.open && !spelled ? undefined : ONCE };
  if (name) facts.define(file.scope, { name, line, ...rules });
}
