import { mapAll } from "../analysis/session.js";
import { nameOf } from "../analysis/snapshot.js";
import type { Tree } from "../analysis/tree.js";
import type { Definition } from "../facts.js";
import { maskSecrets } from "../secrets.js";
import type { MergeTrees } from "./pair.js";
import type { FileLine } from "./status.js";

/** What took the place of a definition or, with `line` 0, of a module. */
export interface Successor extends FileLine {
  name: string;
}

/** How many of the other side's files are searched for a definition that it moved. */
const FILES_SEARCHED = 30;
const LINES_COMPARED = 4;

/** Undefined unless one candidate stands out, since a wrong name would mislead more than none. */
export function successorOf(pair: MergeTrees, name: string, was: FileLine): Successor | undefined {
  return was.line === 0 ? movedModule(pair, was.path) : (renamed(pair, name, was) ?? moved(pair, name, was));
}

/** A definition's first lines, up to where its parameters end, without their secrets. */
export function declarationAt(tree: Tree, { path, line }: FileLine): string {
  let text = "";
  for (let next = line; next < line + 12; next++) {
    text += `\n${tree.line(path, next).trim()}`;
    if (text.split("(").length <= text.split(")").length) break;
  }
  return maskSecrets(text, path)
    .replaceAll("\n", " ")
    .replace(/\s*[{:]\s*$/, "")
    .trim()
    .slice(0, 200);
}

function renamed({ own, other }: MergeTrees, name: string, { path, line }: FileLine): Successor | undefined {
  const isOld = (definition: Definition) => definition.line === line && definition.name === name;
  const before = own.tree.source(path)?.facts.scopes.find(({ definitions }) => definitions.some(isOld));
  const old = before?.definitions.find(isOld);
  const scopes = other.tree.source(path)?.facts.scopes ?? [];
  const now = scopes.filter(({ label }) => label === before?.label).flatMap(({ definitions }) => definitions);
  if (!before || !old) return undefined;
  const known = new Set(before.definitions.map((definition) => definition.name));
  const fresh = [
    ...new Map(
      now
        .filter((each) => !known.has(each.name) && !each.signature === !old.signature)
        .map((each) => [each.name, each]),
    ).values(),
  ];
  const textOf = (tree: Tree, definition: Definition, offset: number) =>
    tree
      .line(path, definition.line + offset)
      .replaceAll(definition.name, "")
      .trim();
  const likenessOf = (definition: Definition) =>
    Array.from({ length: LINES_COMPARED }, (_, offset) => textOf(own.tree, old, offset)).filter(
      (text, offset) => /\w/.test(text) && text === textOf(other.tree, definition, offset),
    ).length;
  const [best, second] = fresh
    .map((each) => ({ ...each, likeness: likenessOf(each) }))
    .sort((a, b) => b.likeness - a.likeness);
  return best && best.likeness > (second?.likeness ?? 0) ? { path, line: best.line, name: best.name } : undefined;
}

function moved({ own, other }: MergeTrees, name: string, was: FileLine): Successor | undefined {
  if (other.change.paths.length > FILES_SEARCHED) return undefined;
  const text = own.tree.line(was.path, was.line).trim();
  const found = mapAll(other.change.paths, (path) => {
    const definitions =
      path === was.path ? [] : (other.tree.source(path)?.facts.scopes ?? []).flatMap((scope) => scope.definitions);
    const same = definitions.find((each) => each.name === name && other.tree.line(path, each.line).trim() === text);
    return same ? [{ path, line: same.line, name }] : [];
  }).flat();
  return found.length === 1 ? found[0] : undefined;
}

function movedModule({ other: { change } }: MergeTrees, path: string): Successor | undefined {
  const added = change.paths.filter((each) => !change.before.blob(each) && change.after.blob(each));
  const copies = added.filter((each) => change.after.blob(each) === change.before.blob(path));
  const [to, rival] = copies.length > 0 ? copies : added.filter((each) => nameOf(each) === nameOf(path));
  return to && !rival ? { path: to, line: 0, name: to } : undefined;
}
