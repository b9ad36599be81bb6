import { someOf } from "../../base/wording.js";
import { isFinished, type Task } from "../../model/task.js";
import { cyclesAmong } from "../dependencies.js";
import type { TaskSet } from "../task-set.js";
import { holdOn, parentReasons } from "./readiness.js";

const NAMED = 20;

/** Why each task that cannot be planned waits. `obstacleTo` gives the causes that lie outside the task set. */
export function reasonsToWait(
  tasks: TaskSet,
  obstacleTo: (task: Task) => string | undefined,
  now = Date.now(),
): Map<string, string> {
  const parents = parentReasons(tasks, now);
  const cycles = cycleReasons(tasks);
  const reasons = new Map<string, string>();
  for (const task of tasks.all.filter(({ status }) => status === "pending" || status === "blocked")) {
    const causes = [
      task.status === "blocked" ? "its status is blocked" : undefined,
      holdOn(task, now),
      parents.get(task.id),
      cycles.get(task.id),
      unmetDependencies(task, tasks),
      obstacleTo(task),
    ].filter((cause) => cause !== undefined);
    if (causes.length > 0) reasons.set(task.id, causes.join("; "));
  }
  // A map's iterator also visits what is added on the way.
  for (const id of reasons.keys()) {
    for (const dependent of tasks.dependentsOf(id)) {
      if (dependent.status === "pending" && !reasons.has(dependent.id))
        reasons.set(dependent.id, `depends on task ${id} (waiting)`);
    }
  }
  return reasons;
}

function cycleReasons(tasks: TaskSet): Map<string, string> {
  const reasons = new Map<string, string>();
  for (const ids of cyclesAmong(tasks.all.filter((task) => !isFinished(task)))) {
    const members = ids.length === 1 ? `task ${ids[0]} alone` : `tasks ${someOf(ids, NAMED)}`;
    for (const id of ids) reasons.set(id, `is in a dependency cycle of ${members}`);
  }
  return reasons;
}

function unmetDependencies({ blocked_by }: Task, tasks: TaskSet): string | undefined {
  const unmet = blocked_by
    .toSorted()
    .flatMap((id) => tasks.get(id) ?? [])
    .filter(({ status }) => status !== "pending" && status !== "completed")
    .map(({ id, status }) => `task ${id} (${status})`);
  return unmet.length > 0 ? `depends on ${someOf(unmet, NAMED)}` : undefined;
}
