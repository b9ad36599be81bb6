import { setImmediate as nextTurn } from "node:timers/promises";
import type { ProblemLog } from "./problem-log.js";

/** Runs a step again and again, never twice at once. The step may return how long to pause in place of the interval. */
export class Poller {
  #running: Promise<void> | undefined;
  #endPause = () => {};
  #woken = false;
  #stopped = false;

  constructor(
    private readonly step: () => Promise<unknown>,
    private readonly intervalMs: number,
    private readonly problems: ProblemLog,
  ) {}

  /** The first step runs at once, unless `afterMs` is given. */
  start(afterMs = 0): void {
    this.#running ??= this.#loop(afterMs);
  }

  /** Ends the pause in progress, or skips the next one. */
  wake(): void {
    this.#woken = true;
    this.#endPause();
  }

  /** Waits for the step in progress. */
  async stop(): Promise<void> {
    this.#stopped = true;
    this.wake();
    await this.#running;
  }

  async #loop(firstPause: number): Promise<void> {
    for (await this.#pause(firstPause); !this.#stopped; ) {
      this.#woken = false;
      let pause = this.intervalMs;
      try {
        const wanted = await this.step();
        if (typeof wanted === "number") pause = wanted;
        this.problems.recovered();
      } catch (error) {
        this.problems.report(error);
      }
      await this.#pause(pause);
    }
  }

  /** Always yields, so that requests get their turn between two steps. */
  #pause(ms: number): Promise<void> {
    if (this.#woken || ms <= 0) return nextTurn();
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, ms).unref();
      this.#endPause = () => {
        clearTimeout(timer);
        resolve();
      };
    });
  }
}
