import { type Flags, loadConfig } from "../../config.js";
import { startServer } from "../../server.js";
import { stopSignal } from "./stop-signal.js";
import { tuneV8 } from "./tune-v8.js";

export async function serve(flags: Flags): Promise<void> {
  tuneV8();
  const config = await loadConfig(flags);
  const stopped = stopSignal();
  const server = await startServer(config);
  await stopped;
  await server.stop();
}
