import { Resolver } from "../analysis/resolver.js";
import { mapAll } from "../analysis/session.js";
import type { SourceFile, Tree } from "../analysis/tree.js";
import type { Expr } from "../facts.js";

const FILES_TRIED = 30;

/**
 * Whether a file uses a member that its own type lacks and one of its subtypes has, as a mixin or a template method does.
 * It searches the repository, so it is asked only about a use that would otherwise be reported.
 */
export function isLeftToSubtype(tree: Tree, file: SourceFile, target: Expr): boolean {
  const unchecked = file.language.lateMembers === "always" || (file.language.lateMembers && file.facts.notes.unchecked);
  if (!unchecked || target.is !== "member") return false;
  const receiver = new Resolver(tree, file).evaluate(file, target.of);
  const owner = receiver.is === "instance" ? receiver.parts.find((part) => part.file === file)?.scope : undefined;
  if (!owner?.type?.name) return false;
  const paths = new Set([file.path, ...tree.search(file.language, owner.type.name).slice(0, FILES_TRIED)]);
  const files = mapAll([...paths], (path) => tree.source(path)).filter((each) => each !== undefined);
  const types = files.flatMap((each) =>
    each.facts.scopes.filter(({ type }) => type?.bases.length).map((scope) => ({ file: each, scope })),
  );
  return mapAll(types, (place) => {
    const { members } = new Resolver(tree, place.file);
    const inherits = members.lineage([place]).some(({ scope }) => scope === owner);
    return inherits && members.of({ is: "instance", parts: [place] }, target).is === "found";
  }).includes(true);
}
