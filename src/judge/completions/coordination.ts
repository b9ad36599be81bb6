import type { Subject } from "../../model/conflict.js";
import { claimMatcher } from "../../tasks/claims/matcher.js";
import type { AnyWork } from "../../work/work.js";
import { sideOf } from "../../work/work.js";
import type { GitInquiry, Inquiry } from "../inquiry.js";

/** A question about completed work. Two completions are concurrent when they lie within `windowMs` of each other. */
export type ScanInquiry = Inquiry & { windowMs: number };
export type GitScanInquiry = ScanInquiry & GitInquiry;

export function areConcurrent({ windowMs }: ScanInquiry, a: AnyWork, b: AnyWork): boolean {
  if (!a.signal || !b.signal) return false;
  return Math.abs(Date.parse(a.signal.timestamp) - Date.parse(b.signal.timestamp)) <= windowMs;
}

export function byTwoAgents(a: AnyWork, b: AnyWork): boolean {
  return a.agent === undefined || a.agent !== b.agent;
}

/** Tells, for a file, whether two pieces of work knew of each other. */
export function coordination(inquiry: Inquiry, a: AnyWork, b: AnyWork): (path: string) => boolean {
  if (knowsOf(inquiry, a, b) || knowsOf(inquiry, b, a)) return () => true;
  const [ours, theirs] = [namesOf(a), namesOf(b)];
  const handoffs = ours
    .flatMap((name) => inquiry.policy.decisions.handoffsOf(name))
    .filter(
      ({ from, to }) => (ours.includes(from) && theirs.includes(to)) || (ours.includes(to) && theirs.includes(from)),
    );
  if (handoffs.some(({ files }) => files.length === 0)) return () => true;
  return claimMatcher(handoffs.flatMap(({ files }) => files));
}

function knowsOf({ tasks, policy }: Inquiry, work: AnyWork, other: AnyWork): boolean {
  if (namesOf(other).some((name) => work.signal?.coordinated_with.includes(name))) return true;
  const task = tasks.get(work.taskId ?? "");
  if (!task || other.taskId === undefined) return false;
  const isSide = (id: string) => policy.decisions.sidesOf(id).some((side) => side.task_id === other.taskId);
  return task.blocked_by.includes(other.taskId) || task.resolves.some(isSide);
}

function namesOf({ taskId, agent }: AnyWork): string[] {
  return [taskId, agent].flatMap((name) => name || []);
}

/** A scan calls each side by its name, since a completion may lie below the tip of its branch. */
export function scanSubject({ git }: Inquiry, first: AnyWork, second: AnyWork): Subject {
  const named = (work: AnyWork) => (work === git?.base ? sideOf(work) : sideOf(work, work.name));
  return { base: git && sideOf(git.base), sides: [named(first), named(second)] };
}
