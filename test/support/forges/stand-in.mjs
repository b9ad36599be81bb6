// What the stand-ins for GitHub and GitLab share: a real bare repository, pull requests, and a server on loopback.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { pathToFileURL } from "node:url";

export const PROJECT = "acme/shop";
export const TOKEN = "forge-token-for-tests";
export const WEBHOOK_SECRET = "webhook-secret-for-tests";

const GIT_ENV = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: "1", GIT_CONFIG_GLOBAL: "/dev/null" };
const IDENTITY = ["-c", "user.name=Forge", "-c", "user.email=forge@example.invalid"];
const git = (cwd, args, input) => execFileSync("git", args, { cwd, input, env: GIT_ENV, encoding: "utf8" }).trim();
const branchRef = (branch, fork) => `refs/${fork ? "forks" : "heads"}/${branch}`;

export function forgeConfig(kind, project, apiUrl) {
  return { kind, project, api_url: apiUrl, token_env: "FORGE_TOKEN", webhook_secret_env: "FORGE_WEBHOOK_SECRET" };
}

/** A subclass gives `kind`, `apiPath`, `headRefOf`, `answer` and `webhookOf`. */
export class StandIn {
  env = { FORGE_TOKEN: TOKEN, FORGE_WEBHOOK_SECRET: WEBHOOK_SECRET };
  /** @type {{ method: string, path: string, status: number }[]} */
  calls = [];
  /** Requests that the real forge's description does not allow. */
  violations = [];
  pulls = [];
  maxPageSize = 100;
  /** Awaited with each request's URL, before it is answered. */
  beforeAnswer;
  #comments = [];
  #statuses = [];
  #webhooks = [];
  #tips = new Map();
  #serial = 1000;
  #failure;
  #server = createServer((request, response) => {
    this.#serve(request, response).catch((error) => {
      if (request.complete) this.violations.push(String(error.stack));
      response.destroy();
    });
  });

  /** `path` is an empty folder, for the repository. */
  async start(path) {
    git(path, ["init", "-q", "--bare", "-b", "main", "--template="]);
    await once(this.#server.listen(0, "127.0.0.1"), "listening");
    this.path = path;
    this.cloneUrl = pathToFileURL(path).href;
    this.origin = `http://127.0.0.1:${this.#server.address().port}`;
    this.config = forgeConfig(this.kind, PROJECT, this.origin + this.apiPath);
    return this;
  }

  async stop() {
    this.#server.closeAllConnections();
    await new Promise((resolve) => this.#server.close(resolve));
  }

  async push(repoPath, branch, { fork = false } = {}) {
    git(repoPath, ["push", "-q", "--force", this.path, `refs/heads/${branch}:${branchRef(branch, fork)}`]);
    await this.refresh();
  }

  /** Follows the branches, which may have been written straight to `path`. */
  async refresh() {
    const before = this.#tips;
    const listed = git(this.path, ["for-each-ref", "--format=%(refname) %(objectname)", "refs/heads", "refs/forks"]);
    this.#tips = new Map(listed.split("\n").map((line) => line.split(" ")));
    const moved = this.pulls.filter((pull) => pull.isOpen && this.#tipOf(pull) !== pull.sha);
    this.#moveHeads(moved);
    for (const [ref, after] of this.#tips) {
      if (ref.startsWith("refs/heads/") && before.get(ref) !== after) await this.#announce("push", { ref, after });
    }
    for (const pull of moved) await this.#announce("synchronize", pull);
  }

  async open({ head, base = "main", title = head, fork = false, draft = false }) {
    if (!this.#tips.has(branchRef(head, fork))) await this.refresh();
    const pull = { number: this.pulls.length + 1, head, base, title, fork, draft, isOpen: true };
    if (!this.#tipOf(pull)) throw new Error(`${head} was not pushed`);
    this.#moveHeads([pull]);
    this.pulls.push(pull);
    await this.#announce("opened", pull);
    return pull.number;
  }

  close(number) {
    return this.#change(number, "closed", { isOpen: false });
  }

  async reopen(number) {
    this.#moveHeads([this.pulls[number - 1]]);
    await this.#change(number, "reopened", { isOpen: true });
  }

  retarget(number, base) {
    return this.#change(number, "edited", { base });
  }

  /** Resolves to the new commit. */
  async squash(number) {
    const { base, sha, title } = this.pulls[number - 1];
    const tree = git(this.path, ["merge-tree", "--write-tree", branchRef(base), sha]);
    const commit = git(this.path, [...IDENTITY, "commit-tree", "-p", branchRef(base), "-m", title, tree]);
    git(this.path, ["update-ref", branchRef(base), commit]);
    await this.#change(number, "closed", { isOpen: false, isMerged: true });
    await this.refresh();
    return commit;
  }

  async statuses(sha) {
    const own = this.#statuses.filter((status) => status.sha === sha && status.name === "deconflict");
    return own.map(({ state, description }) => ({ state, description }));
  }

  async comments(number) {
    return this.commentsOn(number).map(({ id, body }) => ({ id, body }));
  }

  async addStrangerComment(number, body) {
    return this.storeComment(number, body, "stranger").id;
  }

  async deleteComment(id) {
    this.#comments = this.#comments.filter((comment) => comment.id !== id);
  }

  async addWebhook(url) {
    this.#webhooks.push(url);
  }

  /** Every request gets this `{ status, headers, body }`, until it is called with nothing. */
  failWith(failure) {
    this.#failure = failure;
  }

  commentsOn(number) {
    return this.#comments.filter((comment) => comment.number === number);
  }

  commentWith(id) {
    return this.#comments.find((comment) => comment.id === id);
  }

  storeComment(number, body, author) {
    this.#comments.push({ id: ++this.#serial, number, body, author });
    return this.#comments.at(-1);
  }

  storeStatus(status) {
    this.#statuses.unshift(status);
    return ++this.#serial;
  }

  hasCommit(sha) {
    if (this.pulls.some((pull) => pull.sha === sha)) return true;
    return git(this.path, ["cat-file", "--batch-check=%(objecttype)"], `${sha}\n`) === "commit";
  }

  /** One page of `items`, and the next one's number if there is one. */
  pageOf(items, query, defaultSize) {
    const size = Math.min(Number(query.get("per_page") ?? defaultSize), this.maxPageSize);
    const page = Number(query.get("page") ?? 1);
    return { body: items.slice((page - 1) * size, page * size), next: page * size < items.length && page + 1 };
  }

  #tipOf(pull) {
    return this.#tips.get(branchRef(pull.head, pull.fork)) ?? pull.sha;
  }

  #moveHeads(pulls) {
    for (const pull of pulls) pull.sha = this.#tipOf(pull);
    const updates = pulls.map(({ number, sha }) => `update ${this.headRefOf(number)} ${sha}\n`);
    if (updates.length > 0) git(this.path, ["update-ref", "--stdin"], updates.join(""));
  }

  #change(number, action, fields) {
    return this.#announce(action, Object.assign(this.pulls[number - 1], fields));
  }

  /** As on a real forge, a delivery that fails is lost. */
  async #announce(action, subject) {
    for (const url of this.#webhooks) {
      const { headers, body } = this.webhookOf(action, subject);
      const request = { method: "POST", headers: { "content-type": "application/json", ...headers }, body };
      const delivery = fetch(url, { ...request, signal: AbortSignal.timeout(10_000) });
      await delivery.then((response) => response.text()).catch(() => undefined);
    }
  }

  async #serve(request, response) {
    const { method, headers } = request;
    const url = new URL(request.url, this.origin);
    const sent = await text(request);
    await this.beforeAnswer?.(url);
    const answer = this.#failure ?? this.answer({ method, url, headers, body: sent ? JSON.parse(sent) : undefined });
    const body = typeof answer.body === "string" ? answer.body : JSON.stringify(answer.body ?? { message: "Refused" });
    const etag = method === "GET" && answer.status === 200 && `W/"${createHash("sha1").update(body).digest("hex")}"`;
    const status = etag && headers["if-none-match"] === etag ? 304 : answer.status;
    this.calls.push({ method, path: url.pathname, status });
    response.writeHead(status, { "content-type": "application/json", ...(etag && { etag }), ...answer.headers });
    response.end(status === 304 ? undefined : body);
  }
}
