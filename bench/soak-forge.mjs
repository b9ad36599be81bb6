import { once } from "node:events";
import { createServer, request as send } from "node:http";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath, pathToFileURL } from "node:url";
import { build } from "esbuild";
import { adviceFor, GITEA, provide } from "../scripts/programs.mjs";
import { numbers } from "./soak-load.mjs";
import { until } from "./soak-service.mjs";
import { git } from "./support/git.mjs";
import { scratchDir } from "./support/scratch.mjs";

/** The answer to a write is this long on its way, so that kills fall between a write and the news of it. */
const LATENCY_MS = 80;

/** The tests' Gitea, whose launcher is TypeScript. */
export async function startGitea() {
  const program = provide(GITEA);
  if (!program) throw new Error(adviceFor(GITEA));
  const source = fileURLToPath(new URL("../test/support/forges/gitea-server.ts", import.meta.url));
  const outfile = join(scratchDir("gitea"), "launcher.mjs");
  await build({ entryPoints: [source], outfile, bundle: true, platform: "node", format: "esm" });
  const { startGiteaServer, ...names } = await import(pathToFileURL(outfile));
  return { ...names, ...(await startGiteaServer(program)) };
}

function kindOf({ method, url }) {
  if (method === "GET" || !url.startsWith("/api/")) return undefined;
  if (url.includes("/statuses/")) return "statuses written";
  return method === "POST" ? "comments written" : "comments edited";
}

/** Pairs of pull requests that clash, on a real Gitea. The service reaches it through a proxy that sees its writes. */
export class Pulls {
  #gitea;
  #ledger;
  #name;
  #repo;
  #proxy = createServer((request, response) => this.#pass(request, response).catch(() => response.destroy()));
  #opened = [];
  #writing = 0;
  #hasCommented = false;

  constructor(gitea, name, pairs, ledger) {
    [this.#gitea, this.#name, this.#ledger] = [gitea, name, ledger];
    this.#repo = `/repos/${gitea.OWNER}/${name}`;
    this.files = Object.fromEntries(numbers(pairs).map((pair) => [`pull${pair}.txt`, "old\n"]));
    this.branches = numbers(pairs * 2).map((id) => ({ id: `pull${id}`, files: { [`pull${id >> 1}.txt`]: `${id}\n` } }));
  }

  async prepare({ path }) {
    const { api, origin, OWNER, BOT, PASSWORD } = this.#gitea;
    const project = `${OWNER}/${this.#name}`;
    await api("POST", "/user/repos", { name: this.#name, default_branch: "main" });
    await api("PUT", `${this.#repo}/collaborators/${BOT}`, { permission: "write" });
    const login = `http.extraHeader=Authorization: Basic ${btoa(`${OWNER}:${PASSWORD}`)}`;
    const refs = ["main", ...this.branches.map(({ id }) => `agent/${id}`)];
    git(path, ["-c", login, "push", "--quiet", `${origin}/${project}.git`, ...refs]);
    // Gitea learns of a push a little later.
    await until(() => api("GET", `${this.#repo}/branches/${refs.at(-1)}`).catch(() => false));
    await once(this.#proxy.listen(0, "127.0.0.1").unref(), "listening");
    const url = `http://127.0.0.1:${this.#proxy.address().port}`;
    git(path, ["remote", "add", "origin", `${url}/${project}.git`]);
    this.config = {
      kind: "gitea",
      project,
      api_url: `${url}/api/v1`,
      token_env: "FORGE_TOKEN",
      report: ["status", "comment"],
    };
  }

  /** A request that has arrived is carried out, whatever becomes of its sender. */
  async #pass(request, response) {
    const [{ method, url, headers }, kind, body] = [request, kindOf(request), await buffer(request)];
    if (kind) this.#writing++;
    if (kind === "comments written") this.#hasCommented = true;
    try {
      const [answer] = await once(
        send(this.#gitea.origin + url, { method, headers, agent: false }).end(body),
        "response",
      );
      const content = await buffer(answer);
      if (kind && answer.statusCode < 300) {
        await sleep(LATENCY_MS);
        this.#ledger.count(kind);
        if (response.destroyed) this.#ledger.count(`${kind}, the answer lost to a kill`);
      }
      response.writeHead(answer.statusCode, answer.headers).end(content);
    } finally {
      if (kind) this.#writing--;
    }
  }

  /** Opens a pair. One side of an older pair closes, so that the other's comment must be edited. */
  async openPair() {
    const { api } = this.#gitea;
    const pair = [];
    for (const { id } of this.branches.slice(this.#opened.length * 2).slice(0, 2)) {
      const { number, head } = await api("POST", `${this.#repo}/pulls`, {
        head: `agent/${id}`,
        base: "main",
        title: id,
      });
      pair.push({ number, sha: head.sha, state: "clashing" });
    }
    this.#opened.push(pair);
    const [closing, left] = this.#opened.at(-4) ?? [];
    if (!closing) return;
    await api("PATCH", `${this.#repo}/pulls/${closing.number}`, { state: "closed" });
    [closing.state, left.state] = ["closed", "alone"];
  }

  isBusy() {
    return this.#hasCommented;
  }

  atKill(ledger) {
    ledger.count("kills during a write to the forge", this.#writing > 0);
    this.#hasCommented = false;
  }

  async #read(pull) {
    const { api } = this.#gitea;
    pull.comments = (await api("GET", `${this.#repo}/issues/${pull.number}/comments`)).map(({ body }) => body);
    pull.status = (await api("GET", `${this.#repo}/commits/${pull.sha}/status`)).statuses?.[0]?.description;
  }

  async audit({ service, ledger }) {
    const pulls = this.#opened.flat();
    const open = pulls.filter(({ state }) => state !== "closed");
    const isTold = ({ state, comments, status }) =>
      state === "clashing"
        ? comments.some((body) => body.includes("collides")) && status?.includes("clashes with")
        : comments.every((body) => body.includes("have ended")) && status === "Can land on main";
    await until(async () => {
      for (const pull of open) if (!pull.comments || !isTold(pull)) await this.#read(pull);
      return open.every(isTold) && (await service.send("GET", "/repos")).items[0].forge.writes_waiting === 0;
    }, 500);
    for (const pull of pulls) await this.#read(pull);
    ledger.check("open pull requests told how they stand", open, isTold);
    ledger.check("pull requests with no second comment", pulls, ({ comments }) => comments.length <= 1);
  }

  stop() {
    this.#proxy.close();
  }
}
