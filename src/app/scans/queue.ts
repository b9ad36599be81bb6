import { EventEmitter } from "node:events";
import { Poller } from "../../base/poller.js";
import type { ProblemLog } from "../../base/problem-log.js";
import type { View } from "../../git/index.js";
import type { CompletionRecord, ScanRecord } from "../../model/completion.js";
import { DeconflictError } from "../../model/errors.js";
import { LIMITS } from "../../model/limits.js";
import type { Clock, ScanSettings } from "../../model/settings.js";
import type { Store } from "../../store/store.js";
import { newScan } from "./intake.js";
import type { Scanner } from "./scanner.js";

const POLL_MS = 1000;

/** Works through one repository's stored signals, one at a time. */
export class ScanQueue {
  /** Emits a scan's id after each attempt at it. */
  readonly progress = new EventEmitter().setMaxListeners(0);
  readonly #poller: Poller;
  /** The audits that were still queued when one was last added. */
  #audits: string[] = [];

  constructor(
    private readonly repo: string,
    readonly scanner: Scanner,
    private readonly deps: { store: Store; settings: ScanSettings; clock: Clock },
    problems: ProblemLog,
  ) {
    this.#poller = new Poller(() => this.#step(), POLL_MS, problems);
    this.#poller.start();
  }

  /** Throws `unavailable` when the queue is full, so that the sender keeps its signal and tries again. */
  requireRoom(): void {
    const { store, settings } = this.deps;
    if (store.census(this.repo).queued >= settings.maxQueued) throw this.#full(settings.maxQueued, "scans");
  }

  addAudit(): ScanRecord {
    const { store, clock } = this.deps;
    this.requireRoom();
    this.#audits = this.#audits.filter((scanId) => store.scans.get(scanId)?.status === "queued");
    if (this.#audits.length >= LIMITS.queuedAudits) throw this.#full(LIMITS.queuedAudits, "audits");
    const record = newScan(this.repo, clock());
    store.scans.put(record);
    this.#audits.push(record.scan_id);
    this.wake();
    return record;
  }

  /** Something was queued. */
  wake(): void {
    this.#poller.wake();
  }

  /** Brings the live completions up to refs that have moved. */
  async follow(view: View, live: CompletionRecord[]): Promise<void> {
    await this.scanner.follow(view, live);
    this.wake();
  }

  stop(): Promise<void> {
    return this.#poller.stop();
  }

  #full(limit: number, what: string): DeconflictError {
    const message = `the limit of ${limit} queued ${what} is reached in repository '${this.repo}'`;
    return new DeconflictError("unavailable", message, { hint: "try again shortly" });
  }

  /** Returns how long nothing is due. */
  async #step(): Promise<number> {
    const next = this.deps.store.scans.nextDue(this.repo);
    const untilDue = (next?.due_at ?? Number.POSITIVE_INFINITY) - Date.now();
    if (next && untilDue <= 0) await this.scanner.run(next).finally(() => this.progress.emit(next.scan_id));
    return Math.min(POLL_MS, untilDue);
  }
}
