import { append } from "../../base/collections.js";
import { isFinished, type Task } from "../../model/task.js";
import type { TaskSet } from "../task-set.js";

/** Why the task's own board does not offer it yet. */
export function holdOn({ on_hold, defer_until }: Task, now: number): string | undefined {
  if (on_hold === "pinned") return "is pinned";
  if (defer_until !== undefined && Date.parse(defer_until) > now) return `is deferred until ${defer_until}`;
  return on_hold && "is deferred";
}

/** The reason for each task that waits because its parent does, or a task above that. */
export function parentReasons(tasks: TaskSet, now: number): Map<string, string> {
  const children = new Map<string, Task[]>();
  for (const task of tasks.all) for (const parent of task.child_of ?? []) append(children, parent, task);

  const causeOf = (parent: Task): string | undefined => {
    if (isFinished(parent)) return undefined;
    if (parent.status === "blocked") return "is blocked";
    // An epic that waits for its own children must not hold them back.
    const awaited = parent.blocked_by
      .flatMap((id) => tasks.get(id) ?? [])
      .find(({ status, child_of }) => status !== "completed" && !child_of?.includes(parent.id));
    if (awaited) return `depends on task ${awaited.id} (${awaited.status})`;
    return parent.on_hold === "pinned" ? undefined : holdOn(parent, now);
  };
  const causes = new Map<string, string>();
  for (const id of children.keys()) {
    const parent = tasks.get(id);
    const cause = parent && causeOf(parent);
    if (cause) causes.set(id, cause);
  }
  const reasons = new Map<string, string>();
  // A map's iterator also visits what is added on the way.
  for (const [id, cause] of causes) {
    for (const child of children.get(id) ?? []) {
      if (!reasons.has(child.id)) reasons.set(child.id, `its parent, task ${id}, ${cause}`);
      if (!causes.has(child.id) && !isFinished(child)) causes.set(child.id, "waits with its own parent");
    }
  }
  return reasons;
}
