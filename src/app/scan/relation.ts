import { zip } from "../../base/collections.js";
import type { Engine } from "../../git/engine.js";
import { hasLanded } from "../../git/landed.js";
import type { Commit } from "../../git/objects.js";
import { type Attempt, orThrow } from "../../model/errors.js";
import type { CommittedWork } from "./work.js";

export interface Relations {
  /** Neither holds the other. */
  diverged: CommittedWork[];
  /** One after the other on a shared branch, the earlier first. */
  sequences: [CommittedWork, CommittedWork][];
}

/** How other work stands to `work` in the history. What one built on the other, from a branch of its own, is in neither list. */
export async function relate(engine: Engine, work: CommittedWork, others: CommittedWork[]): Promise<Relations> {
  const relations: Relations = { diverged: [], sequences: [] };
  const { sha } = work.edit.party.commit;
  const apart = others.filter(({ edit }) => edit.party.commit.sha !== sha);
  const divergences = await engine.graph.divergences(
    sha,
    apart.map(({ edit }) => edit.party.commit.sha),
  );
  for (const [other, { roots, forks }] of zip(apart, divergences.map(orThrow))) {
    const shared = work.line !== undefined && work.line === other.line;
    if (roots.length > 0 && !forks.includes(sha)) {
      if (!(await tookInSquash(engine, work, other)) && !(await tookInSquash(engine, other, work)))
        relations.diverged.push(other);
    } else if (shared) relations.sequences.push(roots.length === 0 ? [other, work] : [work, other]);
  }
  return relations;
}

/** Whether `work` started from a commit that held `other` as a squash or a rebase. */
async function tookInSquash(engine: Engine, work: CommittedWork, other: CommittedWork): Promise<boolean> {
  if (!other.landed) return false;
  const start = orThrow((await engine.objects.commits([work.edit.start]))[0] as Attempt<Commit>);
  const landings = (await engine.projector.land(start, [other.edit.party.commit])).map(orThrow);
  return (await hasLanded(engine, landings))[0] === true;
}
