import { isDeepStrictEqual } from "node:util";
import { append } from "../base/collections.js";
import type { Warning } from "../model/finding.js";
import { LIMITS } from "../model/limits.js";
import { type ClaimPair, isAbandoned, isActive, isFinished, type Task } from "../model/task.js";
import { ClaimIndex } from "./claims/claim-index.js";
import { dependencyWarnings } from "./dependencies.js";

export type Directories = ReadonlySet<string>;

/** Tasks at one moment, with what follows from them worked out on first use. */
export class TaskSet {
  static readonly EMPTY = new TaskSet([], new Set());

  readonly #byId: Map<string, Task>;
  #sorted: Task[] | undefined;
  #active: Task[] | undefined;
  #claims: ClaimIndex | undefined;
  #overlaps: { pairs: ClaimPair[]; truncated: boolean } | undefined;
  #byBranch: Map<string, Task[]> | undefined;
  #dependents: Map<string, Task[]> | undefined;
  #unstartedClaims: ClaimIndex | undefined;
  #warnings: Warning[] | undefined;

  constructor(
    tasks: Task[],
    readonly directories: Directories,
    previous?: TaskSet,
  ) {
    this.#byId = new Map(tasks.map((task) => [task.id, task]));
    // Most changes, such as a renewal, leave the claims as they were.
    if (previous?.directories === directories && sameClaims(previous.active, this.active)) {
      this.#claims = previous.#claims;
      this.#overlaps = previous.#overlaps;
    }
  }

  get size(): number {
    return this.#byId.size;
  }

  get(id: string): Task | undefined {
    return this.#byId.get(id);
  }

  /** In the order of their ids. */
  get all(): Task[] {
    this.#sorted ??= [...this.#byId.values()].sort((a, b) => (a.id < b.id ? -1 : 1));
    return this.#sorted;
  }

  get active(): Task[] {
    this.#active ??= this.all.filter(isActive);
    return this.#active;
  }

  get abandoned(): Task[] {
    return this.all.filter(isAbandoned);
  }

  /** The claims of the active tasks. */
  get claims(): ClaimIndex {
    this.#claims ??= this.indexOf(this.active);
    return this.#claims;
  }

  get overlaps(): { pairs: ClaimPair[]; truncated: boolean } {
    if (!this.#overlaps) {
      const running = this.active.filter(({ status }) => status === "in_progress");
      const index = running.length === this.active.length ? this.claims : this.indexOf(running);
      this.#overlaps = index.pairs(LIMITS.claimPairs);
    }
    return this.#overlaps;
  }

  get warnings(): Warning[] {
    this.#warnings ??= dependencyWarnings(this.all);
    return this.#warnings;
  }

  get unstartedClaims(): ClaimIndex {
    this.#unstartedClaims ??= this.indexOf(this.all.filter((task) => !isActive(task) && !isFinished(task)));
    return this.#unstartedClaims;
  }

  /** The tasks that wait for this id directly. */
  dependentsOf(id: string): Task[] {
    this.#dependents ??= groupBy(this.all, ({ blocked_by }) => blocked_by);
    return this.#dependents.get(id) ?? [];
  }

  indexOf(claims: Pick<Task, "id" | "files">[]): ClaimIndex {
    return new ClaimIndex(claims, (path) => this.directories.has(path));
  }

  /** The task whose work a branch holds. Undefined when several share it and no single one of them is active. */
  onBranch(branch: string | undefined): Task | undefined {
    this.#byBranch ??= groupBy(this.all, (task) =>
      task.branch && !isAbandoned(task) ? [plainBranch(task.branch)] : [],
    );
    const tasks = (branch && this.#byBranch.get(plainBranch(branch))) || [];
    const likely = tasks.length > 1 ? tasks.filter(isActive) : tasks;
    return likely.length === 1 ? likely[0] : undefined;
  }
}

function groupBy(tasks: Task[], keysOf: (task: Task) => string[]): Map<string, Task[]> {
  const groups = new Map<string, Task[]>();
  for (const task of tasks) for (const key of keysOf(task)) append(groups, key, task);
  return groups;
}

function sameClaims(before: Task[], now: Task[]): boolean {
  const same = (a: Task, b: Task | undefined) =>
    a === b || (a.id === b?.id && a.status === b.status && isDeepStrictEqual(a.files, b.files));
  return before.length === now.length && before.every((task, index) => same(task, now[index]));
}

/** `refs/heads/a`, `origin/a` and `a` are one line of work. */
export function plainBranch(name: string): string {
  return name.replace(/^(?:refs\/heads\/|(?:refs\/remotes\/)?origin\/)/, "");
}
