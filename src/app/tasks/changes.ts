import type { EventData, TaskChange } from "../../model/event.js";
import { Task } from "../../model/task.js";

const FIELDS = Task.keyof().exclude(["id"]).options;
/** Every reader of the history is sent an event whole. */
const MOST_CHANGES = 1000;

export function changesBetween(before: Task, after: Task): TaskChange[] {
  return FIELDS.filter((field) => JSON.stringify(before[field]) !== JSON.stringify(after[field])).map((field) => ({
    task_id: after.id,
    field,
    from: before[field] ?? null,
    to: after[field] ?? null,
  }));
}

export function changesInSet(
  before: ReadonlyMap<string, Task>,
  after: ReadonlyMap<string, Task>,
): Pick<EventData["tasks.replaced"], "changes" | "change_count"> {
  const changes = [...after.values()].flatMap((task) => {
    const old = before.get(task.id);
    return old && old !== task ? changesBetween(old, task) : [];
  });
  return { changes: changes.slice(0, MOST_CHANGES), change_count: changes.length };
}
