import { DeconflictError } from "../../model/errors.js";
import { LIMITS } from "../../model/limits.js";
import { toPage } from "../../model/page.js";
import type { TaskList, TaskQuery, TaskSetSummary, TaskView } from "../../model/task.js";
import type { TaskBoard } from "./board.js";

export function summaryOf(boards: TaskBoard[]): TaskSetSummary {
  const several = boards.length > 1;
  return {
    task_count: boards.reduce((sum, { tasks }) => sum + tasks.size, 0),
    file_conflicts: boards.flatMap(({ tasks: { overlaps }, repo }) =>
      several ? overlaps.pairs.map((pair) => ({ ...pair, repo: repo.name })) : overlaps.pairs,
    ),
    file_conflicts_truncated: boards.some(({ tasks }) => tasks.overlaps.truncated),
    warnings: boards.flatMap(({ warnings, tasks, repo }) =>
      [...warnings, ...tasks.warnings].map(({ code, message }) => ({
        code,
        message: several ? `${repo.name}: ${message}` : message,
      })),
    ),
  };
}

/** One page of tasks, by repository and then by id. The cursor holds both, so it outlives the task that it names. */
export function listTasks(boards: TaskBoard[], query: Partial<TaskQuery>): TaskList {
  const { status, owner, after, limit = LIMITS.defaultPageSize } = query;
  const [afterRepo, afterId] = after === undefined ? [] : readCursor(after);
  const start = afterRepo === undefined ? 0 : boards.findIndex(({ repo }) => repo.name === afterRepo);
  if (start < 0) throw badCursor();
  const items: TaskView[] = [];
  for (const board of boards.slice(start)) {
    for (const task of board.tasks.all) {
      if (items.length > limit) break;
      if (afterId !== undefined && board.repo.name === afterRepo && task.id <= afterId) continue;
      if ((!status || task.status === status) && (!owner || task.owner === owner)) items.push(board.viewOf(task));
    }
  }
  const cursorOf = ({ repo, id }: TaskView) => Buffer.from(JSON.stringify([repo, id])).toString("base64url");
  return { ...toPage(items, limit, cursorOf), ...summaryOf(boards) };
}

function readCursor(after: string): string[] {
  try {
    const [repo, id] = JSON.parse(Buffer.from(after, "base64url").toString());
    if (typeof repo === "string" && typeof id === "string") return [repo, id];
  } catch {
    // Refused below, like any other text that is no cursor.
  }
  throw badCursor();
}

function badCursor(): DeconflictError {
  return new DeconflictError("invalid_request", "after must be the `next` of a page of tasks", { field: "after" });
}
