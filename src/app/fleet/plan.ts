import { setImmediate } from "node:timers/promises";
import { compareText } from "../../base/collections.js";
import { overlapCounts } from "../../judge/claims.js";
import { Inspection } from "../../judge/inspection.js";
import { DeconflictError } from "../../model/errors.js";
import { isConflict } from "../../model/finding.js";
import type { Plan, PlanRequest } from "../../model/fleet.js";
import type { Task } from "../../model/task.js";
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
    blocked_by
      .filter((id) => tasks.get(id)?.status === "completed" && unlanded.has(id))
      .map((id) => `task ${id}, whose work on ${unlanded.get(id)} has not landed`);
  await inTurn(changes, signal, ({ work, paths }) => contention.noteChanges(work, paths));

  const blockOn = ({ id }: Task) => obstaclesOf(context, id).find(isConflict)?.description;
  const landingOf = (task: Task) =>
    request.after_landing && awaitedBy(task).length > 0 ? `depends on ${awaitedBy(task).join(", and on ")}` : undefined;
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
    for (const awaited of awaitedBy(task))
      notes.add("dependency_not_landed", `task ${shown(task.id)} depends on ${awaited}; start from that branch`);
    if (unlanded.has(task.id))
      notes.add(
        "work_in_flight",
        `task ${shown(task.id)} already has work on ${unlanded.get(task.id)}; go on from there`,
      );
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

/** The work that each task has done, and that is not in the base. */
function unlandedByTask(works: TrackedWork[]): Map<string, string> {
  const unlanded = works.filter(
    ({ state, record, head }) => (state === "in_flight" || state === "idle") && (record?.own || head),
  );
  return new Map(unlanded.flatMap(({ ref, record }) => record?.task_ids.map((id) => [id, ref] as const) ?? []));
}
