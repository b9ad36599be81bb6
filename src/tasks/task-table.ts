import { append, compareText, perOwner } from "../base/collections.js";
import { isAbandoned, isActive, isFinished, type Task } from "../model/task.js";
import { addedPatterns } from "./claims/glob.js";
import { CLAIM_LIMITS } from "./claims/limits.js";

const patternsAddedBy = perOwner((task: Task) => addedPatterns(task.files));

/** Tasks by id, with look-ups that are made on first use. Task sets that differ only in their leases share one. */
export class TaskTable {
  readonly byId: ReadonlyMap<string, Task>;
  #sorted: Task[] | undefined;
  #active: Task[] | undefined;
  #finished: Task[] | undefined;
  #addedPatterns: number | undefined;
  #byBranch: Map<string, Task[]> | undefined;
  #dependents: Map<string, Task[]> | undefined;
  #byFormerId: Map<string, string> | undefined;

  constructor(tasks: Task[]) {
    this.byId = new Map(tasks.map((task) => [task.id, task]));
  }

  get sorted(): Task[] {
    this.#sorted ??= [...this.byId.values()].sort(inIdOrder);
    return this.#sorted;
  }

  get active(): Task[] {
    this.#active ??= this.sorted.filter(isActive);
    return this.#active;
  }

  get finished(): Task[] {
    this.#finished ??= this.sorted.filter(isFinished);
    return this.#finished;
  }

  get mayWidenGlobs(): boolean {
    this.#addedPatterns ??= this.sorted.reduce((sum, task) => sum + patternsAddedBy(task), 0);
    return this.#addedPatterns > CLAIM_LIMITS.addedPatterns;
  }

  /** The present id of the task that has or had this one. An unknown id stays as it is. */
  idOf(id: string): string {
    if (this.byId.has(id)) return id;
    this.#byFormerId ??= new Map(
      [...this.byId.values()].flatMap((task) => (task.former_id ? [[task.former_id, task.id]] : [])),
    );
    return this.#byFormerId.get(id) ?? id;
  }

  dependentsOf(id: string): Task[] {
    this.#dependents ??= groupByEach(this.sorted, ({ blocked_by }) => blocked_by);
    return this.#dependents.get(id) ?? [];
  }

  /** The tasks that name this branch, but for the abandoned ones. */
  onBranch(branch: string): Task[] {
    this.#byBranch ??= groupByEach(this.sorted, (task) =>
      task.branch && !isAbandoned(task) ? [plainBranch(task.branch)] : [],
    );
    return this.#byBranch.get(plainBranch(branch)) ?? [];
  }
}

export function inIdOrder(a: Task, b: Task): number {
  return compareText(a.id, b.id);
}

function groupByEach(tasks: Task[], keysOf: (task: Task) => string[]): Map<string, Task[]> {
  const groups = new Map<string, Task[]>();
  for (const task of tasks) for (const key of keysOf(task)) append(groups, key, task);
  return groups;
}

/** `refs/heads/a`, `origin/a` and `a` are one line of work. */
export function plainBranch(name: string): string {
  return name.replace(/^(?:refs\/heads\/|(?:refs\/remotes\/)?origin\/)/, "");
}
