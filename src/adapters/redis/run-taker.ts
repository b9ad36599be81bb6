import { randomUUID } from "node:crypto";
import { Worker } from "bullmq";
import type { Redis } from "ioredis";
import type { RunHost } from "../../app/workers/host.js";
import { RunOffer } from "../../model/run.js";
import type { ConnectionJob } from "./connections.js";
import { QUEUE_OPTIONS } from "./run-queue.js";

/** How long a job stays with a worker that died between fetching it and taking its run. */
const LOCK_MS = 5000;

/** Whether the service has used this Redis. */
export async function hasQueue(client: Redis, name: string): Promise<boolean> {
  return (await client.exists(`${QUEUE_OPTIONS.prefix}:${name}:meta`)) > 0;
}

/**
 * Fetches a job whenever a slot is free. A job is done once its run is taken: from then on the service's lease
 * guards the run, which so outlasts any fault of Redis.
 */
export function runTaker(host: RunHost): ConnectionJob {
  async function takeNext(worker: Worker): Promise<void> {
    const token = randomUUID();
    // After a fault of its waiting connection, BullMQ does not look for a job until another one is added.
    const job = (await worker.getNextJob(token)) ?? (await worker.getNextJob(token, { block: false }));
    if (!job || worker.closing) return;
    const offer = RunOffer.safeParse(job.data);
    if (offer.success) await host.take(offer.data.run_id);
    // It fails if the job is gone or its lock has lapsed, and the service removes what is left.
    await job.moveToCompleted(undefined, token, false).catch(() => undefined);
  }

  async function work(connection: Redis, ended: AbortSignal): Promise<void> {
    let worker: Worker | undefined;
    // This ends the wait for a job, which is on a connection of BullMQ's own.
    const close = () => worker?.close(true);
    ended.addEventListener("abort", close);
    try {
      while (!ended.aborted) {
        const name = await host.queueWhenReady(ended);
        if (worker?.name !== name) {
          await close();
          worker = new Worker(name, null, { ...QUEUE_OPTIONS, connection, lockDuration: LOCK_MS });
          // A lasting fault also fails `getNextJob` or the connection, which reports it.
          worker.on("error", () => undefined);
          await worker.waitUntilReady();
        }
        await takeNext(worker);
      }
    } finally {
      await close();
    }
  }

  return { work };
}
