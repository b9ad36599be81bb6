import { extended, perOwner, uniqueBy, zip } from "../base/collections.js";
import type { View } from "../git/index.js";
import { requestFor } from "../git/index.js";
import type { RepoContext } from "../judge/inquiry.js";
import type { Side } from "../model/conflict.js";
import { asDeconflictError, failed, orThrow } from "../model/errors.js";
import type { KeptConflict } from "../store/conflicts.js";
import type { Followed } from "../work/follow.js";
import { followSides } from "../work/follow.js";
import type { Tracking } from "../work/in-flight.js";
import type { Survey } from "../work/survey.js";
import type { TrackedWork } from "../work/tracked.js";
import { workByName } from "../work/tracked.js";
import type { AnyWork, Work } from "../work/work.js";
import { isAgainstBase } from "./identity.js";

/** A stored conflict, and where its two sides stand now. */
export interface FollowedConflict {
  conflict: KeptConflict;
  sides: [Followed, Followed];
}

/** As a scan compares completions, as a check compares two refs, or as the service watches work in flight. */
export type WayOfLooking = "scan" | "check" | "watch";

export const IDLE = "is idle";

/** The conflicts that are between watched work, with their sides as their worktrees are now. */
export function followWatched({ view, base, works }: Tracking, conflicts: KeptConflict[]): FollowedConflict[] {
  const byRef = workByName(works);
  const standing = perOwner(({ state, ...work }: TrackedWork): AnyWork => {
    const gone = state === "gone" ? "gone" : state === "idle" ? IDLE : undefined;
    return extended(work, {
      name: work.ref,
      error: state === "in_flight" ? work.error : undefined,
      gone,
      landed: state === "landed",
    });
  });
  return conflicts.flatMap((conflict) => {
    const { subject, scanned, source, watched } = conflict;
    if (scanned || (ownBase(view, conflict) ?? base.label) !== base.label) return [];
    const withBase = isAgainstBase(subject);
    const named = subject.sides.slice(withBase ? 1 : 0).map(({ ref }) => ({ ref, work: byRef.get(ref) }));
    const isWatched =
      named.every(({ work }) => work && (watched || work.state === "in_flight")) &&
      (!withBase || subject.sides[0].ref === base.label);
    if (!isWatched && source !== "watch") return [];
    const sides = named.map(
      ({ ref, work }): AnyWork => (work ? standing(work) : { name: ref, commit: undefined, gone: "gone" }),
    );
    const [first, second] = (withBase ? [base, ...sides] : sides).map((work) => ({
      work,
      completed: [],
      replaced: [],
    }));
    return [{ conflict, sides: [first, second] as FollowedConflict["sides"] }];
  });
}

/** The base that a check named. One that was a commit id never moves, and one that was deleted is no more: the base branch stands in. */
export function ownBase(view: View | undefined, { scanned, subject }: KeptConflict): string | undefined {
  const ref = subject.base?.ref;
  return view && ref && !scanned && requestFor(view.refs, ref, "base").fullName ? ref : undefined;
}

export async function surveyFor(
  context: RepoContext,
  view: View | undefined,
  conflict: KeptConflict,
): Promise<RepoContext & Survey> {
  if (!view) return context;
  const name = ownBase(view, conflict);
  const standard = await context.repo.base(view).catch(asDeconflictError);
  if (!name || (!failed(standard) && standard.label === name))
    return { ...context, git: { view, base: orThrow(standard) } };
  const [named] = (await view.resolve([requestFor(view.refs, name, "in-flight")])).map(orThrow) as [Work];
  return { ...context, git: { view, base: named } };
}

/** Where the sides of each conflict stand now. The conflicts have one base, and are all scanned or all not. */
export async function followByName(survey: Survey, conflicts: KeptConflict[]): Promise<FollowedConflict[]> {
  const { git } = survey;
  const scanned = conflicts[0]?.scanned ?? false;
  const keyOf = ({ ref, task_id, agent }: Side) => JSON.stringify([ref, task_id, agent]);
  const sides = uniqueBy(
    conflicts.flatMap(({ subject }) => subject.sides.slice(isAgainstBase(subject) ? 1 : 0)),
    keyOf,
  );
  const followed = new Map(zip(sides.map(keyOf), await followSides(survey, sides, scanned)));
  return conflicts.map((conflict) => {
    const [first, second] = conflict.subject.sides.map((side) => followed.get(keyOf(side))) as [Followed, Followed];
    if (!git || !isAgainstBase(conflict.subject)) return { conflict, sides: [first, second] };
    const isDeleted = !scanned && ownBase(git.view, conflict) === undefined;
    return {
      conflict,
      sides: [{ work: isDeleted ? { ...git.base, gone: "deleted" } : git.base, completed: [], replaced: [] }, second],
    };
  });
}
