import { execFile } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { onTestFinished } from "vitest";
import { GIT_ENV } from "../repo.js";
import { BOT, type GiteaServer, OWNER, PASSWORD, STRANGER } from "./gitea-server.js";
import { forgeConfig, WEBHOOK_SECRET } from "./stand-in.mjs";

let projects = 0;

/** Gitea learns of a push, and whether a pull request can be merged, a little later. */
async function onceReady<T>(statuses: number[], call: () => Promise<T>): Promise<T> {
  for (let tries = 0; ; tries++) {
    try {
      return await call();
    } catch (error) {
      if (tries === 200 || !statuses.includes(error.status)) throw error;
      await sleep(100);
    }
  }
}

/** A new project on `server`. */
export async function giteaProject(server: GiteaServer, isPrivate: boolean) {
  const { origin, api, token } = server;
  const name = `shop-${++projects}`;
  const repo = `/repos/${OWNER}/${name}`;
  await api("POST", "/user/repos", { name, private: isPrivate, default_branch: "main" });
  await api("PUT", `${repo}/collaborators/${BOT}`, { permission: "write" });
  if (isPrivate) await api("PUT", `${repo}/collaborators/${STRANGER}`, { permission: "read" });
  const hooks: number[] = [];
  // Another test may come to listen on the same port.
  onTestFinished(async () => {
    for (const id of hooks) await api("DELETE", `${repo}/hooks/${id}`);
  });
  let forked: Promise<unknown> | undefined;
  const edit = (number: number, fields: object) => api("PATCH", `${repo}/pulls/${number}`, fields);

  return {
    kind: "gitea",
    server,
    cloneUrl: `${origin}/${OWNER}/${name}.git`,
    config: forgeConfig("gitea", `${OWNER}/${name}`, `${origin}/api/v1`),
    env: { FORGE_TOKEN: token, FORGE_WEBHOOK_SECRET: WEBHOOK_SECRET },

    /** Several branches cost hardly more than one. */
    async push(repoPath: string, branch: string | string[], { fork = false } = {}) {
      if (fork) forked ??= api("POST", `${repo}/forks`, {}, STRANGER);
      await forked;
      const user = fork ? STRANGER : OWNER;
      const login = `http.extraHeader=Authorization: Basic ${btoa(`${user}:${PASSWORD}`)}`;
      const refs = [branch].flat().map((each) => `refs/heads/${each}:refs/heads/${each}`);
      const args = ["-c", login, "push", "-q", "--force", `${origin}/${user}/${name}.git`, ...refs];
      await promisify(execFile)("git", args, { cwd: repoPath, env: GIT_ENV });
    },
    async open({ head, base = "main", title = head, fork = false, draft = false }): Promise<number> {
      const fields = { head: fork ? `${STRANGER}:${head}` : head, base, title: draft ? `WIP: ${title}` : title };
      return (await onceReady([404], () => api("POST", `${repo}/pulls`, fields, fork ? STRANGER : OWNER))).number;
    },
    close: (number: number) => edit(number, { state: "closed" }),
    reopen: (number: number) => edit(number, { state: "open" }),
    retarget: (number: number, base: string) => edit(number, { base }),
    async squash(number: number): Promise<string> {
      await onceReady([405], () => api("POST", `${repo}/pulls/${number}/merge`, { Do: "squash" }));
      return (await api("GET", `${repo}/pulls/${number}`)).merge_commit_sha;
    },
    async statuses(sha: string) {
      const statuses = await api("GET", `${repo}/statuses/${sha}?limit=50`);
      const own = statuses.filter(({ context }) => context === "deconflict").sort((a, b) => b.id - a.id);
      return own.map(({ status, description }) => ({ state: status, description }));
    },
    async comments(number: number) {
      return (await api("GET", `${repo}/issues/${number}/comments`)).map(({ id, body }) => ({ id, body }));
    },
    async addStrangerComment(number: number, body: string): Promise<number> {
      return (await api("POST", `${repo}/issues/${number}/comments`, { body }, STRANGER)).id;
    },
    deleteComment: (id: number) => api("DELETE", `${repo}/issues/comments/${id}`),
    async addWebhook(url: string) {
      const config = { url, content_type: "json", secret: WEBHOOK_SECRET };
      const hook = { type: "gitea", active: true, events: ["push", "pull_request"], config };
      hooks.push((await api("POST", `${repo}/hooks`, hook)).id);
    },
  };
}
