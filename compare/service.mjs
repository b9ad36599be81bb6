import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { GIT_ENV } from "../bench/support/git.mjs";
import { listeningUrl } from "../bench/support/service.mjs";

const TIME_LIMIT_MS = 120_000;

const running = new Set();
process.on("exit", () => {
  for (const child of running) child.kill("SIGKILL");
});

/** `deconflict serve` from one built checkout, on one data folder. */
export class Service {
  #child;

  constructor(checkout, dataDir, flags) {
    this.dataDir = dataDir;
    this.args = [join(checkout, "dist/main.js"), "serve", "--port", "0", "--data-dir", dataDir, ...flags];
  }

  async start() {
    const child = spawn(process.execPath, this.args, { env: GIT_ENV, stdio: ["ignore", "pipe", "inherit"] });
    running.add(child);
    child.once("exit", () => running.delete(child));
    this.#child = child;
    this.url = await listeningUrl(child);
  }

  async stop() {
    if (!running.has(this.#child)) return;
    const exited = once(this.#child, "exit");
    this.resume();
    this.#child.kill("SIGTERM");
    await exited;
  }

  pause() {
    this.#child.kill("SIGSTOP");
  }

  resume() {
    this.#child.kill("SIGCONT");
  }

  async send(method, path, body) {
    const response = await fetch(this.url + path, {
      method,
      body: JSON.stringify(body),
      // No connection is kept, since a pause can outlast its idle time.
      headers: { "content-type": "application/json", prefer: "wait=60", connection: "close" },
      signal: AbortSignal.timeout(TIME_LIMIT_MS),
    });
    return { http_status: response.status, ...(await response.json()) };
  }

  /** A list's first page, holding the items of every page. */
  async list(path, query = {}) {
    const page = await this.send("GET", `${path}?${new URLSearchParams({ limit: 100, ...query })}`);
    if (page.http_status !== 200) throw new Error(`GET ${path} answered ${page.http_status}: ${page.detail}`);
    const rest = page.next ? (await this.list(path, { ...query, after: page.next })).items : [];
    return { ...page, items: [...page.items, ...rest], next: null };
  }
}
