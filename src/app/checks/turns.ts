import pLimit from "p-limit";

const AT_ONCE = 4;
/** A check that takes longer goes on beside the next ones, so that a slow one holds up none for more than this. */
const TURN_MS = 1000;
/**
 * Work about the whole fleet waits this long for each check that is ahead. It then runs for a part of that time, so that
 * checks which never let up still leave it a fifth of the service.
 */
const BULK = { waitsMs: 100, longestWaitMs: 1000, runsPerWait: 0.25, shortestRunMs: 10 };
/** For this long after a check, another is expected. */
const BUSY_MS = 1000;

/**
 * Lets a few checks run at a time. Hundreds side by side would each hold another tip of the base, push each other out
 * of the caches, and all finish late.
 */
export class Turns {
  readonly #limit = pLimit(AT_ONCE);
  readonly #waiting = new Set<() => void>();
  #checks = 0;
  #lastEnded = Number.NEGATIVE_INFINITY;

  take<T>(check: () => Promise<T>): Promise<T> {
    this.#checks++;
    return new Promise((resolve) => {
      const turn = () =>
        new Promise<void>((endTurn) => {
          const timer = setTimeout(endTurn, TURN_MS);
          resolve(
            check().finally(() => {
              clearTimeout(timer);
              endTurn();
            }),
          );
        });
      void this.#limit(turn).then(() => this.#end());
    });
  }

  /** A `giveWay` for one run of work about the whole fleet, which no agent waits for as it does for its check. */
  bulk(): () => Promise<boolean> {
    let runsUntil = performance.now() + BULK.shortestRunMs;
    return async () => {
      const stopped = performance.now();
      if (this.#checks > 0 && stopped >= runsUntil) {
        await this.#lull();
        const resumed = performance.now();
        runsUntil = resumed + Math.max(BULK.shortestRunMs, (resumed - stopped) * BULK.runsPerWait);
      }
      return this.#checks > 0 || performance.now() - this.#lastEnded < BUSY_MS;
    };
  }

  #lull(): Promise<void> {
    return new Promise((resolve) => {
      const wake = () => {
        clearTimeout(timer);
        this.#waiting.delete(wake);
        // The check that has just ended is answered first.
        setImmediate(resolve);
      };
      const timer = setTimeout(wake, Math.min(this.#checks * BULK.waitsMs, BULK.longestWaitMs));
      this.#waiting.add(wake);
    });
  }

  #end(): void {
    this.#lastEnded = performance.now();
    if (--this.#checks === 0) for (const wake of this.#waiting) wake();
  }
}
