import { someOf } from "../base/wording.js";
import type { View } from "../git/index.js";
import { ORIGIN } from "../git/index.js";
import { asDeconflictError, failed, orThrow } from "../model/errors.js";
import type { Warning } from "../model/finding.js";
import { isPull } from "../model/forge.js";
import { plainBranch } from "../tasks/task-set.js";
import type { BaseView, Survey } from "./survey.js";
import { namedWork, unreadWorktree } from "./survey.js";
import { trackWork } from "./track.js";
import type { TrackedWork, TrackOptions } from "./tracked.js";
import type { AnyWork, Work } from "./work.js";
import { branchOf, isSameWork, taskOf, withTask } from "./work.js";

/**
 * What every default comparison on the base includes, or on another `target`. The branch of an active task is there even
 * before it exists, and after it has landed.
 */
export function inFlight(tracked: TrackedWork[], target?: string): TrackedWork[] {
  return tracked.filter(
    (work) => (work.commit || work.error) && (work.isActive || work.state === "in_flight") && work.target === target,
  );
}

/** The work that `names` stand for, or without them all that is in flight. Pull requests count only on their own target. */
export async function workInFlight(
  survey: Survey,
  { view, base }: BaseView,
  names?: string[],
): Promise<{ works: AnyWork[]; warnings: Warning[] }> {
  const branch = plainBranch(base.label ?? "");
  if (!names) {
    // Whether work has landed is a matter of the repository's own base, where it has one.
    const tracked = (await trackingOf(survey, view))?.works ?? (await trackWork(survey, { view, base }));
    const isTarget = tracked.some(({ target, state }) => target === branch && state === "in_flight");
    return { works: inFlight(tracked, isTarget ? branch : undefined), warnings: view.refs.forgeWarnings() };
  }
  const { works, warnings } = await namedWork(view, names);
  if (names.some(isPull)) warnings.push(...view.refs.forgeWarnings());
  const elsewhere = works.filter(({ name }) => {
    const pull = isPull(name) && !names.includes(name) && view.refs.pullOf(name);
    return pull && branch !== "" && pull.target !== branch;
  });
  if (elsewhere.length > 0) {
    const message = `left out, as not meant for ${branch}: ${someOf(elsewhere.map(({ name }) => name))}`;
    warnings.push({ code: "other_target", message });
  }
  const meant = works.filter((work) => !elsewhere.includes(work));
  return { works: meant.map((work) => withTask(work, taskOf(work, survey.tasks))), warnings };
}

/** A task's branch as its worktree is now. */
export async function withUncommitted(view: View, work: Work): Promise<Work> {
  const checkout = (await view.worktrees.checkouts()).find(
    ({ branch }) => branch !== undefined && branch === work.label,
  );
  const snapshot = checkout && (await view.worktrees.snapshot(checkout));
  if (failed(snapshot)) return { ...work, warnings: [unreadWorktree(snapshot)] };
  return snapshot?.branch === work.label && snapshot
    ? { ...work, commit: snapshot.commit, head: snapshot.head, warnings: snapshot.warnings }
    : work;
}

/** Leaves out the base, the candidate itself, and every second name for one ref. */
export function otherThan(works: AnyWork[], base: Work, candidate?: Work): AnyWork[] {
  const seen = new Set([candidate?.label, base.label].flatMap((label) => label ?? []));
  return works.filter((work) => {
    if (!work.commit) return true;
    const identity = work.label ?? work.commit.sha;
    const isRepeat = seen.has(identity) || (candidate && isCandidate(work, candidate));
    seen.add(identity);
    return !isRepeat;
  });
}

function isCandidate(work: AnyWork, candidate: Work): boolean {
  const sameCommit =
    [work.commit?.sha, work.head?.sha].includes(candidate.commit.sha) && !(work.label && candidate.label);
  // A pattern can pick up the pushed copy of the candidate's own branch.
  const isPushedCopy = work.matched !== undefined && work.matched === `${ORIGIN}${branchOf(candidate)}`;
  return sameCommit || isPushedCopy || isSameWork(work, candidate);
}

/** All the work that a repository has, on its own base. */
export interface Tracking extends BaseView {
  works: TrackedWork[];
}

const trackings = new WeakMap<View, { tasks: Survey["tasks"]; tracking: Promise<Tracking | undefined> }>();

/** Undefined for a repository that has no base yet. The steps of one request share the answer. */
export function trackingOf(survey: Survey, view: View, options?: TrackOptions): Promise<Tracking | undefined> {
  if (options) return track(survey, view, options);
  if (trackings.get(view)?.tasks !== survey.tasks)
    trackings.set(view, { tasks: survey.tasks, tracking: track(survey, view) });
  return trackings.get(view)?.tracking as Promise<Tracking | undefined>;
}

async function track(survey: Survey, view: View, options?: TrackOptions): Promise<Tracking | undefined> {
  const base = await survey.repo.base(view).catch(asDeconflictError);
  if (failed(base) && (base.code === "no_base_branch" || base.code === "unresolved_ref")) return undefined;
  const git = { view, base: orThrow(base) };
  return { ...git, works: await trackWork(survey, git, options) };
}
