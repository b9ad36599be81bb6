import { setTimeout as sleep } from "node:timers/promises";
import { slices } from "../../base/collections.js";
import { asDeconflictError } from "../../model/errors.js";
import { BLOBS_AT_ONCE, type TakenRun } from "../../model/run.js";
import type { CommandVerifier, RunResult } from "../../model/verifier.js";
import type { Runner, TreeFiles } from "../../verify/job.js";
import type { ServiceLink } from "./service-link.js";

/** Often, since a renewal is also how a worker learns that its run is no longer wanted. */
const RENEWALS_PER_LEASE = 10;

/** One run on a worker, from its taking to its result. */
export class LeasedRun {
  readonly #ended = new AbortController();
  readonly #pauseMs: number;
  /** From then on a refused renewal may only mean that the result has arrived. */
  #isReporting = false;

  constructor(
    private readonly id: string,
    private readonly taken: TakenRun,
    private readonly service: ServiceLink,
  ) {
    this.#pauseMs = taken.lease_ms / RENEWALS_PER_LEASE;
  }

  /** Gives the result once the service has it. Rejects when the run is dropped, after its processes have ended. */
  async carryOut(runner: Runner<CommandVerifier>): Promise<RunResult> {
    const { signal } = this.#ended;
    const renewing = this.#keepRenewing().catch((error) => this.#isReporting || this.drop(error));
    try {
      const result = await runner.run({ ...this.taken, tree: this.#tree() }, signal);
      this.#isReporting = true;
      await this.#patiently(() => this.service.finish(this.id, result, signal));
      return result;
    } finally {
      this.drop(new Error("the run is over"));
      await renewing;
    }
  }

  drop(reason: unknown): void {
    this.#ended.abort(reason);
  }

  async #keepRenewing(): Promise<never> {
    const { signal } = this.#ended;
    for (;;) {
      await sleep(this.#pauseMs, undefined, { signal });
      await this.#patiently(() => this.service.renew(this.id, signal));
    }
  }

  #tree(): TreeFiles {
    const { signal } = this.#ended;
    return {
      id: this.taken.tree_sha,
      list: async () => (await this.#patiently(() => this.service.tree(this.id, signal))).entries,
      read: async (oids) => {
        const blobs: Buffer[] = [];
        for (const batch of slices(oids, BLOBS_AT_ONCE))
          blobs.push(...(await this.#patiently(() => this.service.blobs(this.id, batch, signal))));
        return blobs;
      },
    };
  }

  /** Waits out an outage while the lease may still hold. After that the run is another worker's to make. */
  async #patiently<Answer>(ask: () => Promise<Answer>): Promise<Answer> {
    const { signal } = this.#ended;
    const deadline = performance.now() + this.taken.lease_ms;
    for (;;) {
      try {
        return await ask();
      } catch (error) {
        signal.throwIfAborted();
        const { code } = asDeconflictError(error);
        if (code === "unavailable" && performance.now() < deadline) {
          await sleep(this.#pauseMs, undefined, { signal });
          continue;
        }
        if (!this.#isReporting && (code === "unavailable" || code === "not_found")) this.drop(error);
        throw error;
      }
    }
  }
}
