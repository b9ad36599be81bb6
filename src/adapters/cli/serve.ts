import { setFlagsFromString } from "node:v8";
import { type Flags, loadConfig } from "../../config.js";
import { startServer } from "../../server.js";

/** The handlers stay on: under npm, one Ctrl-C arrives twice, and the second must not cut the shutdown short. */
function stopSignal(): Promise<void> {
  return new Promise((resolve) => {
    for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => resolve());
  });
}

export async function serve(flags: Flags): Promise<void> {
  // V8 lets the heap grow to four times what is live before it collects, which the caches would make a gigabyte.
  setFlagsFromString("--heap-growing-percent=50");
  const config = await loadConfig(flags);
  const stopped = stopSignal();
  const server = await startServer(config);
  await stopped;
  await server.stop();
}
