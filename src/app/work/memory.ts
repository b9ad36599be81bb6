import { canonicalJson } from "../../base/canonical.js";
import type { ConflictLedger } from "../../conflicts/ledger.js";
import type { Clock } from "../../model/settings.js";
import type { Task, TaskView } from "../../model/task.js";
import { isAbandoned } from "../../model/task.js";
import type { TaskBranch } from "../../model/work.js";
import { ENDED_WORK_KEPT_MS } from "../../model/work.js";
import type { Store } from "../../store/store.js";
import type { TaskSet } from "../../tasks/task-set.js";
import { allTasksOf } from "../../work/handover.js";
import { isOver } from "../../work/names.js";
import type { KeptWork, WorkMemory } from "../../work/survey.js";
import type { TrackedWork } from "../../work/tracked.js";

/** What the service remembers of one repository's work, in memory and in the store. */
export class StoredWork {
  #records: ReadonlyMap<string, KeptWork>;
  #byTask = new Map<string, string>();
  readonly #branches: Map<string, TaskBranch>;

  constructor(
    private readonly repo: string,
    private readonly deps: { store: Store; ledger: ConflictLedger; clock: Clock },
  ) {
    this.#records = deps.store.work.load(repo);
    this.#branches = deps.store.branches.load(repo);
    this.#index();
  }

  get memory(): WorkMemory {
    return { records: this.#records, branches: this.#branches, now: this.deps.clock().getTime() };
  }

  /** A task's work, and whether it has landed. A completion on the base branch is no piece of work, and has. */
  ofTask({ id, status }: Task): Pick<TaskView, "work_id" | "landed"> {
    const work_id = this.#byTask.get(id);
    const { state, own, handed_over } = this.#records.get(work_id ?? "") ?? {};
    if (handed_over?.task_ids.includes(id)) return { work_id, landed: true };
    // A task that has taken a landed branch over has nothing in the base yet.
    const isInherited = handed_over !== undefined && handed_over.own === own && status !== "completed";
    if (state && state !== "gone") return { work_id, landed: state === "landed" && !isInherited };
    const newest = status === "completed" ? this.deps.store.scans.ofTask(this.repo, id).at(-1) : undefined;
    if (!newest) return work_id ? { work_id, landed: false } : {};
    const { landed = false, place } = newest.completion;
    // A completion with nothing committed names a commit of the base.
    return { work_id, landed: landed && place?.from !== place?.sha };
  }

  /** Keeps what was just seen, and forgets the rest. */
  save(works: TrackedWork[]): void {
    const { store, clock } = this.deps;
    const before = this.#records;
    const kept = works.flatMap(({ id, record, commit }) => {
      if (!record || (!commit && clock().getTime() - record.moved_at > ENDED_WORK_KEPT_MS)) return [];
      const known = before.get(id);
      return [[id, known && canonicalJson(known) === canonicalJson(record) ? known : record] as const];
    });
    if (kept.length === before.size && kept.every(([id, record]) => before.get(id) === record)) return;
    const records = new Map(kept);
    store.transaction(() => store.work.update(this.repo, before, records));
    this.#records = records;
    this.#index();
  }

  /** Call it in the transaction that ends the lease, or takes the signal. */
  noteBranch(taskId: string, entry: Omit<TaskBranch, "at"> | undefined): void {
    const next = entry && { ...entry, at: this.deps.clock().getTime() };
    this.deps.store.branches.put(this.repo, taskId, next);
    if (next) this.#branches.set(taskId, next);
    else this.#branches.delete(taskId);
  }

  /** A task has finished on the branch that it names itself, so that of an earlier attempt no longer stands for it. */
  forgetAttempt(taskId: string): void {
    const known = this.#branches.get(taskId);
    if (known && !known.completed) this.noteBranch(taskId, undefined);
  }

  /** Forgets the branches of tasks that have left the set, but for those that completed lately. */
  follow(tasks: TaskSet, before: TaskSet): void {
    const now = this.deps.clock().getTime();
    for (const [id, { completed, at }] of this.#branches) {
      if (tasks.get(id)) continue;
      const last = before.get(id);
      if (!completed || now - at > ENDED_WORK_KEPT_MS || (last && isAbandoned(last))) this.noteBranch(id, undefined);
    }
  }

  #index(): void {
    // Of two pieces of work with one task, the one that is not over stands, and else the one that moved last.
    const rank = (record: KeptWork) => Number(!isOver(record));
    const oldestFirst = [...this.#records].sort(([, a], [, b]) => rank(a) - rank(b) || a.moved_at - b.moved_at);
    this.#byTask = new Map(
      oldestFirst.flatMap(([id, record]) => allTasksOf(record).map((taskId) => [taskId, id] as const)),
    );
    this.deps.ledger.ids.knowWork(
      this.repo,
      oldestFirst.map(([, record]) => record),
    );
  }
}
