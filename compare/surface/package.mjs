// What a program that installs the package can reach.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

/** The names in `export { a, b as c }`, and in `export interface d` and its like. */
function declaredNames(declarations) {
  const lists = [...declarations.matchAll(/^export (?:type )?{([^}]*)}/gm)].flatMap(([, list]) => list.split(","));
  const single = [...declarations.matchAll(/^export (?:declare )?\w+ (\w+)/gm)].map(([, name]) => name);
  return [...lists.flatMap((entry) => /\w+$/.exec(entry.trim()) ?? []), ...single];
}

export async function packageRows(checkout) {
  const { bin, exports } = JSON.parse(readFileSync(join(checkout, "package.json"), "utf8"));
  const library = await import(pathToFileURL(join(checkout, exports["."].default)).href);
  const types = declaredNames(readFileSync(join(checkout, exports["."].types), "utf8"));
  return [
    ["package commands", Object.keys(bin).map((name) => `.${name}`)],
    ["package entries", Object.keys(exports).map((entry) => `=${entry}`)],
    ["package values", Object.entries(library).map(([name, value]) => `.${name}:${typeof value}`)],
    ["package types", types.map((name) => `.${name}`)],
  ];
}
