import { perOwner, zip } from "../base/collections.js";
import type { Engine, Landing } from "../git/index.js";
import { changedFiles, hasLanded } from "../git/index.js";
import type { Attempt } from "../model/errors.js";
import { failed, orThrow, succeeds } from "../model/errors.js";
import type { BaseView } from "./survey.js";
import type { AnyWork, MeasuredWork, Work } from "./work.js";
import { commitsOf } from "./work.js";

/** Each piece of work landed on the base. Undefined where it only looks stale because it was squashed and the base moved on. */
export function pendingLandings(git: BaseView, works: Work[]): Promise<Attempt<Landing | undefined>[]> {
  return unlanded(git, works, ({ merge }) => merge.conflicts.length > 0);
}

/** The same, and undefined for all the suspects that have landed. */
async function unlanded(
  { view, base }: BaseView,
  works: Work[],
  isSuspect: (landing: Landing) => boolean = () => true,
): Promise<Attempt<Landing | undefined>[]> {
  const landings = await view.engine.projector.land(base.commit, commitsOf(works));
  const suspects = landings.filter(succeeds).filter(isSuspect);
  const verdicts = await hasLanded(view.engine, suspects);
  const landed = new Set<Attempt<Landing>>(suspects.filter((_, index) => verdicts[index]));
  return landings.map((landing) => (landed.has(landing) ? undefined : landing));
}

export async function landedAmong(git: BaseView, works: Work[]): Promise<Set<AnyWork>> {
  const landings = await unlanded(git, works);
  return new Set(works.filter((_, index) => !landings[index]));
}

/** The files that each piece of work would change by landing, with both paths of a rename. None once it has landed. */
export async function changedPaths(git: BaseView, works: Work[]): Promise<Attempt<string[]>[]> {
  return (await unlanded(git, works)).map((landing) =>
    !landing || failed(landing) ? (landing ?? []) : pathsOf(landing),
  );
}

const pathsOf = perOwner(({ changes, merge }: Landing) => {
  // git sets a file that is in a directory's way aside as `path~commit`; the conflict has its real path.
  const written = changedFiles(changes).filter(({ path }) => !/~[0-9a-f]{40,64}$/.test(path));
  return [...new Set([...written, ...merge.conflicts].map(({ path }) => path))];
});

/** Each piece of work with its change since it left the base. */
export async function measuredFromFork({ view, base }: BaseView, works: Work[]): Promise<MeasuredWork[]> {
  const forks = (await view.engine.projector.ownChanges(base.commit, commitsOf(works))).map(orThrow);
  return zip(works, forks).map(([work, { bases, own }]) => ({
    ...work,
    start: bases[0] ?? work.commit.sha,
    changes: changedFiles(own),
  }));
}

/** The same work, taken from another start. */
export async function measuredFrom(engine: Engine, start: string, work: Work): Promise<MeasuredWork> {
  const { sha } = work.commit;
  const changes = start === sha ? [] : changedFiles(orThrow(await engine.diffs.one({ from: start, to: sha })));
  return { ...work, start, changes };
}
