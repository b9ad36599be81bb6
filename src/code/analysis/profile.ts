import { memoized } from "../../base/collections.js";
import { isTestFile, isUnsupportedSource, lightLanguageOf, sourceKindOf } from "../languages/registry.js";
import type { FileGap, TreeChange } from "./change.js";
import type { Delta } from "./delta.js";
import type { FileProfile, FileProfiles } from "./file-profile.js";
import { changesAsManifest } from "./manifests.js";
import { Session } from "./session.js";
import type { UseSite } from "./sites.js";
import { folderOf, foldersAbove, nameOf } from "./snapshot.js";
import { DEPENDS } from "./tree.js";

/** What a change offers to others and needs of them. With two of these, most pairs are settled by a few look-ups. */
export interface ChangeProfile {
  deltas: Map<string, Omit<Delta, "uses">>;
  /** The `DEPENDS` keys whose answers it changes, whatever name was sought. */
  touches: string[];
  /** The `DEPENDS` keys whose answers it changes only for some names. */
  named: { key: string; names: Set<string> }[];
  /** The files that have sites. */
  users: FileProfile[];
  /** The `DEPENDS` keys that those sites used. */
  dependencies: Set<string>;
  gaps: FileGap[];
}

/** The part of a large change that is worth reading. */
export interface Focus {
  paths: string[];
  /** Only uses that spell one of these, directly or through an alias, are followed. */
  words?: string[];
}

export async function profileOf(profiles: FileProfiles, change: TreeChange, focus: Focus): Promise<ChangeProfile> {
  const files = [...(await profiles.of(change, focus.paths, focus.words))];
  const unsupported = change.paths.filter((path) => isUnsupportedSource(path) && change.after.blob(path));
  const deltas = new Map(files.map(([path, { delta }]) => [path, delta]));
  const session = new Session(profiles.sources);
  const manifests = await session.map(change.paths, (path) =>
    changesAsManifest(path, change, session) ? [DEPENDS.onManifest(path)] : [],
  );
  const byNameOnly = new Set(files.flatMap(([path, file]) => (isSoughtByName(change, path, file) ? path : [])));
  const keysOf = (path: string) => [
    DEPENDS.onFacts(path),
    ...(byNameOnly.has(path) ? [DEPENDS.onFilesIn(folderOf(path))] : []),
  ];
  const dependencies = new Set<string>();
  for (const [, file] of files) for (const key of file.dependencies) dependencies.add(key);
  return {
    deltas,
    touches: [...manifests.flat(), ...touchesOf(change, deltas, byNameOnly)],
    named: [...deltas].flatMap(([path, { names }]) =>
      names.size > 0 ? keysOf(path).map((key) => ({ key, names })) : [],
    ),
    users: files.map(([, file]) => file).filter(({ sites }) => !sites.isEmpty),
    dependencies,
    gaps: [
      ...unsupported.map((path): FileGap => ({ path, cause: "unsupported" })),
      ...files.flatMap(([path, { cause }]) => (cause ? [{ path, cause }] : [])),
    ],
  };
}

/** The changed files whose names are resolved. */
export function sourcePathsOf({ paths }: TreeChange): string[] {
  return paths.filter((path) => sourceKindOf(path) && !lightLanguageOf(path));
}

/** The `DEPENDS` keys whose answers always change when this file is added or removed. */
export const keysOfPresence = memoized((path) => {
  const lists = [DEPENDS.onFilesIn(folderOf(path)), DEPENDS.onFilesNamed(nameOf(path))];
  return [DEPENDS.onFile(path), ...lists, ...foldersAbove(path).map(DEPENDS.onFilesBelow)];
});

/**
 * Whether a file joins a package that has others. Such a file is only ever sought by a name that it declares.
 * One that leaves is not like that: a merge may take the other side's edits along to its new place.
 */
function isSoughtByName({ before, after }: TreeChange, path: string, { delta, cause }: FileProfile): boolean {
  const language = sourceKindOf(path)?.language;
  if (!language?.outline || cause || before.has(path) || !after.has(path)) return false;
  // Programs that share a folder are told from a package by how many have one.
  if (delta.names.has("main")) return false;
  const isMember = (other: string) =>
    sourceKindOf(other)?.language === language && (isTestFile(path) || !isTestFile(other));
  return before.filesIn(folderOf(path)).some(isMember);
}

function touchesOf(
  { before, after, paths }: TreeChange,
  deltas: ChangeProfile["deltas"],
  byNameOnly: Set<string>,
): string[] {
  const touches = new Set<string>();
  const folders = new Set<string>();
  for (const path of paths) {
    const stays = before.has(path) === after.has(path);
    if ((deltas.get(path)?.whole || !stays) && !byNameOnly.has(path)) touches.add(DEPENDS.onFacts(path));
    if (stays) continue;
    const listing = byNameOnly.has(path) ? DEPENDS.onFilesIn(folderOf(path)) : undefined;
    for (const key of keysOfPresence(path)) if (key !== listing) touches.add(key);
    for (const folder of foldersAbove(path)) folders.add(folder);
  }
  for (const folder of folders)
    if (before.isFolder(folder) !== after.isFolder(folder)) touches.add(DEPENDS.onFolder(folder));
  return [...touches];
}

/** The sites of `own` whose status `other` may change. */
export function sitesAtRisk(own: ChangeProfile, other: ChangeProfile): UseSite[] {
  if (own.users.length === 0) return [];
  const touched = other.touches.filter((key) => own.dependencies.has(key));
  const read = other.named.filter(({ key }) => own.dependencies.has(key));
  if (touched.length + read.length === 0) return [];
  return own.users.flatMap(({ sites, dependencies }) => {
    if (touched.some((key) => dependencies.has(key))) return sites.all();
    const changed = read.filter(({ key }) => dependencies.has(key));
    const isAtRisk = ({ names }: { names: string[] }) =>
      names.some((name) => changed.some((each) => each.names.has(name)));
    return changed.length > 0 && isAtRisk(sites) ? sites.all().filter(isAtRisk) : [];
  });
}
