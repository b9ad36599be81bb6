import { setImmediate } from "node:timers/promises";
import { compareText } from "../../base/collections.js";
import type { View } from "../../git/index.js";
import type { WorkPaths } from "../../judge/claims.js";
import { overlapCounts, pathsInFlight } from "../../judge/claims.js";
import type { Inquiry } from "../../judge/inquiry.js";
import { Inspection } from "../../judge/inspection.js";
import { DeconflictError, failed } from "../../model/errors.js";
import { isConflict } from "../../model/finding.js";
import type { Plan, PlanRequest } from "../../model/fleet.js";
import type { Task } from "../../model/task.js";
import { Contention } from "../../tasks/plan/contention.js";
import { reasonsToWait } from "../../tasks/plan/waiting.js";
import { inOrderOfUrgency, Waves } from "../../tasks/plan/waves.js";
import { shown, WarningList } from "../../tasks/warnings.js";
import { otherThan, workInFlight } from "../../work/in-flight.js";
import { obstaclesOf, tasksFor } from "../checks/context.js";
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
  const inFlight =
    pending.length > 0 ? await changesInFlight({ ...context, tasks, storedTasks: context.tasks, inspection }) : [];
  await inTurn(inFlight, signal, ({ work, paths }) => contention.noteChanges(work, paths));

  const blockOn = ({ id }: Task) => obstaclesOf(context, id).find(isConflict)?.description;
  const reasons = reasonsToWait(tasks, (task) => blockOn(task) ?? contention.obstacleTo(task));
  const planned = pending.filter(({ id }) => !reasons.has(id));
  const waves = new Waves(contention.rivals, request.max_parallel);
  await inTurn(inOrderOfUrgency(planned, contention.rivals), signal, (job) => waves.add(job));

  const unchecked = new WarningList();
  for (const { id } of planned.filter(({ files }) => files.length === 0))
    unchecked.add("no_files", `task ${shown(id)} declares no files, so it could not be checked for overlaps`);
  if (unchecked.all.length > 0) inspection.gap("merge", "no_files");
  inspection.note([...tasks.warnings, ...unchecked.all]);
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

async function changesInFlight(inquiry: FleetContext & Inquiry): Promise<WorkPaths[]> {
  const { repo, tasks, inspection } = inquiry;
  const read = async (view: View) => {
    const base = await repo.base(view);
    const { works } = await workInFlight(inquiry, view);
    inspection.admit(works);
    inspection.ran();
    return pathsInFlight({ ...inquiry, git: { view, base } }, otherThan(works, base));
  };
  try {
    return repo.git ? await repo.recentView([], (age) => inspection.note([age]), read, inquiry.worktree) : [];
  } catch (error) {
    // Claims alone can be planned in a repository that has no commits yet.
    const harmless = failed(error) && error.code === "no_base_branch" && !tasks.active.some(({ branch }) => branch);
    if (!harmless) inspection.fail(error);
    return [];
  }
}
