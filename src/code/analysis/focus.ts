import { holdsModuleSettings, importNameOf, isUnsupportedSource, sourceKindOf } from "../languages/registry.js";
import type { Concern, TreeChange } from "./change.js";
import { changesAsManifest } from "./manifests.js";
import { type ChangeProfile, type Focus, keysOfPresence, sourcePathsOf } from "./profile.js";
import type { Session } from "./session.js";
import { folderOf, foldersAbove } from "./snapshot.js";
import { spellingAny } from "./spelling.js";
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
  const paths = sourcePathsOf(large);
  const isInFocus = focusOf(small, profile);
  const relevant = await session.map(paths, (path) => isInFocus(path, large, session));
  return { paths: paths.filter((_, index) => relevant[index]), words: wordsOf(small, profile) };
}

/** The files in focus, those whose text or presence the small change has read, and those that no rule can clear. */
export function concernOf(small: TreeChange, profile: ChangeProfile): Concern {
  if (small.paths.some(holdsModuleSettings)) return () => true;
  const { dependencies } = profile;
  const isInFocus = focusOf(small, profile);
  const hasUnsupported = small.paths.some(isUnsupportedSource);
  return (path, large, session) => {
    if (dependencies.has(DEPENDS.onFacts(path))) return true;
    if (dependencies.has(DEPENDS.onManifest(path)) && changesAsManifest(path, large, session)) return true;
    const comesOrGoes = !large.before.blob(path) || !large.after.blob(path);
    const turns = (folder: string) =>
      dependencies.has(DEPENDS.onFolder(folder)) && large.before.isFolder(folder) !== large.after.isFolder(folder);
    if (comesOrGoes && (keysOfPresence(path).some((key) => dependencies.has(key)) || foldersAbove(path).some(turns)))
      return true;
    if (isUnsupportedSource(path)) return hasUnsupported || isInFocus(path, large, session);
    return sourceKindOf(path) !== undefined && isInFocus(path, large, session);
  };
}

function focusOf(small: TreeChange, profile: ChangeProfile): Concern {
  const words = wordsOf(small, profile);
  const packages = new Set(
    [...profile.deltas.keys()].filter((path) => sourceKindOf(path)?.language.packageOf).map(folderOf),
  );
  const added = [...profile.deltas.values()].flatMap((delta) =>
    [...delta.added].filter((name) => !name.includes("\0")),
  );
  const [elsewhere, inPackage] = [spellingAny(words), spellingAny([...words, ...added])];
  return (path, { after }, session) => {
    if (profile.deltas.has(path) || profile.dependencies.has(DEPENDS.onFacts(path))) return true;
    return (packages.has(folderOf(path)) ? inPackage : elsewhere)(after, path, session);
  };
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
