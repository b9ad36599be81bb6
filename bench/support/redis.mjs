import { once } from "node:events";
import { createServer } from "node:net";
import { adviceFor, provide, REDIS } from "../../scripts/programs.mjs";
import { launch } from "../soak-service.mjs";
import { scratchDir } from "./scratch.mjs";

/** A Redis on a free loopback port, with these further settings. */
export async function startRedis(...settings) {
  const program = provide(REDIS);
  if (!program) throw new Error(adviceFor(REDIS));
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address();
  await once(probe.close(), "close");
  const args = ["--port", String(port), "--bind", "127.0.0.1", "--dir", scratchDir("redis"), ...settings];
  const { kill } = await launch(program, args, (line) => line.includes("Ready to accept connections"));
  return { url: `redis://127.0.0.1:${port}`, kill };
}
