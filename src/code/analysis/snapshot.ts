import { groupBy } from "../../base/collections.js";
import { partitionPoint } from "../../tasks/claims/sorted.js";

/** Stands for the blob of a file that a merge left in conflict. It exists, and nothing can be read from it. */
export const IN_CONFLICT = "!";

export const folderOf = (path: string): string => path.slice(0, Math.max(0, path.lastIndexOf("/")));
export const nameOf = (path: string): string => path.slice(path.lastIndexOf("/") + 1);
export const pathIn = (folder: string, name: string): string => (folder ? `${folder}/${name}` : name);

/** The folders that hold a path, the nearest first and the root last. */
export function foldersAbove(path: string): string[] {
  const folders: string[] = [];
  for (let folder = path; folder !== ""; folders.push(folder)) folder = folderOf(folder);
  return folders;
}

/** Every file of one real tree. Many snapshots share it. */
export class Listing {
  readonly blobs: ReadonlyMap<string, string>;
  readonly #sorted: string[];
  readonly #groups: Map<(path: string) => string, Map<string, string[]>>;

  /** With `before`, the `files` are changes to it, in which an empty id removes one. */
  constructor(files: Iterable<{ path: string; oid: string }>, before?: Listing) {
    const blobs = new Map(before?.blobs);
    let hasSamePaths = before !== undefined;
    for (const { path, oid } of files) {
      hasSamePaths &&= blobs.has(path) === (oid !== "");
      if (oid) blobs.set(path, oid);
      else blobs.delete(path);
    }
    this.blobs = blobs;
    this.#sorted = before && hasSamePaths ? before.#sorted : [...blobs.keys()].sort();
    this.#groups = before && hasSamePaths ? before.#groups : new Map();
  }

  *below(folder: string): Generator<string> {
    const prefix = folder && `${folder}/`;
    let at = partitionPoint(this.#sorted.length, (index) => (this.#sorted[index] as string) < prefix);
    for (let path = this.#sorted[at]; path?.startsWith(prefix); path = this.#sorted[++at]) yield path;
  }

  /** The paths for which `keyOf` gives `key`. */
  group(keyOf: (path: string) => string, key: string): string[] {
    let groups = this.#groups.get(keyOf);
    if (!groups) {
      groups = groupBy(this.#sorted, keyOf);
      this.#groups.set(keyOf, groups);
    }
    return groups.get(key) ?? [];
  }
}

/** The questions that a snapshot can be asked besides a file's content, whose key is its path. */
const ASKED = {
  isFolder: (folder: string) => `\0d${folder}`,
  filesIn: (folder: string) => `\0i${folder}`,
  filesBelow: (folder: string) => `\0b${folder}`,
  filesNamed: (name: string) => `\0n${name}`,
};

/** Past this many answers that differ between its trees, starting afresh is cheaper than remembering them. */
const MOST_DIFFERING = 2000;

/** What was asked of several trees that are taken for one. Whatever was worked out from them holds for all, unless it is spoilt. */
export class Reads {
  /** Something was asked on which the trees differ. */
  isSpoilt = false;
  readonly #asked = new Set<string>();
  readonly #differing = new Set<string>();

  note(key: string): void {
    this.#asked.add(key);
    if (this.#differing.has(key)) this.isSpoilt = true;
  }

  /** Takes in one more tree, unless it differs from one of the others in something that was asked. */
  extend(differing: string[]): boolean {
    if (this.isSpoilt || this.#differing.size + differing.length > MOST_DIFFERING) return false;
    if (differing.some((key) => this.#asked.has(key))) return false;
    for (const key of differing) this.#differing.add(key);
    return true;
  }
}

/** A tree as a few changes to a listed one, so that the merge of two independent changes needs no git. */
export class Snapshot {
  #conflicted: string | undefined;

  /** In `changes`, an empty blob id removes the file. */
  constructor(
    private readonly listing: Listing,
    private readonly changes: ReadonlyMap<string, string> = new Map(),
    private readonly reads?: Reads,
  ) {}

  with(changes: Iterable<readonly [path: string, blob: string]>): Snapshot {
    return new Snapshot(this.listing, new Map([...this.changes, ...changes]), this.reads);
  }

  /** The same tree. It, and every one made from it, tells `reads` what it is asked. */
  noting(reads: Reads): Snapshot {
    return new Snapshot(this.listing, this.changes, reads);
  }

  /** The questions that an earlier tree may answer otherwise, given each path at which it differs and whether it had a file there. */
  differingFrom(differences: ReadonlyMap<string, boolean>): string[] {
    const keys = new Set(differences.keys());
    for (const [path, had] of differences) {
      if (had === (this.#blob(path) !== undefined)) continue;
      keys.add(ASKED.filesIn(folderOf(path))).add(ASKED.filesNamed(nameOf(path)));
      for (const folder of foldersAbove(path).filter((each) => !keys.has(ASKED.filesBelow(each)))) {
        keys.add(ASKED.filesBelow(folder));
        if (!this.#holds(folder, (file) => differences.get(file) !== false)) keys.add(ASKED.isFolder(folder));
      }
    }
    return [...keys];
  }

  blob(path: string): string | undefined {
    this.reads?.note(path);
    return this.#blob(path);
  }

  /** The paths that are in conflict, as one text. A tree's id does not tell them, since not every conflict has markers. */
  get conflicted(): string {
    this.#conflicted ??= [...this.changes]
      .flatMap(([path, blob]) => (blob === IN_CONFLICT ? path : []))
      .sort()
      .join("\0");
    return this.#conflicted;
  }

  isFolder(folder: string): boolean {
    // Where changes remove files, whether any is left depends on each of the others.
    const isEmptied = [...this.changes].some(([path, blob]) => !blob && path.startsWith(`${folder}/`));
    this.reads?.note(isEmptied ? ASKED.filesBelow(folder) : ASKED.isFolder(folder));
    return this.#holds(folder, () => true);
  }

  filesIn(folder: string): string[] {
    this.reads?.note(ASKED.filesIn(folder));
    return this.#adjust(this.listing.group(folderOf, folder), (path) => folderOf(path) === folder);
  }

  filesNamed(name: string): string[] {
    this.reads?.note(ASKED.filesNamed(name));
    return this.#adjust(this.listing.group(nameOf, name), (path) => nameOf(path) === name);
  }

  filesBelow(folder: string): string[] {
    this.reads?.note(ASKED.filesBelow(folder));
    return this.#adjust([...this.listing.below(folder)], (path) => folder === "" || path.startsWith(`${folder}/`));
  }

  #blob(path: string): string | undefined {
    return (this.changes.get(path) ?? this.listing.blobs.get(path)) || undefined;
  }

  #holds(folder: string, counts: (path: string) => boolean): boolean {
    for (const path of this.listing.below(folder)) if (this.#blob(path) && counts(path)) return true;
    return [...this.changes].some(([path, blob]) => blob && path.startsWith(`${folder}/`) && counts(path));
  }

  #adjust(listed: string[], belongs: (path: string) => boolean): string[] {
    const changed = [...this.changes.keys()].filter(belongs);
    return changed.length === 0
      ? listed
      : [...new Set([...listed, ...changed])].filter((path) => this.#blob(path)).sort();
  }
}
