import { LRUCache } from "lru-cache";
import { Poller } from "../base/poller.js";
import { ProblemLog } from "../base/problem-log.js";
import type { ConflictLedger } from "../conflicts/ledger.js";
import { Reconciler } from "../conflicts/reconciler.js";
import type { View } from "../git/index.js";
import type { RepoContext } from "../judge/inquiry.js";
import type { Analysers } from "../judge/names/analysers.js";
import { Policy } from "../judge/policy.js";
import { succeeds } from "../model/errors.js";
import type { Clock, Log, ScanSettings } from "../model/settings.js";
import type { Store } from "../store/store.js";
import type { Directories, TaskSet } from "../tasks/task-set.js";
import { workInFlight } from "../work/in-flight.js";
import { pendingLandings } from "../work/landing.js";
import type { ServedRepo } from "../work/served-repo.js";
import { resolveWork } from "../work/survey.js";
import { hasCommit } from "../work/work.js";
import type { CheckContext } from "./checks/context.js";
import { ScanQueue } from "./scans/queue.js";
import { Scanner } from "./scans/scanner.js";
import { TaskBoard } from "./tasks/board.js";

const POLL_MS = 1000;
/** Every conflict is looked at again this often, whatever has moved. */
const FULL_PASS_MS = 50_000;

export interface RuntimeDeps {
  store: Store;
  ledger: ConflictLedger;
  analysers: Analysers;
  settings: ScanSettings;
  clock: Clock;
  log: Log;
}

/** A base and the refs that dispatchers check against it. */
interface Habit {
  base: string;
  /** Absent for the work that is known to be in flight. */
  refs?: string[];
  readsNames: boolean;
}

/** All that one repository has while the service runs. One loop follows its refs and keeps what is stored up to date. */
export class RepoRuntime {
  readonly name: string;
  readonly policy: Policy;
  readonly board: TaskBoard;
  readonly queue: ScanQueue;
  readonly #reconciler: Reconciler;
  readonly #poller: Poller;
  readonly #habits = new LRUCache<string, Habit>({ max: 4, ttl: 60 * 60_000 });
  /** What the last pass saw. */
  #settled: { listing: string | undefined; tasks: TaskSet; hadWork: boolean } | undefined;
  #hasNews = true;
  #lastFullPass = 0;

  constructor(
    readonly repo: ServedRepo,
    directories: Directories,
    private readonly deps: RuntimeDeps,
  ) {
    const { ledger, settings, log } = deps;
    const problems = (failing: string) => new ProblemLog(log, { repo: repo.name }, { failing });
    this.name = repo.name;
    this.policy = new Policy(repo.settings.rules, ledger.decisionsIn(repo.name));
    this.board = new TaskBoard(repo, this.policy, directories, deps);
    this.#reconciler = new Reconciler(
      ledger,
      settings,
      problems("cannot check a conflict again"),
      () => this.board.tasks,
    );
    const host = { context: () => this.context(), afterScan: this.#afterScan.bind(this) };
    this.queue = new ScanQueue(repo.name, new Scanner(host, deps), deps, problems("cannot scan"));
    this.#poller = new Poller(() => this.#pass(), POLL_MS, problems("cannot follow the repository"));
    repo.remote?.start(log);
    this.#poller.start(POLL_MS);
  }

  /** What a check knows besides its request, as of now. */
  context(worktree?: string): CheckContext {
    const { repo, policy, board, deps } = this;
    return {
      repo,
      worktree,
      policy,
      analysers: deps.analysers,
      completions: deps.store.scans,
      tasks: board.tasks,
      taskWarnings: board.warnings,
      obstaclesOf: (taskId) => board.obstaclesOf(taskId),
      afterCompare: (view, ref) => this.#catchUp(view, ref),
    };
  }

  /** Has this work landed on each new base ahead of the dispatcher's next check. */
  expect(habit: Habit): void {
    const key = JSON.stringify(habit);
    if (!habit.base || (habit.refs ?? this.board.tasks.active).length === 0) return;
    this.#hasNews ||= !this.#habits.has(key);
    this.#habits.set(key, habit);
  }

  conflictsStored(conflictIds: string[]): void {
    this.#reconciler.forget(conflictIds);
    this.#hasNews ||= conflictIds.length > 0;
  }

  /** Something other than a ref or a task changed how conflicts are judged. */
  unsettle(): void {
    this.#reconciler.unsettle();
    this.#hasNews = true;
  }

  async stop(): Promise<void> {
    await Promise.all([this.#poller.stop(), this.queue.stop(), this.repo.remote?.stop()]);
    this.board.stop();
  }

  /** Brings the conflicts that checks saw in one ref up to date now, so that a list read right after its check agrees with the verdict. */
  async #catchUp(view: View, ref: string): Promise<void> {
    if (!this.#hasNews && (!this.#settled?.hadWork || view.refs.listing === this.#settled.listing)) return;
    const open = this.deps.ledger.open(this.name);
    const conflicts = open.filter(({ scanned, subject }) => !scanned && subject.sides.some((side) => side.ref === ref));
    await this.#reconciler.reconcile(this.context(), view, { conflicts });
  }

  /** A scan is the word on its task's conflicts, those that it no longer sees included. */
  async #afterScan(taskId: string | undefined, seen: string[]): Promise<void> {
    this.#hasNews = true;
    this.#reconciler.forget(seen);
    const open = this.deps.ledger.open(this.name, taskId);
    const conflicts = open.filter(({ scanned, conflict_id }) => scanned && !seen.includes(conflict_id));
    if (conflicts.length === 0) return;
    await this.#inView((view) => this.#reconciler.reconcile(this.context(), view, { conflicts, evenIfUnmoved: true }));
  }

  async #pass(): Promise<void> {
    const { repo, name, board } = this;
    const { ledger, store, clock } = this.deps;
    this.#habits.purgeStale();
    const last = this.#settled;
    const isStill = last?.tasks === board.tasks && !this.#hasNews;
    if (repo.remote?.readable === false || (isStill && !last.hadWork && this.#habits.size === 0)) return;
    await this.#inView(async (view) => {
      const now = clock().getTime();
      const isFull = Math.abs(now - this.#lastFullPass) >= FULL_PASS_MS;
      if (isStill && !isFull && last.listing === view?.refs.listing) return;
      this.#hasNews = false;
      this.#settled = undefined;
      if (view) board.useDirectories(await repo.directories(view));
      const context = this.context();
      const conflicts = [...ledger.open(name), ...ledger.dormant(name)];
      const completions = store.scans.live(name);
      await this.#reconciler.reconcile(context, view, { conflicts, evenIfUnmoved: isFull });
      if (view && completions.length > 0) await this.queue.follow(view, completions);
      for (const habit of [...this.#habits.values()]) if (view) await prefetch(context, view, habit);
      const hadWork = conflicts.length + completions.length + context.tasks.active.length > 0;
      this.#settled = { listing: view?.refs.listing, tasks: context.tasks, hadWork };
      if (isFull) this.#lastFullPass = now;
    });
  }

  #inView(use: (view: View | undefined) => Promise<void>): Promise<void> {
    return this.repo.git ? this.repo.view(use) : use(undefined);
  }
}

async function prefetch(context: RepoContext, view: View, { base: name, refs, readsNames }: Habit): Promise<void> {
  const [base] = await resolveWork(view, [{ name, role: "base" }]);
  if (!base || !hasCommit(base)) return;
  const { works } = await workInFlight(context, view, refs);
  const landings = (await pendingLandings({ view, base }, works.filter(hasCommit)))
    .filter(succeeds)
    .flatMap((landing) => landing ?? []);
  if (readsNames)
    await context.analysers.attempt(view.engine, context.repo.settings, (analyser, signal) =>
      analyser.prepare(landings, signal),
    );
}
