import { EventEmitter } from "node:events";
import { setImmediate as nextTurn } from "node:timers/promises";
import { DeconflictError, messageOf } from "../../model/errors.js";
import { LIMITS } from "../../model/limits.js";
import type { Log } from "../../model/settings.js";
import type { ScanRecord } from "../../store/scans.js";
import type { TaskSet } from "../../tasks/task-set.js";
import type { TaskBoard } from "../task-board.js";
import { newScan } from "./intake.js";
import { Scanner, type ScannerDeps } from "./scanner.js";

const POLL_MS = 1000;
const FULL_RECHECK_MS = 50_000;

/** Works through one repository's stored signals, one at a time, and between them keeps their conflicts up to date. */
export class ScanQueue {
  /** Emits a scan's id after each attempt at it. */
  readonly progress = new EventEmitter().setMaxListeners(0);
  readonly scanner: Scanner;
  /** What the open conflicts were last judged against. */
  #settled: { listing: string | undefined; tasks: TaskSet; at: number } | undefined;
  /** The audits that were still queued when one was last added. */
  #audits: string[] = [];
  #lastLook = 0;
  #lastProblem = "";
  #wake = () => {};
  #stopped = false;
  readonly #running: Promise<void>;

  constructor(
    readonly board: TaskBoard,
    private readonly deps: ScannerDeps & { log: Log },
  ) {
    this.scanner = new Scanner(board, deps);
    this.#running = this.#loop();
  }

  /** Throws `unavailable` when the queue is full, so that the sender keeps its signal and tries again. */
  requireRoom(): void {
    const { store, settings } = this.deps;
    if (store.census(this.board.repo.name).queued >= settings.maxQueued) throw this.#full(settings.maxQueued, "scans");
  }

  addAudit(): ScanRecord {
    const { store, clock } = this.deps;
    this.requireRoom();
    this.#audits = this.#audits.filter((scanId) => store.scans.get(scanId)?.status === "queued");
    if (this.#audits.length >= LIMITS.queuedAudits) throw this.#full(LIMITS.queuedAudits, "audits");
    const record = newScan(this.board.repo.name, clock());
    store.scans.put(record);
    this.#audits.push(record.scan_id);
    this.wake();
    return record;
  }

  /** Something was queued. */
  wake(): void {
    this.#wake();
  }

  /** Something other than a ref or a task changed how conflicts are judged. */
  unsettle(): void {
    this.#settled = undefined;
  }

  async stop(): Promise<void> {
    this.#stopped = true;
    this.#wake();
    await this.#running;
  }

  #full(limit: number, what: string): DeconflictError {
    const message = `the limit of ${limit} queued ${what} is reached in repository '${this.board.repo.name}'`;
    return new DeconflictError("unavailable", message, { hint: "try again shortly" });
  }

  async #loop(): Promise<void> {
    while (!this.#stopped) {
      const pause = await this.#step().catch((error) => this.#report(error));
      if (pause <= 0 || this.#stopped) await nextTurn();
      else await this.#sleep(pause);
    }
  }

  /** Returns how long nothing is due. */
  async #step(): Promise<number> {
    const untilDue = () => (this.deps.store.scans.nextDue(this.board.repo.name)?.due_at ?? Infinity) - Date.now();
    const busy = untilDue() <= 0;
    if (Date.now() - this.#lastLook >= (busy ? FULL_RECHECK_MS : POLL_MS)) {
      await this.#look().catch((error) => this.#report(error));
      this.#lastLook = Date.now();
    }
    const next = untilDue() <= 0 && this.deps.store.scans.nextDue(this.board.repo.name);
    if (next) await this.scanner.run(next).finally(() => this.progress.emit(next.scan_id));
    return Math.min(POLL_MS, untilDue());
  }

  async #look(): Promise<void> {
    const { repo, tasks } = this.board;
    const { store, ledger, clock } = this.deps;
    if (!store.scans.anyAwaiting(repo.name) && ledger.openFromScans(repo.name).length === 0) return;
    const now = { listing: (await repo.git?.refs())?.listing, tasks, at: clock().getTime() };
    const last = this.#settled;
    const unchanged = last && last.listing === now.listing && last.tasks === tasks;
    if (unchanged && Math.abs(now.at - last.at) < FULL_RECHECK_MS) return;
    await this.scanner.catchUp();
    this.#settled = now;
  }

  #sleep(ms: number): Promise<void> {
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, ms).unref();
      this.#wake = () => {
        clearTimeout(timer);
        resolve();
      };
    });
  }

  #report(error: unknown): number {
    const problem = messageOf(error);
    if (problem !== this.#lastProblem) this.deps.log.warn({ repo: this.board.repo.name, problem }, "cannot scan");
    this.#lastProblem = problem;
    return POLL_MS;
  }
}
