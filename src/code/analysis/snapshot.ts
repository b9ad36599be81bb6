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
  readonly #groups = new Map<(path: string) => string, Map<string, string[]>>();

  constructor(files: { path: string; oid: string }[]) {
    this.blobs = new Map(files.map(({ path, oid }) => [path, oid]));
    this.#sorted = [...this.blobs.keys()].sort();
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

/** A tree as a few changes to a listed one, so that the merge of two independent changes needs no git. */
export class Snapshot {
  #conflicted: string | undefined;

  /** In `changes`, an empty blob id removes the file. */
  constructor(
    private readonly listing: Listing,
    private readonly changes: ReadonlyMap<string, string> = new Map(),
  ) {}

  with(changes: Iterable<readonly [path: string, blob: string]>): Snapshot {
    return new Snapshot(this.listing, new Map([...this.changes, ...changes]));
  }

  blob(path: string): string | undefined {
    return (this.changes.get(path) ?? this.listing.blobs.get(path)) || undefined;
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
    for (const path of this.listing.below(folder)) if (this.blob(path)) return true;
    return [...this.changes].some(([path, blob]) => blob && path.startsWith(`${folder}/`));
  }

  filesIn(folder: string): string[] {
    return this.#adjust(this.listing.group(folderOf, folder), (path) => folderOf(path) === folder);
  }

  filesNamed(name: string): string[] {
    return this.#adjust(this.listing.group(nameOf, name), (path) => nameOf(path) === name);
  }

  filesBelow(folder: string): string[] {
    return this.#adjust([...this.listing.below(folder)], (path) => folder === "" || path.startsWith(`${folder}/`));
  }

  #adjust(listed: string[], belongs: (path: string) => boolean): string[] {
    const changed = [...this.changes.keys()].filter(belongs);
    return changed.length === 0
      ? listed
      : [...new Set([...listed, ...changed])].filter((path) => this.blob(path)).sort();
  }
}
