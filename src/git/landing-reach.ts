import { isAttributesFile } from "./attributes.js";
import { type Change, changedFiles } from "./diffs.js";
import { Footprint } from "./footprint.js";
import { hidesHistory } from "./graph.js";
import { mayAlterRenames, type RenameSources, type Renaming, renamingOf } from "./rename-risk.js";

/** Where a piece of work can meet other changes. */
export interface Reach {
  /** Its fork: the first merge base, where there are several. */
  base: string;
  /** What it changed since. */
  own: Change[];
  footprint: Footprint;
  roots: string[];
  /** Its edits land at the paths where it made them. They do not where the tip moved or removed what it touches. */
  isInPlace: boolean;
  /** For other work with one merge base: the files that the tip added, any of which git may take for a rename. */
  destinations?: Set<string>;
  /** What decides those renames, where that is a matter of single files. */
  renaming?: Renaming;
}

export function reachOf({
  bases,
  roots,
  own,
  upstream,
}: {
  bases: string[];
  roots: string[];
  own: Change[];
  upstream: Change[];
}): Reach {
  const footprint = new Footprint(own);
  const isHarmless = ({ path, status }: Change) =>
    !footprint.touches(path) || (status === "M" && footprint.at(path)?.status === "M");
  const [base = ""] = bases;
  const hasOneBase = bases.length === 1 && !hidesHistory(roots);
  if (!hasOneBase || upstream.every(isHarmless)) return { base, own, footprint, roots, isInPlace: hasOneBase };
  const destinations = new Set(
    upstream.filter(({ status }) => status !== "M" && status !== "D").map(({ path }) => path),
  );
  const lost = lostAmong(
    own,
    footprint,
    upstream.filter((change) => !isHarmless(change)),
  );
  const renaming = lost && renamingOf(lost, destinations, upstream);
  return { base, own, footprint, roots, isInPlace: false, destinations, renaming };
}

/** The files that the tip deleted, among those where it `met` the work. Undefined where directories play a part: one may have moved, or stands in a file's way. */
function lostAmong(own: Change[], footprint: Footprint, met: Change[]): Change[] | undefined {
  const addsTo = (folder: string) => own.some(({ status, path }) => status === "A" && path.startsWith(`${folder}/`));
  const isPlain = ({ kind, path }: Change) =>
    kind === "directory" ? !addsTo(path) : kind === "file" && footprint.at(path)?.kind === "file";
  if (own.some(({ kind }) => kind === "directory") || !met.every(isPlain)) return undefined;
  return changedFiles(met).filter(({ status }) => status === "D");
}

/** Whether work that changed the tip by `effect` does just that after a move, given that its history hangs on the tip as it did. */
export async function outlasts(
  sources: RenameSources,
  { footprint, isInPlace, destinations, renaming }: Reach,
  effect: Change[],
  move: Change[],
): Promise<boolean> {
  const thinned = effect.flatMap(({ status, path }) =>
    status === "D" ? path.slice(0, path.lastIndexOf("/") + 1) : [],
  );
  // A file that is added or deleted can become part of a rename, or decide whether the work's deletions empty a folder.
  const mayComeOrGo = (path: string) => (isInPlace || renaming) && !thinned.some((folder) => path.startsWith(folder));
  const written = renaming && new Footprint(effect);
  const isHarmless = ({ path, status }: Change) =>
    !footprint.touches(path) &&
    !(written ? written.touches(path) : destinations?.has(path)) &&
    !isAttributesFile(path) &&
    (status === "M" || mayComeOrGo(path));
  if (!(isInPlace || destinations) || !move.every(isHarmless)) return false;
  return !renaming || !(await mayAlterRenames(sources, renaming, [move]))[0];
}
