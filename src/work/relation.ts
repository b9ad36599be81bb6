import { zip } from "../base/collections.js";
import type { Commit, Engine } from "../git/index.js";
import { hasLanded } from "../git/index.js";
import { type Attempt, orThrow } from "../model/errors.js";
import { measuredFrom } from "./landing.js";
import { commitsOf, type MeasuredWork, type Work } from "./work.js";

export interface Relations {
  /** Neither holds the other. */
  diverged: MeasuredWork[];
  /** One after the other on a shared branch, the earlier first. */
  sequences: [MeasuredWork, MeasuredWork][];
}

/** How other work stands to `work` in the history. What one built on the other, from a branch of its own, is in neither list. */
export async function relate(engine: Engine, work: MeasuredWork, others: MeasuredWork[]): Promise<Relations> {
  const relations: Relations = { diverged: [], sequences: [] };
  const { sha } = work.commit;
  const apart = others.filter(({ commit }) => commit.sha !== sha);
  const divergences = await engine.graph.divergences(
    sha,
    apart.map(({ commit }) => commit.sha),
  );
  const parted: MeasuredWork[] = [];
  for (const [other, { roots, forks }] of zip(apart, divergences.map(orThrow))) {
    const shared = work.line !== undefined && work.line === other.line;
    if (roots.length > 0 && !forks.includes(sha)) parted.push(other);
    else if (shared) relations.sequences.push(roots.length === 0 ? [other, work] : [work, other]);
  }
  const takenIn = await squashedInto(engine, work, parted);
  for (const other of parted)
    if (!takenIn.has(other) && (await squashedInto(engine, other, [work])).size === 0) relations.diverged.push(other);
  return relations;
}

/** Those of `others` that the commit from which `work` started held as a squash or a rebase. */
async function squashedInto(engine: Engine, work: MeasuredWork, others: MeasuredWork[]): Promise<Set<MeasuredWork>> {
  const landed = others.filter((other) => other.landed);
  if (landed.length === 0) return new Set();
  const start = orThrow((await engine.objects.commits([work.start]))[0] as Attempt<Commit>);
  const divergences = await engine.graph.divergences(
    start.sha,
    landed.map(({ commit }) => commit.sha),
  );
  // What was built on that commit differs from it by all that has landed since, which is dear to read.
  const suspects = zip(landed, divergences.map(orThrow)).flatMap(([other, { forks }]) =>
    forks.includes(start.sha) && other.commit.tree !== start.tree ? [] : other,
  );
  const held = await hasLanded(engine, (await engine.projector.land(start, commitsOf(suspects))).map(orThrow));
  return new Set(suspects.filter((_, index) => held[index]));
}

/** The part of the later change that came after the earlier one. A `base_commit` may lie before both. */
export async function partAfter(engine: Engine, earlier: Work, later: MeasuredWork): Promise<MeasuredWork> {
  const { sha } = earlier.commit;
  const startsAfter = later.start === sha || (await engine.graph.mergeBases(later.start, sha))[0] === sha;
  return startsAfter ? later : measuredFrom(engine, sha, later);
}
