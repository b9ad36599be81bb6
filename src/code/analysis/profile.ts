import type { Facts, Use } from "../facts.js";
import { spell } from "../facts-builder.js";
import { isUnsupportedSource, sourceKindOf } from "../languages/registry.js";
import { statusOf, type UseStatus } from "../rules/status.js";
import type { FileGap, TreeChange } from "./change.js";
import { type Delta, deltaOf } from "./delta.js";
import { isReadable, mapAll, type Session } from "./session.js";
import { folderOf, foldersAbove, nameOf } from "./snapshot.js";
import { DEPENDS, type SourceFile, Tree } from "./tree.js";

/** A use that a change added, and that holds in that change alone. */
export interface UseSite {
  path: string;
  key: string;
  status: UseStatus;
  /** The names on which that depends. */
  names: string[];
}

/** What a change offers to others and needs of them. With two of these, most pairs are settled by a few look-ups. */
export interface ChangeProfile {
  deltas: Map<string, Omit<Delta, "uses">>;
  /** The `DEPENDS` keys whose answers it changes, whatever name was sought. */
  touches: string[];
  sites: UseSite[];
  /** The `DEPENDS` keys that its sites used. */
  dependencies: Set<string>;
  gaps: FileGap[];
}

/** The part of a large change that is worth reading. */
export interface Focus {
  paths: string[];
  /** Only uses that spell one of these, directly or through an alias, are followed. */
  words?: string[];
}

export async function profileOf(session: Session, change: TreeChange, focus: Focus): Promise<ChangeProfile> {
  const [before, after] = [new Tree(change.before, session), new Tree(change.after, session)];
  const gaps: FileGap[] = change.paths
    .filter((path) => isUnsupportedSource(path) && change.after.blob(path))
    .map((path) => ({ path, cause: "unsupported" }));
  const read = await session.map(focus.paths, (path) => {
    const [old, now] = mapAll([before, after], (tree) => tree.factsOf(path));
    const delta = deltaOf(isReadable(old) ? old : undefined, isReadable(now) ? now : undefined);
    const cause = isReadable(now) ? (now.damaged ? ("unparsable" as const) : undefined) : now?.unreadable;
    return { path, delta, cause, uses: isReadable(now) ? wanted(now, delta.uses, focus.words) : [] };
  });
  for (const { path, cause } of read) if (cause) gaps.push({ path, cause });

  const uses = read.flatMap(({ path, uses: own }) => own.map((use) => ({ path, use })));
  const sites = await session.map(uses, ({ path, use }): UseSite[] => {
    const { status, names } = statusOf(after, after.source(path) as SourceFile, use);
    return status.is === "sound" || status.is === "unimplemented"
      ? [{ path, key: use.key, status, names: [...names] }]
      : [];
  });
  const deltas = new Map(read.map(({ path, delta: { uses: _uses, ...delta } }) => [path, delta]));
  return {
    deltas,
    touches: touchesOf(change, deltas),
    sites: sites.flat(),
    dependencies: after.dependencies,
    gaps,
  };
}

export function sourcePathsOf({ paths }: TreeChange): string[] {
  return paths.filter((path) => sourceKindOf(path));
}

function wanted({ scopes }: Facts, uses: Use[], words: string[] | undefined): Use[] {
  if (!words) return uses;
  const spells = (text: string, among: string[]) => among.some((word) => text.includes(word));
  const aliases = scopes.flatMap(({ definitions }) => definitions.filter(({ value }) => spells(spell(value), words)));
  const all = [...new Set([...words, ...aliases.map(({ name }) => name)])];
  return uses.filter(({ target, implementer }) => implementer || spells(spell(target), all));
}

function touchesOf({ before, after, paths }: TreeChange, deltas: ChangeProfile["deltas"]): string[] {
  const touches = new Set<string>();
  const folders = new Set<string>();
  for (const path of paths) {
    touches.add(DEPENDS.onText(path));
    const stays = (before.blob(path) === undefined) === (after.blob(path) === undefined);
    if (deltas.get(path)?.whole || !stays) touches.add(DEPENDS.onFacts(path));
    if (stays) continue;
    touches
      .add(DEPENDS.onFile(path))
      .add(DEPENDS.onFilesIn(folderOf(path)))
      .add(DEPENDS.onFilesNamed(nameOf(path)));
    for (const folder of foldersAbove(path)) folders.add(folder);
  }
  for (const folder of folders) {
    touches.add(DEPENDS.onFilesBelow(folder));
    if (before.isFolder(folder) !== after.isFolder(folder)) touches.add(DEPENDS.onFolder(folder));
  }
  return [...touches];
}

/** The sites of `own` whose status `other` may change. */
export function sitesAtRisk(own: ChangeProfile, other: ChangeProfile): UseSite[] {
  if (own.sites.length === 0) return [];
  if (other.touches.some((key) => own.dependencies.has(key))) return own.sites;
  const changed = [...other.deltas]
    .filter(([path]) => own.dependencies.has(DEPENDS.onFacts(path)))
    .map(([, delta]) => delta.names);
  return changed.length === 0
    ? []
    : own.sites.filter(({ names }) => names.some((name) => changed.some((set) => set.has(name))));
}
