import type { PredispatchRequest } from "../model/check.js";
import { DeconflictError } from "../model/errors.js";
import type { Task } from "../model/task.js";
import { readClaim, readTasks } from "../tasks/input.js";
import { TaskSet } from "../tasks/task-set.js";
import type { Inspection } from "./inspection.js";
import type { ServedRepo } from "./served-repo.js";

/** The work that a predispatch request asks about, and the tasks that it is checked against. */
export interface Candidate {
  tasks: TaskSet;
  taskId: string | undefined;
  task: Task | undefined;
  files: string[];
  branch: string | undefined;
}

export async function readCandidate(
  repo: ServedRepo,
  stored: TaskSet,
  request: PredispatchRequest,
  inspection: Inspection,
): Promise<Candidate> {
  const typed = request.files != null || request.tasks !== undefined;
  const [roots, directories] = typed ? await Promise.all([repo.roots(), repo.directories()]) : [[], stored.directories];
  const given = request.tasks === undefined ? undefined : readTasks(request.tasks, roots);
  const tasks = given
    ? new TaskSet(given.tasks, directories)
    : directories === stored.directories
      ? stored
      : new TaskSet(stored.all, directories);
  const claim = readClaim(request.files ?? [], roots);
  inspection.warnings.push(...(given?.warnings ?? []), ...claim.warnings);

  const { task_id: id, topic_ref } = request;
  const named = id === undefined ? undefined : (tasks.get(id) ?? stored.get(id));
  if (id !== undefined && !named) {
    const message = `no task has the id '${id}'`;
    if (topic_ref === undefined && claim.paths.length === 0) {
      throw new DeconflictError("not_found", message, { field: "task_id" });
    }
    inspection.warn("unknown_task", message);
  }
  const files = [...new Set([...claim.paths, ...(named?.files ?? [])])];
  return { tasks, taskId: id, task: named, files, branch: topic_ref ?? named?.branch };
}
