import { LRUCache } from "lru-cache";
import { extended, perOwner, zip } from "../base/collections.js";
import { pace } from "../base/pace.js";
import { type Attempt, failed, orThrow } from "../model/errors.js";
import { changesAttributes } from "./attributes.js";
import { type Change, isEdit } from "./diffs.js";
import type { Engine } from "./engine.js";
import { hidesHistory } from "./graph.js";
import type { Reach } from "./landing-reach.js";
import { type FileConflict, hasLines, type Merge } from "./merge-output.js";
import type { MergeRequest } from "./merger.js";
import type { Turn } from "./projector.js";
import { type Commit, flatName, type Shadow } from "./shadow.js";

/** Work that is merged after other work. */
interface Sequence extends Turn {
  /** Of the later work. */
  reach: Reach;
}

/** A file that both sides edit. Its versions are blob ids. */
interface SharedEdit {
  path: string;
  base: string;
  ours: string;
  theirs: string;
}

/** Each later commit merged onto its landing, as far as the landing plays a part. The landings have one tip. */
export function mergeAfter(engine: Engine, sequences: Sequence[]): Promise<Attempt<Merge>[]> {
  const shared = sequences.map(({ landing, reach }) => {
    const met = editedByBoth(landing.changes, landing.roots, reach);
    const isMarked = (file: FileConflict) => hasLines(file) && met?.some(([{ path }]) => path === file.path);
    const hasHidden = landing.merge.conflicts.some((file) => reach.footprint.touches(file.path) && !isMarked(file));
    // With no history of their own in common, the merge base is the later work's fork.
    return hasHidden ? undefined : met?.map(([ours, theirs]) => sharedEdit(theirs, ours, theirs));
  });
  return mergeEach(engine, sequences, shared, (turns) => engine.projector.inTurn(turns));
}

/** Each later commit merged into its landing's work itself, as far as the two play a part. The landings have one tip. */
export async function mergeDirectly(engine: Engine, sequences: Sequence[]): Promise<Attempt<Merge>[]> {
  const { graph, projector } = engine;
  const reaches = await projector.reaches(sequences.map(({ landing }) => landing));
  const since = new Map<string, Set<string>>();
  const isNoNewer = async (fork: string, other: string, tip: Commit) => {
    if (!since.has(other)) since.set(other, new Set((await graph.commitsSince(other, tip.sha)).map(({ sha }) => sha)));
    return !since.get(other)?.has(fork);
  };
  const editsOf = async ({ landing: { tip, roots }, reach: later }: Sequence, earlier: Reach) => {
    const met = earlier.isInPlace ? editedByBoth(earlier.own, roots, later) : undefined;
    if (!met) return undefined;
    // The merge base is the older of the two forks.
    if (earlier.base === later.base || (await isNoNewer(earlier.base, later.base, tip)))
      return met.map(([ours, theirs]) => sharedEdit(ours, ours, theirs));
    if (await isNoNewer(later.base, earlier.base, tip))
      return met.map(([ours, theirs]) => sharedEdit(theirs, ours, theirs));
    return undefined;
  };
  const shared: (SharedEdit[] | undefined)[] = [];
  for (const [sequence, reach] of zip(sequences, reaches))
    shared.push(failed(reach) ? undefined : await editsOf(sequence, reach).catch(() => undefined));
  return mergeEach(engine, sequences, shared, (turns) => projector.directly(turns));
}

/** Undefined where the two can meet in any other way than by edits, which no rename concerns. */
function editedByBoth(changes: Change[], roots: string[], later: Reach): [ours: Change, theirs: Change][] | undefined {
  const { footprint } = later;
  const isOwnHistory = roots.length > 0 && !hidesHistory(roots) && !roots.some((root) => later.roots.includes(root));
  if (!later.isInPlace || !isOwnHistory || changesAttributes(changes)) return undefined;
  const met = changes.filter(({ path }) => footprint.touches(path)).map((ours) => [ours, footprint.at(ours.path)]);
  return met.flat().every((change) => change && isEdit(change)) ? (met as [Change, Change][]) : undefined;
}

function sharedEdit({ path, before }: Change, ours: Change, theirs: Change): SharedEdit {
  return { path, base: before, ours: ours.after, theirs: theirs.after };
}

/** By their blobs and parent. Most of a branch's files stay as they are from one of its commits to the next. */
const flatCommitsIn = perOwner(
  (_shadow: Shadow) =>
    new LRUCache<string, string>({ maxSize: 2_000_000, sizeCalculation: (_sha, key) => 200 + key.length }),
);

/** Where two sides only edit the same files, git merges those alone, at a cost that does not grow with the repository. */
async function mergeEach(
  { attributes, drivers, merger, shadow }: Engine,
  turns: Turn[],
  shared: (SharedEdit[] | undefined)[],
  mergeWhole: (turns: Turn[]) => Promise<Attempt<Merge>[]>,
): Promise<Attempt<Merge>[]> {
  if (!turns[0]) return [];
  // Attributes go by a file's name, so under its other name it must merge alike.
  const ofTip = await attributes.of(turns[0].landing.tip.tree);
  const namesOf = (edits: SharedEdit[] = []) => edits.flatMap(({ path }, place) => [path, flatName(place)]);
  const names = shadow.inputs.renormalizes ? [] : [...new Set(shared.flatMap(namesOf))];
  const driverOf = new Map(zip(names, await drivers.of(ofTip, names)));
  const narrow = zip(turns, shared).flatMap(([turn, edits]) =>
    edits?.length && namesOf(edits).every((name) => driverOf.get(name) === "text") ? [{ turn, edits }] : [],
  );

  const commits = flatCommitsIn(shadow);
  const requests: MergeRequest[] = [];
  for (const { edits } of narrow) {
    await pace();
    const commitOf = (side: "base" | "ours" | "theirs", parents: string[]) => {
      const blobs = edits.map((edit) => edit[side]);
      const key = `${blobs} ${parents}`;
      const sha = commits.get(key) ?? shadow.commit(shadow.flatTree(blobs), parents).sha;
      commits.set(key, sha);
      return sha;
    };
    const base = commitOf("base", []);
    requests.push({ ours: commitOf("ours", [base]), theirs: commitOf("theirs", [base]), attributes: ofTip });
  }
  const isNarrow = new Set(narrow.map(({ turn }) => turn));
  const whole = turns.filter((turn) => !isNarrow.has(turn));
  const [ofFiles, ofTrees] = await Promise.all([merger.many(requests), whole.length > 0 ? mergeWhole(whole) : []]);
  const merges = new Map(zip(whole, ofTrees));
  for (const [{ turn, edits }, merge] of zip(narrow, ofFiles))
    merges.set(turn, failed(merge) ? merge : withPaths(merge, edits));
  return turns.map((turn) => merges.get(turn) as Attempt<Merge>);
}

function withPaths(merge: Merge, edits: SharedEdit[]): Merge {
  const only = edits.map(({ path }) => path);
  const conflicts = merge.conflicts
    .map((file) => extended(file, { path: only[Number(file.path)] as string, storedAs: file.path }))
    .sort((a, b) => (a.path < b.path ? -1 : 1));
  return extended(merge, { conflicts, only });
}

/** For each merge, what it changes in the tip on which it was made. A merge of some files gives just those, as it leaves them. */
export async function resultsOf(
  { diffs, shadow }: Engine,
  merged: { tip: Commit; merge: Merge }[],
): Promise<Change[][]> {
  const spans = merged.map(({ tip, merge }) => ({
    from: merge.only ? shadow.emptyTree : tip.tree,
    to: merge.tree,
    trees: true,
  }));
  return zip(merged, (await diffs.many(spans)).map(orThrow)).map(([{ merge }, changes]) =>
    merge.only ? zip(changes, merge.only).map(([change, path]) => ({ ...change, path })) : changes,
  );
}
