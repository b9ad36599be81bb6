import { LRUCache } from "lru-cache";
import { sha256 } from "../../base/canonical.js";
import { holdsModuleSettings, importNameOf, isUnsupportedSource, sourceKindOf } from "../languages/registry.js";
import type { Concern, TreeChange } from "./change.js";
import { changesAsManifest } from "./manifests.js";
import { type ChangeProfile, type Focus, keysOfPresence, sourcePathsOf } from "./profile.js";
import { isReadable, type Session } from "./session.js";
import { folderOf, foldersAbove, IN_CONFLICT } from "./snapshot.js";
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

/** Which blobs spell one of some words. Work is asked about again and again with the same words. */
const spelling = new LRUCache<string, Map<string, boolean>>({ max: 300, memoMethod: () => new Map() });
const BLOBS_KNOWN = 2000;

function focusOf(small: TreeChange, profile: ChangeProfile): Concern {
  const words = wordsOf(small, profile);
  const packages = new Set(
    [...profile.deltas.keys()].filter((path) => sourceKindOf(path)?.language.packageOf).map(folderOf),
  );
  const added = [...profile.deltas.values()].flatMap((delta) =>
    [...delta.added].filter((name) => !name.includes("\0")),
  );
  const [elsewhere, inPackage] = [words, [...words, ...added]].map((sought) => ({
    sought,
    known: spelling.memo(sha256(sought.join("\0"))),
  })) as [Sought, Sought];
  return (path, { after }, session) => {
    if (profile.deltas.has(path) || profile.dependencies.has(DEPENDS.onFacts(path))) return true;
    const { sought, known } = packages.has(folderOf(path)) ? inPackage : elsewhere;
    const blob = sought.length > 0 && after.blob(path);
    if (!blob || blob === IN_CONFLICT) return false;
    let spells = known.get(blob);
    if (spells !== undefined) return spells;
    const text = session.text(blob);
    spells = isReadable(text) && sought.some((word) => text.includes(word));
    if (known.size >= BLOBS_KNOWN) known.clear();
    known.set(blob, spells);
    return spells;
  };
}

type Sought = { sought: string[]; known: Map<string, boolean> };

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
