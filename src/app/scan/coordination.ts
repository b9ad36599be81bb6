import { claimMatcher } from "../../tasks/claims/matcher.js";
import type { ScanContext, Work } from "./work.js";

/** Tells, for a file, whether two pieces of work knew of each other. */
export function coordination(context: ScanContext, a: Work, b: Work): (path: string) => boolean {
  if (knowsOf(context, a, b) || knowsOf(context, b, a)) return () => true;
  const [ours, theirs] = [namesOf(a), namesOf(b)];
  const handoffs = ours
    .flatMap((name) => context.store.handoffs.involving(context.repo.name, name))
    .filter(
      ({ from, to }) => (ours.includes(from) && theirs.includes(to)) || (ours.includes(to) && theirs.includes(from)),
    );
  if (handoffs.some(({ files }) => files.length === 0)) return () => true;
  return claimMatcher(handoffs.flatMap(({ files }) => files));
}

function knowsOf({ tasks, store }: ScanContext, work: Work, other: Work): boolean {
  const task = tasks.get(work.taskId);
  const isSide = (id: string) => store.conflicts.get(id)?.subject.sides.some((side) => side.task_id === other.taskId);
  return (
    namesOf(other).some((name) => work.signal?.coordinated_with.includes(name)) ||
    (task !== undefined && (task.blocked_by.includes(other.taskId) || task.resolves.some(isSide)))
  );
}

function namesOf({ taskId, agent }: Work): string[] {
  return agent ? [taskId, agent] : [taskId];
}
