import { LRUCache } from "lru-cache";
import type { ConflictLedger } from "../conflicts/ledger.js";
import type { View } from "../git/repository.js";
import { pendingLandings } from "../judge/compare.js";
import type { Party } from "../judge/party.js";
import { failed, messageOf } from "../model/errors.js";
import type { Clock, Log } from "../model/settings.js";
import type { TaskSet } from "../tasks/task-set.js";
import { findInFlight } from "./in-flight.js";
import { Inspection } from "./inspection.js";
import { recheck } from "./recheck.js";
import type { ServedRepo } from "./served-repo.js";
import type { TaskBoard } from "./task-board.js";

const POLL_MS = 1000;
const FULL_RECHECK_MS = 50_000;

/** A base and the refs that dispatchers check against it. */
interface Fleet {
  base: string;
  /** Absent for the work that the stored tasks put in flight. */
  refs?: string[];
  logical: boolean;
}

/** Follows one repository's refs, to land recently used fleets ahead of the next check and to look again at open conflicts. */
export class Watcher {
  readonly #fleets = new LRUCache<string, Fleet>({ max: 4, ttl: 60 * 60_000 });
  /** The refs as they were when everything was last brought up to date. */
  #settled: string | undefined;
  #settledTasks: TaskSet | undefined;
  #dirty = false;
  #lastFull = 0;
  #hasConflicts = true;
  #lastProblem = "";
  #timer: NodeJS.Timeout | undefined;
  #ticking: Promise<void> = Promise.resolve();
  #stopped = false;

  constructor(
    private readonly repo: ServedRepo,
    private readonly deps: { board: TaskBoard; ledger: ConflictLedger; clock: Clock; log: Log },
  ) {
    repo.remote?.start(deps.log);
    if (repo.git) this.#schedule();
  }

  remember(fleet: Fleet): void {
    if (fleet.base && (fleet.refs ?? this.deps.board.tasks.active).length > 0)
      this.#fleets.set(JSON.stringify(fleet), fleet);
  }

  /** A check stored conflicts, perhaps from refs that have moved since it read them. */
  conflictsStored(): void {
    this.#hasConflicts = true;
    this.#dirty = true;
  }

  /** Brings the conflicts of one ref up to date now, so that a list read right after its check agrees with the verdict. */
  async catchUp(view: View, ref: string): Promise<void> {
    if (!this.#hasConflicts || view.refs.listing === this.#settled) return;
    await recheck(this.repo, view, this.deps.ledger, { refs: [ref] }, this.deps.board.tasks).catch((error) =>
      this.#report(error),
    );
  }

  async stop(): Promise<void> {
    this.#stopped = true;
    clearTimeout(this.#timer);
    await Promise.all([this.#ticking, this.repo.remote?.stop()]);
  }

  #schedule(): void {
    if (this.#stopped) return;
    this.#timer = setTimeout(() => {
      this.#ticking = this.#tick()
        .catch((error) => this.#report(error))
        .finally(() => this.#schedule());
    }, POLL_MS).unref();
  }

  async #tick(): Promise<void> {
    if (this.repo.remote?.readable === false) return;
    this.#fleets.purgeStale();
    const { board } = this.deps;
    const { tasks } = board;
    if (!this.#hasConflicts && this.#fleets.size === 0 && tasks.active.length === 0) return;
    await this.repo.view(async (view) => {
      const now = this.deps.clock().getTime();
      const unmoved = Math.abs(now - this.#lastFull) >= FULL_RECHECK_MS;
      const moved = view.refs.listing !== this.#settled;
      if (!moved && !unmoved && !this.#dirty && tasks === this.#settledTasks) return;
      this.#dirty = false;
      if (moved) {
        board.useDirectories(await this.repo.directories(view));
        for (const fleet of [...this.#fleets.values()])
          await land(this.repo, view, fleet, tasks).catch((error) => this.#report(error));
      }
      await recheck(this.repo, view, this.deps.ledger, { unmoved }, tasks);
      this.#settledTasks = tasks;
      this.#hasConflicts = this.deps.ledger.open(this.repo.name).length > 0;
      this.#settled = view.refs.listing;
      if (unmoved) this.#lastFull = now;
    });
  }

  /** A repository that stays unreadable is logged once, not every second. */
  #report(error: unknown): void {
    const problem = messageOf(error);
    if (problem !== this.#lastProblem)
      this.deps.log.warn({ repo: this.repo.name, problem }, "cannot follow the repository");
    this.#lastProblem = problem;
  }
}

async function land(repo: ServedRepo, view: View, fleet: Fleet, tasks: TaskSet): Promise<void> {
  const [base] = await view.resolve([{ name: fleet.base, role: "base" }]);
  const others = (await findInFlight(view, new Inspection(), fleet.refs, { tasks })).map(({ party }) => party);
  if (!base || failed(base)) return;
  const landings = await pendingLandings(
    view.engine,
    base,
    others.filter((party): party is Party => !failed(party)),
  );
  const usable = landings.flatMap((landing) => (landing && !failed(landing) ? [landing] : []));
  if (fleet.logical) await repo.analyse(view.engine, (analyser, signal) => analyser.prepare(usable, signal));
}
