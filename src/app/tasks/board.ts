import { perOwner } from "../../base/collections.js";
import { ClaimConflicts } from "../../conflicts/claim-conflicts.js";
import type { ConflictLedger } from "../../conflicts/ledger.js";
import type { Policy } from "../../judge/policy.js";
import type { Actor } from "../../model/access.js";
import { SERVICE_ACTOR } from "../../model/access.js";
import { messageOf } from "../../model/errors.js";
import type { EventBody, EventData } from "../../model/event.js";
import type { Finding, Warning } from "../../model/finding.js";
import type { Clock, Log } from "../../model/settings.js";
import {
  isAbandoned,
  isActive,
  isFinished,
  type Lease,
  type Task,
  type TaskStatus,
  type TaskView,
} from "../../model/task.js";
import type { Store } from "../../store/store.js";
import { type Directories, TaskSet } from "../../tasks/task-set.js";
import type { ServedRepo } from "../../work/served-repo.js";
import type { StoredWork } from "../work/memory.js";

/** Values are replaced and never edited, so that an unchanged one is known by identity. */
export interface BoardState {
  stored: ReadonlyMap<string, Task>;
  leases: ReadonlyMap<string, Lease>;
  /** For each task that a signal marked completed, its stored status then. The mark ends when that changes. */
  marks: ReadonlyMap<string, TaskStatus>;
  directories: Directories;
}

const EXPIRY_POLL_MS = 500;

/** One repository's tasks and leases. A change is one synchronous step, so no request sees half of another's. */
export class TaskBoard {
  readonly repo: ServedRepo;
  readonly policy: Policy;
  readonly work: StoredWork;
  /** What reading the last set gave. */
  readWarnings: Warning[] = [];
  /** Why the followed file is not in use. */
  sourceProblem: Warning | undefined;

  #state: BoardState;
  #tasks: TaskSet;
  #nextExpiry = Number.POSITIVE_INFINITY;
  readonly #conflicts: ClaimConflicts;
  readonly #timer: NodeJS.Timeout;

  constructor(
    { repo, policy, work }: Pick<TaskBoard, "repo" | "policy" | "work">,
    directories: Directories,
    private readonly deps: { store: Store; ledger: ConflictLedger; clock: Clock; log: Log },
  ) {
    const { store, ledger } = deps;
    this.repo = repo;
    this.policy = policy;
    this.work = work;
    this.#state = {
      stored: store.tasks.load(repo.name),
      leases: store.leases.load(repo.name),
      marks: store.marks.load(repo.name),
      directories,
    };
    this.#conflicts = new ClaimConflicts(repo.name, policy, store, ledger);
    this.#tasks = taskSetOf(this.#state);
    this.change({}, []);
    this.#timer = setInterval(() => this.#inBackground(async () => this.#expire()), EXPIRY_POLL_MS).unref();
  }

  get state(): BoardState {
    this.#expire();
    return this.#state;
  }

  /** The tasks as users see them, with the leases laid over. */
  get tasks(): TaskSet {
    this.#expire();
    return this.#tasks;
  }

  /** What is wrong with the set as it was given. */
  get warnings(): Warning[] {
    return this.sourceProblem ? [this.sourceProblem, ...this.readWarnings] : this.readWarnings;
  }

  viewOf(task: Task): TaskView {
    const blocks = this.deps.ledger.blocks.on(this.repo.name, task.id);
    return {
      ...task,
      repo: this.repo.name,
      blocked: blocks.length > 0,
      blocks,
      ...(task.former_id && this.work.ofTask({ ...task, id: task.former_id })),
      ...this.work.ofTask(task),
      lease: this.#state.leases.get(task.id),
    };
  }

  /** The `blocked` findings of a task. */
  obstaclesOf(taskId: string): Finding[] {
    return this.policy.apply(this.deps.ledger.blocks.findings(this.repo.name, this.#tasks.idOf(taskId)));
  }

  /** The `blocked` findings that a task would have by claiming these files. */
  obstaclesTo(task: Task, files: string[]): Finding[] {
    return this.policy.apply(this.deps.ledger.blocks.findingsOnFiles(this.repo.name, task, files, this.tasks));
  }

  /** Commits a new state together with its events, and with everything that follows from it. */
  change(changes: Partial<BoardState>, events: EventBody[], alsoWrite?: () => void): void {
    const { store, clock, ledger } = this.deps;
    const previous = this.#state;
    const asked = { ...previous, ...changes };
    const mayEndMarks = changes.stored !== undefined || changes.marks !== undefined;
    const { state, released } = withoutEndedLeases(mayEndMarks ? withoutEndedMarks(asked) : asked, clock());
    const before = this.#tasks;
    const tasks = taskSetOf(state, { state: previous, tasks: before });
    const repo = this.repo.name;
    const committed = store.transaction(() => {
      store.tasks.update(repo, previous.stored, state.stored);
      store.leases.update(repo, previous.leases, state.leases);
      store.marks.update(repo, previous.marks, state.marks);
      for (const [id, { branch = before.get(id)?.branch, owner }] of previous.leases) {
        if (state.leases.has(tasks.idOf(id))) continue;
        // Its agent may well be at work still, unless it gave the task up itself.
        const hasLapsed = released.some(({ task_ids }) => task_ids?.[0] === id);
        this.work.noteBranch(id, hasLapsed && branch ? { branch, agent: owner } : undefined);
      }
      const changed = tasks.changedSince(before).flatMap((id) => before.get(id) ?? []);
      for (const { id, branch, owner = "" } of changed.filter((was) => isActive(was) || isAbandoned(was))) {
        const now = tasks.get(id);
        if (!branch || !now || isActive(now) || previous.leases.has(id)) continue;
        // A task that is put back, or waits, leaves its work behind just as a lapsed lease does.
        if (!isFinished(now)) this.work.noteBranch(id, { branch, agent: owner });
        else if (now.branch && before.get(id)?.status !== now.status) this.work.forgetAttempt(id);
      }
      alsoWrite?.();
      this.work.follow(tasks, before);
      for (const event of [...events, ...released]) store.events.append({ repo, ...event });
      const abandoned = changed.filter(isAbandoned).map(({ id }) => ({ id, now: tasks.get(id) }));
      for (const { id, now } of abandoned) {
        if (!now) store.scans.abandon(repo, id);
        else if (!isAbandoned(now)) store.scans.revive(repo, id);
      }
      ledger.giveUpOn(repo, new Set(abandoned.filter(({ now }) => !now).map(({ id }) => id)));
      ledger.blocks.follow(repo, tasks, before);
      return this.#conflicts.begin(tasks);
    });
    committed();
    this.#state = state;
    this.#tasks = tasks;
    this.#nextExpiry = [...state.leases.values()].reduce(
      (soonest, lease) => Math.min(soonest, Date.parse(lease.expires_at)),
      Number.POSITIVE_INFINITY,
    );
    this.#inBackground(() => this.settled());
  }

  /** Takes a new set. What a task held under an id in `renames` goes with it to its new id. */
  replace(stored: BoardState["stored"], renames: ReadonlyMap<string, string>, event: EventBody): void {
    const moved = <Value>(byId: ReadonlyMap<string, Value>) =>
      new Map([...byId].map(([id, value]) => [renames.get(id) ?? id, value]));
    this.change({ stored, leases: moved(this.#state.leases), marks: moved(this.#state.marks) }, [event], () => {
      if (renames.size > 0) this.deps.ledger.blocks.rename(this.repo.name, renames);
      for (const [was, now] of renames) {
        const branch = this.work.memory.branches.get(was);
        if (!branch) continue;
        this.work.noteBranch(now, branch);
        this.work.noteBranch(was, undefined);
      }
    });
  }

  /** Whether a plain path is a directory decides what a claim on it covers. */
  useDirectories(directories: Directories): void {
    if (directories !== this.#state.directories) this.change({ directories }, []);
  }

  /** Resolves when `GET /conflicts` shows every overlap of the current set. */
  settled(): Promise<void> {
    return this.#conflicts.finish();
  }

  stop(): void {
    clearInterval(this.#timer);
    this.#conflicts.stop();
  }

  #expire(): void {
    if (this.deps.clock().getTime() >= this.#nextExpiry) this.change({}, []);
  }

  #inBackground(work: () => Promise<void>): void {
    work().catch((error) => {
      this.deps.log.error({ repo: this.repo.name, problem: messageOf(error) }, "cannot update the tasks");
    });
  }
}

/** A task that has not changed stays the same object, which is how `changedSince` knows it. */
function taskSetOf(state: BoardState, previous?: { state: BoardState; tasks: TaskSet }): TaskSet {
  const { stored, leases, marks, directories } = state;
  const leased = [...leases].flatMap(([id, lease]) => {
    const task = stored.get(id);
    if (!task || isFinished(task) || marks.has(id)) return [];
    const isSame = previous?.state.leases.get(id) === lease && previous.state.stored.get(id) === task;
    return (isSame && previous.tasks.get(id)) || underLease(task, lease);
  });
  if (previous?.state.stored === stored && previous.state.marks === marks) {
    return previous.tasks.withLeased(leased, directories);
  }
  const tasks = [...stored.values()].map((task) => (marks.has(task.id) ? asCompleted(task) : task));
  return new TaskSet(tasks, directories, leased, previous?.tasks);
}

const asCompleted = perOwner((task: Task): Task => ({ ...task, status: "completed" }));

function underLease(task: Task, lease: Lease): Task {
  return {
    ...task,
    status: "in_progress",
    owner: lease.owner,
    files: lease.files,
    branch: lease.branch ?? task.branch,
  };
}

function withoutEndedMarks(state: BoardState): BoardState {
  return {
    ...state,
    marks: new Map([...state.marks].filter(([id, status]) => state.stored.get(id)?.status === status)),
  };
}

function withoutEndedLeases(state: BoardState, now: Date): { state: BoardState; released: EventBody[] } {
  const leases = new Map(state.leases);
  const released: EventBody[] = [];
  for (const [id, lease] of state.leases) {
    const task = state.stored.get(id);
    const expired = Date.parse(lease.expires_at) <= now.getTime();
    const reason = !task
      ? "removed"
      : isFinished(task) || state.marks.has(id)
        ? "finished"
        : expired
          ? "expired"
          : undefined;
    if (!reason) continue;
    leases.delete(id);
    released.push(releaseEvent(id, lease, reason, SERVICE_ACTOR));
  }
  return { state: { ...state, leases }, released };
}

export function releaseEvent(
  id: string,
  { owner, files }: Lease,
  reason: EventData["task.released"]["reason"],
  actor: Actor,
): EventBody {
  return { type: "task.released", actor, task_ids: [id], data: { owner, files, reason } };
}
