import { isDeepStrictEqual } from "node:util";
import type { Warning } from "../model/finding.js";
import { LIMITS } from "../model/limits.js";
import { type ClaimPair, isActive, isFinished, type Task } from "../model/task.js";
import { ClaimIndex } from "./claims/claim-index.js";
import { dependencyWarnings } from "./dependencies.js";
import { inIdOrder, TaskTable } from "./task-table.js";

export { plainBranch } from "./task-table.js";

export type Directories = ReadonlySet<string>;

/** Tasks at one moment, with what follows from them worked out on first use. */
export class TaskSet {
  static readonly EMPTY = new TaskSet([], new Set());

  readonly #table: TaskTable;
  readonly #leased: TaskTable;
  #all: Task[] | undefined;
  #active: Task[] | undefined;
  #claims: ClaimIndex | undefined;
  #overlaps: { pairs: ClaimPair[]; truncated: boolean } | undefined;
  #unstartedClaims: ClaimIndex | undefined;
  #warnings: Warning[] | undefined;

  /** Each of `leased` is in progress, and stands in for an unfinished task with the same id and dependencies. */
  constructor(
    tasks: Task[] | TaskTable,
    readonly directories: Directories,
    leased: Task[] = [],
    previous?: TaskSet,
  ) {
    this.#table = tasks instanceof TaskTable ? tasks : new TaskTable(tasks);
    this.#leased = new TaskTable(leased);
    // Most changes, such as a renewal, leave the claims as they were.
    if (previous?.directories === directories && sameClaims(previous.active, this.active)) {
      this.#claims = previous.#claims;
      this.#overlaps = previous.#overlaps;
    }
  }

  /** The same tasks under other leases. The tasks that are not active cost it nothing. */
  withLeased(leased: Task[], directories: Directories): TaskSet {
    return new TaskSet(this.#table, directories, leased, this);
  }

  /** The ids whose task is not the very object that it is in `other`, those that either set lacks included. */
  changedSince(other: TaskSet): string[] {
    const tables = [this.#leased, other.#leased, ...(this.#table === other.#table ? [] : [this.#table, other.#table])];
    const ids = new Set<string>();
    for (const { byId } of tables) for (const id of byId.keys()) if (this.get(id) !== other.get(id)) ids.add(id);
    return [...ids];
  }

  get size(): number {
    return this.#table.byId.size;
  }

  /** By its id, or by its former one, which stored completions and conflicts may still have. */
  get(id: string): Task | undefined {
    const present = this.idOf(id);
    return this.#leased.byId.get(present) ?? this.#table.byId.get(present);
  }

  idOf(id: string): string {
    return this.#table.idOf(id);
  }

  /** In the order of their ids. */
  get all(): Task[] {
    this.#all ??= this.#withLeases(this.#table.sorted);
    return this.#all;
  }

  get active(): Task[] {
    this.#active ??= [...this.#unleased(this.#table.active), ...this.#leased.sorted].sort(inIdOrder);
    return this.#active;
  }

  get finished(): Task[] {
    return this.#table.finished;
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
    this.#unstartedClaims ??= this.indexOf(this.all.filter(isUnstarted));
    return this.#unstartedClaims;
  }

  /** Whether braces may use up their allowance. What one unstarted claim covers then depends on the others. */
  get mayWidenGlobs(): boolean {
    return this.#table.mayWidenGlobs;
  }

  /** The tasks that wait for this id directly. */
  dependentsOf(id: string): Task[] {
    return this.#withLeases(this.#table.dependentsOf(this.idOf(id)));
  }

  indexOf(claims: Pick<Task, "id" | "files">[]): ClaimIndex {
    return new ClaimIndex(claims, (path) => this.directories.has(path));
  }

  /** The task whose work a branch holds. Undefined when several share it and no single one of them is active. */
  onBranch(branch: string | undefined): Task | undefined {
    if (!branch) return undefined;
    const tasks = [...this.#unleased(this.#table.onBranch(branch)), ...this.#leased.onBranch(branch)];
    const likely = tasks.length > 1 ? tasks.filter(isActive) : tasks;
    return likely.length === 1 ? likely[0] : undefined;
  }

  #withLeases(tasks: Task[]): Task[] {
    const { byId } = this.#leased;
    return byId.size === 0 ? tasks : tasks.map((task) => byId.get(task.id) ?? task);
  }

  #unleased(tasks: Task[]): Task[] {
    return tasks.filter(({ id }) => !this.#leased.byId.has(id));
  }
}

export function isUnstarted(task: Task): boolean {
  return !isActive(task) && !isFinished(task);
}

function sameClaims(before: Task[], now: Task[]): boolean {
  const same = (a: Task, b: Task | undefined) =>
    a === b || (a.id === b?.id && a.status === b.status && isDeepStrictEqual(a.files, b.files));
  return before.length === now.length && before.every((task, index) => same(task, now[index]));
}
