import { isAttributesFile } from "./attributes.js";
import type { Change } from "./diffs.js";
import { Footprint } from "./footprint.js";
import { hidesHistory } from "./graph.js";

/** Where a piece of work can meet other changes. */
export interface Reach {
  /** What it changed since its fork. */
  own: Change[];
  footprint: Footprint;
  roots: string[];
  /** Its edits land at the paths where it made them. They do not where the tip moved or removed what it touches. */
  isInPlace: boolean;
  /** For other work with one merge base: the files that the tip added, any of which git may take for a rename. */
  destinations?: Set<string>;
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
  const hasOneBase = bases.length === 1 && !hidesHistory(roots);
  if (!hasOneBase || upstream.every(isHarmless)) return { own, footprint, roots, isInPlace: hasOneBase };
  const destinations = new Set(
    upstream.filter(({ status }) => status !== "M" && status !== "D").map(({ path }) => path),
  );
  return { own, footprint, roots, isInPlace: false, destinations };
}

/** Whether work lands after a move of the tip exactly as it did before, given that its history hangs on the tip as it did. */
export function outlasts({ own, footprint, isInPlace, destinations }: Reach, move: Change[]): boolean {
  // A file that is added or deleted can become part of a rename, or empty a folder together with the work's own deletions.
  const needsSameFiles = !isInPlace || own.some(({ status }) => status === "D");
  const isHarmless = ({ path, status }: Change) =>
    !footprint.touches(path) &&
    !destinations?.has(path) &&
    !isAttributesFile(path) &&
    !(needsSameFiles && status !== "M");
  return (isInPlace || destinations !== undefined) && move.every(isHarmless);
}
