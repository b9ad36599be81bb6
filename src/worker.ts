import { RedisConnection, RedisServer } from "./adapters/redis/connections.js";
import { hasQueue, runTaker } from "./adapters/redis/run-taker.js";
import { RunHost } from "./app/workers/host.js";
import { createLog } from "./base/log.js";
import type { WorkerConfig } from "./config.js";

/** Runs a service's verifiers on this machine. Returns the way to stop. */
export async function startWorker(config: WorkerConfig): Promise<() => Promise<void>> {
  const log = createLog(config.logLevel);
  const redis = new RedisServer(config.redisUrl, log);
  const host = await RunHost.open(config, log);
  try {
    if (!(await redis.visit((client) => hasQueue(client, host.firstQueue))))
      log.warn({}, "the service's queue is not in this Redis; check that both have the same redis_url");
  } catch (error) {
    await host.close();
    throw error;
  }
  const connection = new RedisConnection(redis, runTaker(host));
  await connection.start();
  log.info({ url: config.url, slots: config.concurrency, data_dir: config.dataDir }, "working");
  return async () => {
    log.info("stopping");
    await connection.stop();
    await host.close();
    log.info("stopped");
  };
}
