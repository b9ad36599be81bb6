import { groupBy, memoized } from "../../base/collections.js";
import { partitionPoint } from "../../tasks/claims/sorted.js";
import { ASKED, type Reads, type Speller } from "./reads.js";

/** Stands for the blob of a file that a merge left in conflict. It exists, and nothing can be read from it. */
export const IN_CONFLICT = "!";

export const folderOf = memoized((path) => path.slice(0, Math.max(0, path.lastIndexOf("/"))));
export const nameOf = (path: string): string => path.slice(path.lastIndexOf("/") + 1);
export const pathIn = (folder: string, name: string): string => (folder ? `${folder}/${name}` : name);

/** The folders that hold a path, the nearest first and the root last. */
export function foldersAbove(path: string): string[] {
  const folders: string[] = [];
  for (let folder = path; folder !== ""; folders.push(folder)) folder = folderOf(folder);
  return folders;
}

const NONE: string[] = [];

/** Every file of one real tree. Many snapshots share it. */
export class Listing {
  readonly blobs: ReadonlyMap<string, string>;
  readonly #sorted: string[];
  readonly #groups = new Map<(path: string) => string, Map<string, string[]>>();

  /** With `before`, the `files` are changes to it, in which an empty id removes one. */
  constructor(files: Iterable<{ path: string; oid: string }>, before?: Listing) {
    const blobs = new Map(before?.blobs);
    const turned = new Set<string>();
    for (const { path, oid } of files) {
      if (blobs.has(path) !== (oid !== "")) turned.add(path);
      if (oid) blobs.set(path, oid);
      else blobs.delete(path);
    }
    this.blobs = blobs;
    const adjusted = (paths: string[], changed: Iterable<string>) =>
      [...new Set([...paths, ...changed])].filter((path) => blobs.has(path)).sort();
    if (before && turned.size === 0) {
      [this.#sorted, this.#groups] = [before.#sorted, before.#groups];
      return;
    }
    this.#sorted = adjusted(before ? before.#sorted : [], turned);
    // The lists that stay the same are shared, and so is all that is remembered of them.
    for (const [keyOf, earlier] of before ? before.#groups : []) {
      const groups = new Map(earlier);
      for (const [key, changed] of groupBy(turned, keyOf)) {
        const paths = adjusted(groups.get(key) ?? [], changed);
        if (paths.length > 0) groups.set(key, paths);
        else groups.delete(key);
      }
      this.#groups.set(keyOf, groups);
    }
  }

  below(folder: string): Generator<string> {
    return pathsBelow(this.#sorted, folder);
  }

  /** The paths for which `keyOf` gives `key`. */
  group(keyOf: (path: string) => string, key: string): string[] {
    let groups = this.#groups.get(keyOf);
    if (!groups) {
      groups = groupBy(this.#sorted, keyOf);
      this.#groups.set(keyOf, groups);
    }
    return groups.get(key) ?? NONE;
  }
}

/** Changes to a tree, in which an empty blob id removes the file. Each index is made when it is first asked for. */
class Layer {
  readonly blobs: ReadonlyMap<string, string>;
  readonly conflicted: string[] = [];
  readonly #groups = new Map<unknown, Map<string, string[]>>();
  #sorted: string[] | undefined;

  constructor(changes: Iterable<readonly [path: string, blob: string]>) {
    this.blobs = new Map(changes);
    for (const [path, blob] of this.blobs) if (blob === IN_CONFLICT) this.conflicted.push(path);
  }

  below(folder: string): string[] {
    this.#sorted ??= [...this.blobs.keys()].sort();
    return [...pathsBelow(this.#sorted, folder)];
  }

  group(keyOf: (path: string) => string, key: string): string[] | undefined {
    if (!this.#groups.has(keyOf)) this.#groups.set(keyOf, groupBy(this.blobs.keys(), keyOf));
    return this.#groups.get(keyOf)?.get(key);
  }
}

/** A tree as changes to a listed one, so that the merge of two independent changes needs no git. */
export class Snapshot {
  #conflicted: string | undefined;

  /** The latest of the `layers` comes first. */
  constructor(
    private readonly listing: Listing,
    private readonly layers: Layer[] = [],
    private readonly reads?: Reads,
  ) {}

  /** An empty blob id removes the file. */
  with(changes: Iterable<readonly [path: string, blob: string]>): Snapshot {
    return new Snapshot(this.listing, [new Layer(changes), ...this.layers], this.reads);
  }

  /** The same tree. It, and every one made from it, tells `reads` what it is asked. */
  noting(reads: Reads): Snapshot {
    return new Snapshot(this.listing, this.layers, reads);
  }

  /** The questions that an earlier tree may answer otherwise, given each path at which it differs and whether it had a file there. `manifests` are those that differ as such. */
  differingFrom(differences: ReadonlyMap<string, boolean>, manifests: string[]): Set<number> {
    const keys = new Set([...Array.from(differences.keys(), ASKED.blob), ...manifests.map(ASKED.manifest)]);
    const folders = new Set<string>();
    for (const [path, had] of differences) {
      if (had === (this.#blob(path) !== undefined)) continue;
      keys
        .add(ASKED.has(path))
        .add(ASKED.filesIn(folderOf(path)))
        .add(ASKED.filesNamed(nameOf(path)));
      for (const folder of foldersAbove(path)) folders.add(folder);
    }
    for (const folder of folders) {
      keys.add(ASKED.filesBelow(folder));
      if (!this.#holds(folder, (file) => differences.get(file) !== false)) keys.add(ASKED.isFolder(folder));
    }
    return keys;
  }

  blob(path: string): string | undefined {
    this.reads?.note(ASKED.blob(path));
    return this.#blob(path);
  }

  /** The blob of a file of which only the essence is read. */
  manifest(path: string): string | undefined {
    this.reads?.note(ASKED.manifest(path));
    return this.#blob(path);
  }

  has(path: string): boolean {
    this.reads?.note(ASKED.has(path));
    return this.#blob(path) !== undefined;
  }

  /** The paths that are in conflict, as one text. A tree's id does not tell them, since not every conflict has markers. */
  get conflicted(): string {
    this.#conflicted ??= this.layers
      .flatMap(({ conflicted }) => conflicted)
      .filter((path) => this.#blob(path) === IN_CONFLICT)
      .sort()
      .join("\0");
    return this.#conflicted;
  }

  isFolder(folder: string): boolean {
    // Where changes remove files, whether any is left depends on each of the others.
    const isEmptied = () => this.#changedBelow(folder).some((path) => !this.#blob(path));
    this.reads?.note(isEmptied() ? ASKED.filesBelow(folder) : ASKED.isFolder(folder));
    return this.#holds(folder, () => true);
  }

  filesIn(folder: string): string[] {
    this.reads?.note(ASKED.filesIn(folder));
    return this.#group(folderOf, folder);
  }

  filesNamed(name: string): string[] {
    this.reads?.note(ASKED.filesNamed(name));
    return this.#group(nameOf, name);
  }

  filesBelow(folder: string): string[] {
    this.reads?.note(ASKED.filesBelow(folder));
    return this.#adjust([...this.listing.below(folder)], this.#changedBelow(folder));
  }

  /** The files that hold a word, among those for which `kindOf` gives `kind`. That function must be the same each time. */
  filesSpelling(word: string, kindOf: (path: string) => string, kind: string, spells: Speller): string[] {
    this.reads?.noteSearch(word, spells);
    const paths = this.#group(kindOf, kind);
    const verdicts = spells(
      paths.map((path) => this.#blob(path) as string),
      word,
    );
    return paths.filter((_, index) => verdicts[index]);
  }

  #blob(path: string): string | undefined {
    for (const { blobs } of this.layers) {
      const blob = blobs.get(path);
      if (blob !== undefined) return blob || undefined;
    }
    return this.listing.blobs.get(path);
  }

  #changedBelow(folder: string): string[] {
    return this.layers.flatMap((layer) => layer.below(folder));
  }

  #holds(folder: string, counts: (path: string) => boolean): boolean {
    for (const path of this.listing.below(folder)) if (this.#blob(path) && counts(path)) return true;
    return this.#changedBelow(folder).some((path) => this.#blob(path) && counts(path));
  }

  #group(keyOf: (path: string) => string, key: string): string[] {
    let paths = this.listing.group(keyOf, key);
    for (const layer of this.layers) paths = this.#adjust(paths, layer.group(keyOf, key));
    return paths;
  }

  /** The very same list, unless a change adds or removes one of its files. */
  #adjust(listed: string[], changed: string[] | undefined): string[] {
    if (!changed?.some((path) => this.listing.blobs.has(path) === !this.#blob(path))) return listed;
    return [...new Set([...listed, ...changed])].filter((path) => this.#blob(path)).sort();
  }
}

function* pathsBelow(sorted: string[], folder: string): Generator<string> {
  const prefix = folder && `${folder}/`;
  let at = partitionPoint(sorted.length, (index) => (sorted[index] as string) < prefix);
  for (let path = sorted[at]; path?.startsWith(prefix); path = sorted[++at]) yield path;
}
