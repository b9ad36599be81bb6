import { setImmediate } from "node:timers/promises";
import { append, compareText } from "../../base/collections.js";
import { someOf } from "../../base/wording.js";
import { overlapCounts, type WorkPaths } from "../../judge/claims.js";
import { Inspection } from "../../judge/inspection.js";
import { DeconflictError } from "../../model/errors.js";
import { isConflict } from "../../model/finding.js";
import type { Plan, PlanRequest } from "../../model/fleet.js";
import type { Task } from "../../model/task.js";
import type { WorkState } from "../../model/work.js";
import { Contention } from "../../tasks/plan/contention.js";
import { reasonsToWait } from "../../tasks/plan/waiting.js";
import { inOrderOfUrgency, type Job, Waves } from "../../tasks/plan/waves.js";
import type { Prediction } from "../../tasks/predict/predict.js";
import type { Chances } from "../../tasks/predict/risks.js";
import type { TaskSet } from "../../tasks/task-set.js";
import { shown, WarningList } from "../../tasks/warnings.js";
import type { TrackedWork } from "../../work/tracked.js";
import { changesInFlight, obstaclesOf, tasksFor } from "../checks/context.js";
import { predictionsFor } from "../predictions.js";
import type { FleetContext } from "./over-fleet.js";

const STEPS_BETWEEN_PAUSES = 256;

type Predictions = Map<string, Prediction[]>;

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
  const waves = new Waves(contention.rivals, request.max_parallel, planned.length);
  const predictions: Predictions = request.predict === false ? new Map() : await predictionsFor(context, planned);
  const chancesOf = await chancesAmong(predictions, contention, signal);
  await inTurn(inOrderOfUrgency(planned, contention.rivals), signal, (job) => waves.add(job, chancesOf(job)));

  const undeclared = planned.flatMap(({ id, files }) => (files.length === 0 ? [id] : [])).sort(compareText);
  const predicted = undeclared.filter((id) => predictions.has(id));
  const unchecked = undeclared.filter((id) => !predictions.has(id));
  const notes = new WarningList();
  if (undeclared.length > 0) {
    notes.add("no_files", noFilesMessage(undeclared, predicted.length));
    inspection.gap("merge", "no_files");
  }
  for (const message of likelyOverlaps(predictions, tasks, changes, contention)) notes.add("likely_overlap", message);
  for (const task of planned) {
    for (const { what, advice } of awaitedBy(task))
      notes.add("dependency_not_landed", `task ${shown(task.id)} depends on ${what}; ${advice}`);
    const begun = unlanded.get(task.id);
    if (begun?.commit)
      notes.add("work_in_flight", `task ${shown(task.id)} already has work on ${begun.ref}; go on from there`);
  }
  inspection.note([...tasks.warnings, ...notes.all]);
  const { warnings, coverage } = inspection.conclude(false);
  const waiting = [...reasons].sort(([a], [b]) => compareText(a, b)).map(([task_id, reason]) => ({ task_id, reason }));
  const deferred = waves.deferred.toSorted((a, b) => a.wave - b.wave);
  return { waves: waves.ids, waiting, deferred, unchecked, predicted, warnings, coverage };
}

/** What each job is likely to change, of the predicted files at which an overlap counts. */
async function chancesAmong(predictions: Predictions, contention: Contention, signal: AbortSignal) {
  const predicted = new Map<string, Chances>();
  const covered = new Map<string, string[]>();
  await inTurn([...predictions], signal, ([id, files]) => {
    const counted = files.filter(({ path }) => contention.counts(path));
    predicted.set(id, new Map(counted.map(({ path, chance }) => [path, chance])));
  });
  const paths = new Set([...predicted.values()].flatMap((chances) => [...chances.keys()]));
  await inTurn([...paths].sort(), signal, (path) => {
    for (const entry of contention.entriesCovering(path)) append(covered, entry, path);
  });
  return ({ id, files }: Job): Chances =>
    predicted.get(id) ?? new Map(files.flatMap((entry) => covered.get(entry) ?? []).map((path) => [path, 1]));
}

/** Where a claim on a file that a task names would have made it wait. */
function likelyOverlaps(predictions: Predictions, tasks: TaskSet, changes: WorkPaths[], contention: Contention) {
  const messages: string[] = [];
  if (predictions.size === 0) return messages;
  const changers = new Map<string, WorkPaths["work"][]>();
  for (const { work, paths } of changes) for (const path of paths) append(changers, path, work);
  for (const [id, files] of predictions) {
    for (const { path } of files.filter(({ path, chance }) => chance === 1 && contention.counts(path))) {
      const [holder] = tasks.claims.covering([path]).keys();
      const changer = changers.get(path)?.find(({ taskId }) => taskId !== id);
      const other = holder === undefined ? changer && `${changer.name} has changed` : `active task ${holder} claims`;
      if (!other) continue;
      messages.push(`task ${shown(id)} is likely to change ${path}, which ${other}`);
      break;
    }
  }
  return messages;
}

function noFilesMessage(ids: string[], predicted: number): string {
  const names = someOf(ids.map(shown));
  const subject = ids.length === 1 ? `task ${names} declares` : `tasks ${names} declare`;
  const fates = [
    predicted > 0 && `${predicted} placed by predicted files`,
    predicted < ids.length && `${ids.length - predicted} could not be checked for overlaps`,
  ];
  return `${subject} no files; ${fates.filter(Boolean).join(", ")}`;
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
