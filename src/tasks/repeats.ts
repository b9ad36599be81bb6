import type { Task } from "../model/task.js";
import { checkFileCount } from "./paths.js";
import { shown } from "./warnings.js";

/** A task as one row gives it, or the news that it was deleted. */
export type TaskVersion = Task | { id: string; status: "deleted"; title?: string };

/** The last row of each different title, in the order of those rows. An untitled row belongs to the one before it. */
function distinctTasks(versions: TaskVersion[]): Task[] {
  const byTitle = new Map<string | undefined, Task>();
  let title: string | undefined;
  for (const version of versions) {
    byTitle.delete(undefined);
    title = version.title ?? title;
    byTitle.delete(title);
    if (version.status !== "deleted") byTitle.set(title, version);
  }
  return [...byTitle.values()];
}

/** The one task that the rows of an id come to, if any, and what to tell the user about it. */
export function settle(versions: TaskVersion[]): { task?: Task; note?: string } {
  const tasks = distinctTasks(versions);
  const last = tasks.at(-1);
  const count = versions.filter((version) => version.status !== "deleted").length;
  if (!last || count === 1) return { task: last };

  const repeated = `id ${shown(last.id)} is repeated in ${count} rows`;
  if (tasks.length === 1) return { task: last, note: `${repeated}; the last is taken as an update` };
  const running = tasks.filter((task) => task.status === "in_progress");
  const lastRunning = running.at(-1);
  if (!lastRunning) return { task: last, note: `${repeated} with different titles; the last wins` };
  const files = [...new Set(running.flatMap((task) => task.files))];
  checkFileCount(files.length, `task ${shown(last.id)}`);
  return {
    task: { ...lastRunning, files },
    note: `${repeated} with different titles; it has the files of those in progress`,
  };
}
