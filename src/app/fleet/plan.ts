import { setImmediate } from "node:timers/promises";
import { compareText } from "../../base/collections.js";
import { overlapCounts } from "../../judge/claims.js";
import { Inspection } from "../../judge/inspection.js";
import { DeconflictError } from "../../model/errors.js";
import { isConflict } from "../../model/finding.js";
import type { Plan, PlanRequest } from "../../model/fleet.js";
import type { Task } from "../../model/task.js";
import type { WorkState } from "../../model/work.js";
import { Contention } from "../../tasks/plan/contention.js";
import { reasonsToWait } from "../../tasks/plan/waiting.js";
import { inOrderOfUrgency, Waves } from "../../tasks/plan/waves.js";
import { shown, WarningList } from "../../tasks/warnings.js";
import type { TrackedWork } from "../../work/tracked.js";
import { changesInFlight, obstaclesOf, tasksFor } from "../checks/context.js";
import type { FleetContext } from "./over-fleet.js";

const STEPS_BETWEEN_PAUSES = 256;

/** The pending tasks in waves that can run side by side, and why the others wait. */
export async function inspectPlan(context: FleetContext, request: PlanRequest): Promise<Plan> {
  const { policy, signal } = context;
  const inspection = new Inspection("off");
  const tasks = await tasksFor(context, inspection, request.tasks, true);
  const pending = tasks.all.filter(({ status }) => status === "pending");
  const contention = new Contention(tasks, pending, (path) => overlapCounts(policy, path));
  await inTurn(pending, signal, (task) => contention.noteClaim(task));
  const { works, changes } =
    pending.length > 0
      ? await changesInFlight({ ...context, tasks, storedTasks: context.tasks, inspection })
      : { works: [], changes: [] };
  const unlanded = unlandedByTask(works);
  const awaitedBy = ({ blocked_by }: Task) =>
    blocked_by.flatMap((id) => {
      const work = tasks.get(id)?.status === "completed" && unlanded.get(id);
      if (!work) return [];
      const what = `task ${id}, whose work on ${work.ref} has not landed`;
      return [{ what, advice: work.commit ? "start from that branch" : "that branch is gone" }];
    });
  await inTurn(changes, signal, ({ work, paths }) => contention.noteChanges(work, paths));

  const blockOn = ({ id }: Task) => obstaclesOf(context, id).find(isConflict)?.description;
  const landingOf = (task: Task) => {
    const awaited = request.after_landing ? awaitedBy(task).map(({ what }) => what) : [];
    return awaited.length > 0 ? `depends on ${awaited.join(", and on ")}` : undefined;
  };
  const reasons = reasonsToWait(tasks, (task) => blockOn(task) ?? landingOf(task) ?? contention.obstacleTo(task));
  const planned = pending.filter(({ id }) => !reasons.has(id));
  const waves = new Waves(contention.rivals, request.max_parallel);
  await inTurn(inOrderOfUrgency(planned, contention.rivals), signal, (job) => waves.add(job));

  const unchecked = new WarningList();
  for (const { id } of planned.filter(({ files }) => files.length === 0))
    unchecked.add("no_files", `task ${shown(id)} declares no files, so it could not be checked for overlaps`);
  if (unchecked.all.length > 0) inspection.gap("merge", "no_files");
  const notes = new WarningList();
  for (const task of planned) {
    for (const { what, advice } of awaitedBy(task))
      notes.add("dependency_not_landed", `task ${shown(task.id)} depends on ${what}; ${advice}`);
    const begun = unlanded.get(task.id);
    if (begun?.commit)
      notes.add("work_in_flight", `task ${shown(task.id)} already has work on ${begun.ref}; go on from there`);
  }
  inspection.note([...tasks.warnings, ...unchecked.all, ...notes.all]);
  const { warnings, coverage } = inspection.conclude(false);
  const waiting = [...reasons].sort(([a], [b]) => compareText(a, b)).map(([task_id, reason]) => ({ task_id, reason }));
  return { waves: waves.ids, waiting, warnings, coverage };
}

/** Lets other requests run now and then, and stops once the client has left. */
async function inTurn<Item>(items: Item[], signal: AbortSignal, step: (item: Item) => void): Promise<void> {
  for (const [index, item] of items.entries()) {
    if (index % STEPS_BETWEEN_PAUSES === 0) await setImmediate();
    if (signal.aborted) throw new DeconflictError("unavailable", "the client has left");
    step(item);
  }
}

/** The work that each task has done, and that is not in the base. A deleted branch counts only if the task has no other. */
function unlandedByTask(works: TrackedWork[]): Map<string, TrackedWork> {
  const begun = works.filter(({ record, head }) => record?.own || head);
  const inState = (...states: WorkState[]) => begun.filter(({ state }) => states.includes(state));
  const weakestFirst = [...inState("gone"), ...inState("landed"), ...inState("idle", "in_flight")];
  const byTask = new Map(weakestFirst.flatMap((work) => work.record?.task_ids.map((id) => [id, work] as const) ?? []));
  return new Map([...byTask].filter(([, { state }]) => state !== "landed"));
}
