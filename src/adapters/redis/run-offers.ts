import { Queue } from "bullmq";
import type { Redis } from "ioredis";
import type { Services } from "../../app/services.js";
import type { RunOffer } from "../../model/run.js";
import { RedisConnection, type RedisServer } from "./connections.js";
import { QUEUE_OPTIONS } from "./run-queue.js";

/** How soon a job that Redis lost is added again, and a stale one removed. */
const BUSY_PAUSE_MS = 1000;
const IDLE_PAUSE_MS = 5000;

/** Keeps one job in Redis for each waiting run. The service knows what waits, so Redis may lose or repeat any job. */
export class RunOffers {
  readonly #connection: RedisConnection;
  #name = "";
  #hasNews = false;
  #endPause = () => {};

  constructor(
    server: RedisServer,
    private readonly dispatch: Services["dispatch"],
  ) {
    this.#connection = new RedisConnection(server, { work: (client, ended) => this.#work(client, ended) });
  }

  async start(): Promise<void> {
    this.#name = await this.dispatch.open(this.#wake);
    await this.#connection.start();
  }

  stop(): Promise<void> {
    return this.#connection.stop();
  }

  readonly #wake = () => {
    this.#hasNews = true;
    this.#endPause();
  };

  async #work(connection: Redis, ended: AbortSignal): Promise<void> {
    const queue = new Queue<RunOffer>(this.#name, {
      ...QUEUE_OPTIONS,
      connection,
      defaultJobOptions: { removeOnComplete: true, removeOnFail: true },
      streams: { events: { maxLen: 100 } },
    });
    // These are the connection's errors, which it reports itself.
    queue.on("error", () => undefined);
    ended.addEventListener("abort", this.#wake);
    try {
      while (!ended.aborted) {
        this.#hasNews = false;
        const isBusy = await this.#align(queue);
        if (!this.#hasNews) await this.#pause(isBusy ? BUSY_PAUSE_MS : IDLE_PAUSE_MS);
      }
    } finally {
      await queue.close();
    }
  }

  /** Returns whether there was a run or a job. */
  async #align(queue: Queue<RunOffer>): Promise<boolean> {
    const [queued, active] = await Promise.all([
      queue.getRanges(["prioritized"], 0, -1),
      queue.getRanges(["active"], 0, -1),
    ]);
    const wanted = new Map(this.dispatch.waiting().map((run) => [`${run.id}-${run.priority}`, run]));
    const present = new Set(queued);
    const missing = [...wanted].filter(([jobId]) => !present.has(jobId));
    // An active job is removed only once its lock has lapsed, which means that its worker died as it took it.
    // A missing one may have left its key behind, under which a new job would count as a duplicate.
    const stale = [...queued.filter((jobId) => !wanted.has(jobId)), ...active, ...missing.map(([jobId]) => jobId)];
    await Promise.all(stale.map((jobId) => queue.remove(jobId)));
    await Promise.all(
      missing.map(([jobId, { id, priority }]) => queue.add("run", { run_id: id }, { jobId, priority })),
    );
    return wanted.size + stale.length > 0;
  }

  #pause(ms: number): Promise<void> {
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, ms);
      this.#endPause = () => {
        clearTimeout(timer);
        resolve();
      };
    });
  }
}
