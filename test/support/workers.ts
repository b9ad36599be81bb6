import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { onTestFinished } from "vitest";
import { startServer } from "../../src/server.js";
import { MAIN } from "../cli/support.js";
import { PATH } from "../verify/commands-fixture.js";
import type { TestRedis } from "./redis.js";
import { type TestRepo, tempDir } from "./repo.js";
import { configFrom, eventually } from "./service.js";

export const WORKER_SECRET = "s3cret-worker";
type LogLine = Record<string, unknown>;

/** A service that leaves every run of its one verifier to workers. `restart` keeps its port and data folder. */
export async function startOffering(repo: TestRepo, redis: TestRedis, verifier: object, leaseMs?: number) {
  const dir = tempDir();
  const config = {
    verifiers: [{ name: "tests", ...verifier }],
    verify_concurrency: 0,
    verify_after: "never",
    redis_url: redis.url,
    tokens: ["agent:swarm:s3cret-agent", `worker:rack:${WORKER_SECRET}`],
  };
  writeFileSync(join(dir, "config.yaml"), JSON.stringify(config));
  const logs: LogLine[] = [];
  const logStream = { write: (line: string) => logs.push(JSON.parse(line)) };
  async function start(port: string) {
    const args = ["--port", port, "--config=config.yaml", "--data-dir=data", "--repo", repo.path];
    const started = await startServer(await configFrom(args, {}, dir), { logStream, leaseMs });
    onTestFinished(started.stop);
    return started;
  }
  let server = await start("0");
  const { url } = server;

  // No connection is kept, since a restart would close it under the next request.
  const request = (secret: string, method: string, path: string, body?: unknown, Prefer = "") =>
    fetch(url + path, {
      method,
      headers: { Authorization: `Bearer ${secret}`, Prefer, Connection: "close" },
      body: JSON.stringify(body),
    });
  const asAgent = async (method, path, body, prefer) =>
    (await request("s3cret-agent", method, path, body, prefer)).json();
  const asWorker = (method: string, path: string, body?: unknown) => request(WORKER_SECRET, method, path, body);
  return {
    url,
    logs,
    asWorker,
    queue: async () => (await (await asWorker("GET", "/runs/queue")).json()).queue as string,
    /** Starts a verification, and returns the way to wait for its answer. */
    async submit(path: string, body: object) {
      const { verification_id } = await asAgent("POST", path, body, "respond-async");
      return () => asAgent("GET", `/verifications/${verification_id}`, undefined, "wait=60");
    },
    async restart() {
      await server.stop();
      server = await start(new URL(url).port);
    },
  };
}

/** Runs the built `deconflict worker` as a process of its own, until the current test ends. */
export async function spawnWorker(service: { url: string }, redis: TestRedis, args: string[], home = tempDir()) {
  const flags = ["--url", service.url, "--token", WORKER_SECRET, "--redis-url", redis.url, ...args];
  const child = spawn(process.execPath, [MAIN, "worker", ...flags], {
    env: { PATH, HOME: home },
    stdio: ["ignore", "pipe", "inherit"],
  });
  const closed = once(child, "close");
  const logs: LogLine[] = [];
  createInterface({ input: child.stdout }).on("line", (line) => logs.push(JSON.parse(line)));
  const count = (msg: string) => logs.filter((line) => line.msg === msg).length;
  const worker = {
    logs,
    count,
    /** Waits until it has logged `msg` that often. */
    logged: (msg: string, times = 1) =>
      eventually(() => {
        if (count(msg) < times) throw new Error(`'${msg}' is not ${times} times in ${JSON.stringify(logs)}`);
      }),
    /** Gives the exit status. */
    async kill(signal: NodeJS.Signals = "SIGKILL") {
      child.kill(signal);
      return (await closed)[0];
    },
  };
  onTestFinished(async () => void (await worker.kill()));
  await worker.logged("working");
  return worker;
}
