import type { Block } from "../model/block.js";
import { isFinished, type Task } from "../model/task.js";
import type { TaskSet } from "../tasks/task-set.js";

export interface Blocker {
  conflictId: string;
  /** The task ids of its two sides. */
  sides: string[];
  files: string[];
  /** The tasks that it already holds back. */
  held: string[];
}

export type Reached = Pick<Block, "wp_id" | "reason" | "via">;

/** The tasks that a conflict must hold back and does not yet. `isFixer` tells those that are meant to fix some conflict. */
export function reachOf(blocker: Blocker, tasks: TaskSet, isFixer: (task: Task) => boolean): Reached[] {
  const { conflictId, sides, files, held } = blocker;
  const reached: Reached[] = [];
  const seen = new Set([...sides, ...held]);
  const visit = (task: Task, via: string, reason: string) => {
    if (seen.has(task.id)) return;
    seen.add(task.id);
    if (!isFinished(task) && !task.resolves.includes(conflictId)) reached.push({ wp_id: task.id, via, reason });
  };
  // A set visits what is added to it meanwhile, which makes this transitive.
  const spread = () => {
    for (const id of seen) {
      const why = sides.includes(id) ? `a side of conflict ${conflictId}` : `which waits on conflict ${conflictId}`;
      for (const dependent of tasks.dependentsOf(id)) visit(dependent, id, `depends on task ${id}, ${why}`);
    }
  };

  spread();
  for (const [id, shared] of tasks.unstartedClaims.covering(files)) {
    const task = tasks.get(id) as Task;
    if (!isFixer(task)) visit(task, "", `its claim covers ${shared[0]}, a file of conflict ${conflictId}`);
  }
  spread();
  return reached;
}
