import { type Flags, loadWorkerConfig, type RemoteFlags } from "../../config.js";
import { startWorker } from "../../worker.js";
import { stopSignal } from "./stop-signal.js";

export async function runWorker(flags: Flags, remote: RemoteFlags): Promise<void> {
  const config = loadWorkerConfig(flags, remote);
  // This overwrites the flags in the list of processes, where a run outside bubblewrap could read the token.
  process.title = "deconflict worker";
  const stopped = stopSignal();
  const stop = await startWorker(config);
  await stopped;
  await stop();
}
