import { Resolver } from "../analysis/resolver.js";
import { mapAll } from "../analysis/session.js";
import type { SourceFile, Tree } from "../analysis/tree.js";
import { definitionsIn } from "../analysis/values.js";
import type { Expr, Scope } from "../facts.js";

const FILES_TRIED = 40;

/**
 * Whether a type gets a member from where no look-up goes: a blanket impl, or an impl in another package.
 * It searches the repository, so it is asked only about a use that would otherwise be reported.
 */
export function isAddedElsewhere(tree: Tree, file: SourceFile, target: Expr): boolean {
  const { extenders, packageOf } = file.language;
  if (!extenders || packageOf || target.is !== "member" || target.space === "field") return false;
  const receiver = new Resolver(tree, file).evaluate(file, target.of);
  if (!("parts" in receiver)) return false;
  const filesWith = (word: string) => {
    const paths = tree.search(file.language, word).slice(0, FILES_TRIED);
    return mapAll(paths, (path) => tree.source(path) ?? []).flat();
  };
  const naming = filesWith(`fn ${target.name}`);
  const owners = naming.flatMap(({ facts }) =>
    facts.scopes.flatMap((scope) => (scope.type && definitionsIn(scope, target).length > 0 ? scope.type.name : [])),
  );
  const files = new Set([...naming, ...mapAll([...new Set(owners)], (name) => filesWith(`${name} for`)).flat()]);
  const extensions = [...files].flatMap((source) => source.facts.extensions.map((each) => ({ source, ...each })));
  return mapAll(extensions, ({ source, name, of, scope, blanket }) => {
    if (!blanket && !receiver.parts.some((part) => part.scope.type?.name === name)) return false;
    const resolver = new Resolver(tree, source);
    const extended = resolver.evaluate(source, of);
    if (!blanket && !("parts" in extended && extended.parts[0]?.scope === receiver.parts[0]?.scope)) return false;
    const parts = [{ file: source, scope: source.facts.scopes[scope] as Scope }];
    return resolver.members.of({ is: "instance", parts }, target).is === "found";
  }).includes(true);
}
