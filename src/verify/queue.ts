import { randomUUID } from "node:crypto";
import { messageOf } from "../model/errors.js";
import type { RunResult, Verifier } from "../model/verifier.js";
import { unworkable } from "../model/verifier.js";
import type { RunJob, Runner } from "./job.js";

/** The lower goes first. */
export const PRIORITY = { gate: 1, request: 2, background: 3 } as const;
export type Priority = (typeof PRIORITY)[keyof typeof PRIORITY];

/** A run that takes its worker down with it must not go round for ever. */
const MOST_LOSSES = 3;

const STOPPING = unworkable("unavailable", "the service is stopping");
const LOST = unworkable(
  "verifier_crashed",
  `${MOST_LOSSES} workers in turn took the run and were not heard from again`,
);

interface Entry<Some extends Verifier> {
  id: string;
  job: RunJob<Some>;
  priority: Priority;
  /** One for each caller that wants the result. */
  waiters: Set<(result: RunResult) => void>;
  /** Aborted when none is left. */
  wanted: AbortController;
  /** Set while it runs here, or on a worker until that timer fires. */
  holder?: "here" | NodeJS.Timeout;
  /** How many leases have lapsed. */
  losses?: number;
}

/** The runs that are waited for. Each goes to whoever takes it first: a free slot here, or a worker. */
export class RunQueue<Some extends Verifier> {
  /** Told of each run that a worker could take, and again if one has lost it. */
  onOffer: ((runId: string, priority: Priority) => void) | undefined;
  readonly #byKey = new Map<string, Entry<Some>>();
  readonly #running = new Set<Promise<void>>();

  #isClosed = false;

  constructor(
    private readonly runner: Runner<Some>,
    private readonly slots: number,
  ) {}

  /** Callers with one `key` share a run, which is dropped when all of them have aborted. */
  run(key: string, job: RunJob<Some>, priority: Priority, signal: AbortSignal): Promise<RunResult> {
    signal.throwIfAborted();
    if (this.#isClosed) return Promise.resolve(STOPPING);
    const known = this.#byKey.get(key);
    const entry = known ?? { id: randomUUID(), job, priority, waiters: new Set(), wanted: new AbortController() };
    const isNews = !known || priority < entry.priority;
    if (isNews) entry.priority = priority;
    this.#byKey.set(key, entry);
    return new Promise((resolve, reject) => {
      const leave = () => {
        entry.waiters.delete(tell);
        if (entry.waiters.size === 0) this.#remove(entry);
        reject(signal.reason);
      };
      const tell = (result: RunResult) => {
        signal.removeEventListener("abort", leave);
        resolve(result);
      };
      signal.addEventListener("abort", leave, { once: true });
      entry.waiters.add(tell);
      if (isNews) this.#offer(entry);
    });
  }

  /** The runs that nobody has taken, the most urgent first. */
  waiting(): { id: string; priority: Priority }[] {
    return [...this.#byKey.values()].filter(({ holder }) => !holder).sort((a, b) => a.priority - b.priority);
  }

  /** Gives a waiting run to a worker, which loses it once it has not been heard from for `leaseMs`. */
  take(runId: string, leaseMs: number): RunJob<Some> | undefined {
    const entry = this.#find(runId);
    if (!entry || entry.holder) return undefined;
    entry.holder = setTimeout(() => {
      entry.losses = (entry.losses ?? 0) + 1;
      if (entry.losses < MOST_LOSSES) this.#offerAgain(entry);
      else this.#settle(entry, LOST);
    }, leaseMs).unref();
    return entry.job;
  }

  /** The job that a worker holds, whose lease this renews. Undefined once it is lost or no longer wanted. */
  held(runId: string): RunJob<Some> | undefined {
    const entry = this.#find(runId);
    return typeof entry?.holder === "object" && entry.holder.refresh() ? entry.job : undefined;
  }

  /** Takes a worker's result. False if the worker no longer holds the run. */
  finish(runId: string, result: RunResult): boolean {
    const entry = this.held(runId) && this.#find(runId);
    if (entry) this.#settle(entry, result);
    return entry !== undefined;
  }

  /** Lets another take the run. False if the worker no longer holds it. */
  giveBack(runId: string): boolean {
    const entry = this.held(runId) && this.#find(runId);
    if (entry) this.#offerAgain(entry);
    return entry !== undefined;
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    for (const entry of [...this.#byKey.values()]) this.#settle(entry, STOPPING);
    await Promise.all(this.#running);
    await this.runner.close();
  }

  #find(runId: string | undefined): Entry<Some> | undefined {
    return [...this.#byKey.values()].find(({ id }) => id === runId);
  }

  #offer(entry: Entry<Some>): void {
    this.#fillSlots();
    if (!entry.holder) this.onOffer?.(entry.id, entry.priority);
  }

  /** Under a new id, so that the worker that had it is no longer listened to. */
  #offerAgain(entry: Entry<Some>): void {
    if (typeof entry.holder === "object") clearTimeout(entry.holder);
    Object.assign(entry, { holder: undefined, id: randomUUID() });
    this.#offer(entry);
  }

  #fillSlots(): void {
    while (this.#running.size < this.slots) {
      const entry = this.#find(this.waiting()[0]?.id);
      if (!entry) return;
      entry.holder = "here";
      const running = this.runner
        .run(entry.job, entry.wanted.signal)
        .catch((error) => unworkable("verifier_crashed", messageOf(error)))
        .then((result) => {
          this.#running.delete(running);
          this.#settle(entry, result);
          // A gate's next run is asked for within a few turns, and must not find the slot taken by the background.
          setTimeout(() => this.#fillSlots(), this.waiting()[0]?.priority === PRIORITY.gate ? 0 : 50);
        });
      this.#running.add(running);
    }
  }

  #settle(entry: Entry<Some>, result: RunResult): void {
    this.#remove(entry);
    for (const tell of entry.waiters) tell(result);
    entry.waiters.clear();
  }

  #remove(entry: Entry<Some>): void {
    for (const [key, each] of this.#byKey) if (each === entry) this.#byKey.delete(key);
    if (typeof entry.holder === "object") clearTimeout(entry.holder);
    entry.wanted.abort();
  }
}
