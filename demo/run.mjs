// Serves a throwaway repository, plays the story, and removes everything at the end.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { loadConfig } from "../dist/config.js";
import { startServer } from "../dist/server.js";
import { buildRepository, TEST_COMMAND } from "./repository.mjs";
import { play, TEST_SCENE } from "./story.mjs";

/** Resolves on Ctrl-C, and when npm's shell has died of a signal without passing it on. */
function interruption() {
  return new Promise((resolve) => {
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => resolve());
    process.stdout.on("error", () => resolve());
    const parent = process.ppid;
    setInterval(() => process.ppid !== parent && resolve(), 250).unref();
  });
}

async function serve(folder, repoPath, port) {
  // The user's own settings would send the demo's events to their real Redis, webhooks and inbox.
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith("DECONFLICT_")));
  const config = join(folder, "deconflict.yaml");
  // All the code that the verifier runs is the demo's own, so it needs no sandbox.
  writeFileSync(config, JSON.stringify({ verifiers: [{ name: "tests", run: TEST_COMMAND }], sandbox: "none" }));
  const flags = { config, repo: [repoPath], data_dir: join(folder, "data"), log_level: "error" };
  const start = async (chosen) => startServer(await loadConfig({ ...flags, port: chosen }, env, folder));
  return start(port).catch((error) => {
    if (port === undefined && error.cause?.code === "EADDRINUSE") return start("0");
    throw error;
  });
}

export async function runDemo({ port, once }) {
  const interrupted = interruption();
  const folder = mkdtempSync(join(tmpdir(), "deconflict-demo-"));
  let server;
  let say = console.log;
  async function show(repoPath) {
    say(`Serving a throwaway repository, ${repoPath}`);
    await play(server.url, repoPath, (line) => say(line), [TEST_SCENE]);
    say(`\nDashboard: ${server.url}/`);
    if (once) return;
    say("Open it to see the conflicts and resolve one. Ctrl-C stops the demo and removes its files.");
    await interrupted;
  }
  try {
    const repoPath = buildRepository(join(folder, "shop"));
    server = await serve(folder, repoPath, port);
    await Promise.race([show(repoPath), interrupted]);
  } finally {
    say = () => {};
    await server?.stop();
    rmSync(folder, { recursive: true, force: true });
  }
}
