import { holdsModuleSettings, importNameOf, sourceKindOf } from "../languages/registry.js";
import type { TreeChange } from "./change.js";
import { type ChangeProfile, type Focus, sourcePathsOf } from "./profile.js";
import { isReadable, type Session } from "./session.js";
import { folderOf, IN_CONFLICT } from "./snapshot.js";
import { DEPENDS } from "./tree.js";

/** The files of a large change that a small one reads, shares, or could break: those that spell what it disturbed. */
export async function focusOn(
  session: Session,
  large: TreeChange,
  small: TreeChange,
  profile: ChangeProfile,
): Promise<Focus> {
  // A change to how modules are found can break any import.
  if (small.paths.some(holdsModuleSettings)) return { paths: sourcePathsOf(large) };
  const words = wordsOf(small, profile);
  const packages = new Set(
    [...profile.deltas.keys()].filter((path) => sourceKindOf(path)?.language.packageOf).map(folderOf),
  );
  const added = [...profile.deltas.values()].flatMap((delta) =>
    [...delta.added].filter((name) => !name.includes("\0")),
  );
  const paths = sourcePathsOf(large);
  const relevant = await session.map(paths, (path) => {
    if (profile.deltas.has(path) || profile.dependencies.has(DEPENDS.onFacts(path))) return true;
    const sought = packages.has(folderOf(path)) ? [...words, ...added] : words;
    const blob = large.after.blob(path);
    const text = sought.length > 0 && blob && blob !== IN_CONFLICT ? session.text(blob) : undefined;
    return isReadable(text) && sought.some((word) => text.includes(word));
  });
  return { paths: paths.filter((_, index) => relevant[index]), words };
}

function wordsOf(change: TreeChange, { deltas }: ChangeProfile): string[] {
  const words = new Set<string>();
  for (const [path, { disturbed, names, whole, types }] of deltas) {
    for (const name of disturbed) words.add(name.slice(name.lastIndexOf("\0") + 1));
    // A default export, a wildcard and a constructor are reached under other names than their own.
    const indirect = names.has("default") || names.has(sourceKindOf(path)?.language.constructorName ?? "");
    if (change.before.blob(path) && (whole || indirect)) words.add(importNameOf(path));
    // So are the types that extend a changed one.
    const inherited = types.some((name) => disturbed.has(name));
    if (change.before.blob(path) && (indirect || inherited)) for (const name of types) words.add(name);
  }
  words.delete("default");
  words.delete("");
  return [...words];
}
