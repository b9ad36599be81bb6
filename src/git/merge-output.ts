import { Cursor } from "./bytes.js";

export interface FileConflict {
  /** The path as a user knows it. */
  path: string;
  /** git's names for what went wrong, such as `contents` or `modify/delete`. */
  kinds: string[];
  /** The blob on each side; absent where that side has no such file. */
  base?: string;
  ours?: string;
  theirs?: string;
  submodule: boolean;
  symlink: boolean;
  /** Its name in the trees of a merge of some files alone. */
  storedAs?: string;
}

export interface Merge {
  /** The two commits, which are also the labels of the conflict markers in `tree`. */
  ours: string;
  theirs: string;
  tree: string;
  /** Sorted by path, and empty exactly when the merge is clean. */
  conflicts: FileConflict[];
  /** Set where only these files were merged. The two commits and `tree` then hold nothing else, each under its `flatName`. */
  only?: string[];
}

/** Whether git could mark the conflict in the file's text. */
export function hasLines({ ours, theirs, submodule, symlink, kinds }: FileConflict): boolean {
  return ours !== undefined && theirs !== undefined && !submodule && !symlink && !kinds.includes("binary");
}

const STAGES = { 1: "base", 2: "ours", 3: "theirs" } as const;

/**
 * Reads the whole records of `merge-tree --stdin --messages -z`. With `|` for NUL, each is
 * `<1 if clean>|<tree>|(<mode> <oid> <stage>\t<path>|)*|(<n>|<path>|×n<kind>|<message>|)*|`.
 */
export function parseMerges(output: Buffer, pairs: { ours: string; theirs: string }[]): Merge[] {
  const cursor = new Cursor(output);
  const merges: Merge[] = [];
  for (const { ours, theirs } of pairs) {
    const merge = parseMerge(() => cursor.until("\0"), ours, theirs);
    if (!merge) break;
    merges.push(merge);
  }
  return merges;
}

function parseMerge(next: () => string | undefined, ours: string, theirs: string): Merge | undefined {
  const [status, tree] = [next(), next()];
  if ((status !== "0" && status !== "1") || !tree) return undefined;
  const files = new Map<string, FileConflict>();
  // git moves a file that is in a directory's way to `path~<side>`.
  const realPath = (path: string) => path.split(`~${ours}`)[0]?.split(`~${theirs}`)[0] ?? path;
  const fileAt = (path: string) => {
    const file = files.get(path) ?? { path, kinds: [], submodule: false, symlink: false };
    files.set(path, file);
    return file;
  };

  for (let entry = next(); entry; entry = next()) {
    const tab = entry.indexOf("\t");
    const [mode, oid, stage] = entry.slice(0, tab).split(" ");
    const file = fileAt(realPath(entry.slice(tab + 1)));
    file[STAGES[Number(stage) as 1 | 2 | 3]] = oid;
    file.submodule ||= mode === "160000";
    file.symlink ||= mode === "120000";
  }

  // The record ends with an empty field, except that git 2.39 puts advice on submodules there.
  let count = next();
  for (; count !== undefined && /^\d+$/.test(count); count = next()) {
    const paths: string[] = [];
    while (paths.length < Number(count)) {
      const path = next();
      if (path === undefined) return undefined;
      paths.push(realPath(path));
    }
    const [kind] = [/^CONFLICT ?\((.*)\)$/.exec(next() ?? "")?.[1], next()];
    if (!kind || status === "1") continue;
    const listed = paths.filter((path) => files.has(path));
    // Some clashes, such as a directory renamed two ways, list no file and are named only here.
    for (const path of listed.length > 0 ? listed : paths) {
      const { kinds } = fileAt(path);
      if (!kinds.includes(kind)) kinds.push(kind);
    }
  }
  if (count === undefined) return undefined;
  if (status === "0" && files.size === 0) fileAt(".");
  return { ours, theirs, tree, conflicts: [...files.values()].sort((a, b) => (a.path < b.path ? -1 : 1)) };
}
