import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { tmpdir } from "node:os";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";
import { GIT_ENV, tempDir } from "./repo.js";

const inRoot = (path: string) => fileURLToPath(new URL(`../../${path}`, import.meta.url));

/** Brings `dist` up to date. */
export function build() {
  execFileSync(process.execPath, [inRoot("scripts/build.mjs")]);
}

/** Runs the built service as a process of its own, on a free loopback port, until the current test ends. */
export async function spawnService(args: string[], env = {}) {
  const child = spawn(process.execPath, [inRoot("dist/main.js"), "serve", "--port=0", ...args], {
    cwd: tempDir(),
    env: { ...GIT_ENV, HOME: tempDir(), TMPDIR: tmpdir(), ...env },
  });
  const [exited, stderr] = [once(child, "exit"), text(child.stderr)];
  async function kill() {
    child.kill("SIGKILL");
    await exited;
  }
  onTestFinished(kill);

  const url = await new Promise<string>((resolve, reject) => {
    exited.then(async () => reject(new Error(`the service ended before it listened: ${await stderr}`)));
    createInterface({ input: child.stdout }).on("line", (line) => {
      if (line.includes('"listening"')) resolve(JSON.parse(line).url);
    });
  });
  async function send(method: string, path: string, body?: unknown, headers?: Record<string, string>) {
    const response = await fetch(url + path, { method, headers, body: JSON.stringify(body) });
    return { status: response.status, body: await response.json() };
  }
  return { url, kill, send, items: async (path: string) => (await send("GET", path)).body.items };
}
