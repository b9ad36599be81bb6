import type { TreeChange } from "../analysis/change.js";
import { mapAll } from "../analysis/session.js";
import { nameOf } from "../analysis/snapshot.js";
import type { Tree } from "../analysis/tree.js";

/** One side alone. */
export interface SideTree {
  change: TreeChange;
  tree: Tree;
}

/** The three trees that decide whether a problem is a conflict, from the view of one side. */
export interface MergeTrees {
  own: SideTree;
  other: SideTree;
  merged: Tree;
}

/** How many of the other side's new files are searched for one that it moved under a new name. */
const MAX_MOVES = 50;

/** Where the merge may have put one of a side's files: at its path, unless the other side moved it. */
export function mergedPaths({ other: { change }, merged }: MergeTrees, path: string): string[] {
  if (merged.snapshot.blob(path)) return [path];
  const carried = change.paths.filter(
    (to) => !change.before.blob(to) && merged.snapshot.blob(to) !== change.after.blob(to),
  );
  const named = carried.filter((to) => nameOf(to) === nameOf(path));
  const paths = (named.length > 0 ? named : carried).slice(0, MAX_MOVES);
  mapAll(paths, (to) => merged.source(to));
  return paths;
}
