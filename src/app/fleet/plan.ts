import { setImmediate } from "node:timers/promises";
import { zip } from "../../base/collections.js";
import type { View } from "../../git/repository.js";
import { changedPaths } from "../../judge/changed-paths.js";
import { DeconflictError, failed } from "../../model/errors.js";
import { isConflict } from "../../model/finding.js";
import type { Plan, PlanRequest } from "../../model/fleet.js";
import type { Task } from "../../model/task.js";
import { readTasks } from "../../tasks/input.js";
import { TaskSet } from "../../tasks/task-set.js";
import { shown, WarningList } from "../../tasks/warnings.js";
import { inOrderOfUrgency, Waves } from "../../tasks/waves.js";
import { findInFlight, othersThan, reportFailure } from "../in-flight.js";
import { type CheckContext, Inspection } from "../inspection.js";
import { type Changes, Contention } from "./plan-contention.js";
import { reasonsToWait } from "./plan-waiting.js";

const STEPS_BETWEEN_PAUSES = 256;

/** The pending tasks in waves that can run side by side, and why the others wait. */
export async function inspectPlan(
  context: CheckContext & { signal: AbortSignal },
  request: PlanRequest,
): Promise<Plan> {
  const { repo, signal } = context;
  const inspection = new Inspection();
  const tasks = await tasksToPlan(context, request, inspection);
  const pending = tasks.all.filter(({ status }) => status === "pending");
  const contention = new Contention(repo, tasks, pending);
  await inTurn(pending, signal, (task) => contention.noteClaim(task));
  const inFlight = pending.length > 0 ? await changesInFlight({ ...context, tasks }, inspection) : [];
  await inTurn(inFlight, signal, (changes) => contention.noteChanges(changes));

  const reasons = reasonsToWait(tasks, (task) => blockOn(context, task) ?? contention.obstacleTo(task));
  const planned = pending.filter(({ id }) => !reasons.has(id));
  const waves = new Waves(contention.rivals, request.max_parallel);
  await inTurn(inOrderOfUrgency(planned, contention.rivals), signal, (job) => waves.add(job));

  const unchecked = new WarningList();
  for (const { id } of planned.filter(({ files }) => files.length === 0))
    unchecked.add("no_files", `task ${shown(id)} declares no files, so it could not be checked for overlaps`);
  const warnings = [...inspection.warnings, ...tasks.warnings, ...unchecked.all];
  return {
    waves: waves.ids,
    waiting: [...reasons].sort(([a], [b]) => (a < b ? -1 : 1)).map(([task_id, reason]) => ({ task_id, reason })),
    warnings: [...new Map(warnings.map((warning) => [warning.message, warning])).values()],
  };
}

async function tasksToPlan({ repo, tasks }: CheckContext, request: PlanRequest, inspection: Inspection) {
  const directories = await repo.directories();
  if (request.tasks === undefined)
    return directories === tasks.directories ? tasks : new TaskSet(tasks.all, directories);
  const given = readTasks(request.tasks, await repo.roots());
  for (const { code, message } of given.warnings) inspection.warn(code, message);
  return new TaskSet(given.tasks, directories);
}

/** Lets other requests run now and then, and stops once the client has left. */
async function inTurn<Item>(items: Item[], signal: AbortSignal, step: (item: Item) => void): Promise<void> {
  for (const [index, item] of items.entries()) {
    if (index % STEPS_BETWEEN_PAUSES === 0) await setImmediate();
    if (signal.aborted) throw new DeconflictError("unavailable", "the client has left");
    step(item);
  }
}

function blockOn({ obstaclesOf }: CheckContext, { id }: Task): string | undefined {
  return obstaclesOf?.(id).find(isConflict)?.description;
}

async function changesInFlight(context: CheckContext, inspection: Inspection): Promise<Changes[]> {
  const { repo, tasks, worktree } = context;
  if (!repo.git) return [];
  try {
    return await repo.recentView([], inspection, (view) => readChanges(context, view, inspection), worktree);
  } catch (error) {
    // Claims alone can be planned in a repository that has no commits yet.
    const harmless = failed(error) && error.code === "no_base_branch" && !tasks.active.some(({ branch }) => branch);
    if (!harmless) inspection.fail(error);
    return [];
  }
}

async function readChanges(context: CheckContext, view: View, inspection: Inspection): Promise<Changes[]> {
  const base = await context.repo.base(view);
  const known = { tasks: context.tasks, completed: async () => (await context.completed?.(view)) ?? [] };
  const entries = othersThan(base, undefined, await findInFlight(view, inspection, undefined, known));
  const parties = entries.flatMap(({ party }) => (failed(party) ? [] : [party]));
  const changed = new Map(zip(parties, await changedPaths(view.engine, base, parties)));
  return entries.flatMap((entry) => {
    const { party } = entry;
    const paths = failed(party) ? party : (changed.get(party) ?? []);
    if (failed(paths)) reportFailure(inspection, entry, paths);
    return failed(party) || failed(paths) ? [] : [{ party, paths }];
  });
}
