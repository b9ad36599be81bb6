import { setTimeout as sleep } from "node:timers/promises";

/** A part that has not become busy by then is killed as it is. */
const PATIENCE_MS = 20_000;

/** One life of the service, from its start to its kill. */
export class Round {
  isOver = false;
  /** Requests that the kill left without an answer. */
  cut = 0;

  constructor(service, below) {
    this.service = service;
    this.below = below;
  }

  /** Repeats `step` until the kill. Only a request that the kill cut off may fail. */
  async repeat(step, { times = Number.POSITIVE_INFINITY, pauseBelowMs = 40 } = {}) {
    for (let done = 0; done < times && !this.isOver; done++) {
      await step(this.service).catch((error) => {
        if (!this.isOver || error.status) throw error;
        this.cut++;
      });
      await sleep(this.below(pauseBelowMs));
    }
  }

  async waitFor(isBusy) {
    for (const end = performance.now() + PATIENCE_MS; !isBusy() && performance.now() < end; ) await sleep(5);
  }
}

/** How many of the `kills` fell within one of the `[from, to]` spans. */
export const killsWithin = (kills, spans) =>
  kills.filter((at) => spans.some(([from, to]) => from <= at && at < to)).length;
