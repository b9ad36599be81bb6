import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { chownSync, copyFileSync, linkSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir, userInfo } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { freePort } from "../ports.js";

export const PASSWORD = "password-for-tests";
export const OWNER = "acme";
export const BOT = "deconflict";
export const STRANGER = "stranger";
const NOBODY = 65_534;

const settings = (dir: string, port: number, user: string) => `
RUN_USER = ${user}
WORK_PATH = ${dir}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = http://127.0.0.1:${port}/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
PATH = ${dir}/gitea.db
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 20000
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2_v1
[git.config]
core.fsync = none
[queue]
TYPE = channel
[indexer]
ISSUE_INDEXER_TYPE = db
[webhook]
ALLOWED_HOST_LIST = loopback
[cron.update_checker]
ENABLED = false
[picture]
DISABLE_GRAVATAR = true
[oauth2]
ENABLED = false
[actions]
ENABLED = false
[packages]
ENABLED = false
[mirror]
ENABLED = false
[log]
LEVEL = Warn
`;

/** A real Gitea on a free loopback port, with an owner, a stranger, and a user for Deconflict. */
export async function startGiteaServer(installed: string) {
  // Gitea refuses to run as root, and another user may not be let into root's folders.
  const isRoot = process.getuid?.() === 0;
  const dir = mkdtempSync(join(isRoot ? "/tmp" : tmpdir(), "deconflict-gitea-"));
  const program = isRoot ? join(dir, "gitea") : installed;
  const user = isRoot ? "nobody" : userInfo().username;
  const port = await freePort();
  const config = join(dir, "app.ini");
  writeFileSync(config, settings(dir, port, user));
  if (isRoot) {
    for (const path of [dir, config]) chownSync(path, NOBODY, NOBODY);
    try {
      linkSync(installed, program);
    } catch {
      copyFileSync(installed, program);
    }
  }
  const env = { PATH: process.env.PATH, HOME: dir, USER: user };
  const options = { cwd: dir, env, ...(isRoot && { uid: NOBODY, gid: NOBODY }) };
  const server = spawn(program, ["--config", config, "web"], { ...options, detached: true });
  let output = "";
  server.on("error", (error) => (output += error.message));
  for (const stream of [server.stdout, server.stderr]) stream.on("data", (chunk) => (output += chunk));
  const isRunning = () => server.pid !== undefined && server.exitCode === null && server.signalCode === null;
  const kill = () => isRunning() && process.kill(-server.pid, "SIGKILL");
  process.once("exit", kill);
  const origin = `http://127.0.0.1:${port}`;

  async function stop() {
    process.off("exit", kill);
    if (kill()) await once(server, "exit");
    rmSync(dir, { recursive: true, force: true, maxRetries: 5 });
  }

  async function api(method: string, path: string, body?: object, as = OWNER) {
    const headers = { authorization: `Basic ${btoa(`${as}:${PASSWORD}`)}`, "content-type": "application/json" };
    const response = await fetch(`${origin}/api/v1${path}`, { method, headers, body: JSON.stringify(body) });
    const text = await response.text();
    const { status } = response;
    if (!response.ok) throw Object.assign(new Error(`${method} ${path}: ${status} ${text}`), { status });
    return text ? JSON.parse(text) : undefined;
  }

  let tokens = 0;
  async function tokenWith(scopes: string[]): Promise<string> {
    return (await api("POST", `/users/${BOT}/tokens`, { name: `token-${++tokens}`, scopes }, BOT)).sha1;
  }

  try {
    while (!(await fetch(`${origin}/api/healthz`).catch(() => undefined))?.ok) {
      if (!isRunning()) throw new Error(`gitea ended:\n${output}`);
      await sleep(100);
    }
    const owner = ["--admin", "--username", OWNER, "--password", PASSWORD, "--email", `${OWNER}@example.invalid`];
    await promisify(execFile)(program, ["--config", config, "admin", "user", "create", ...owner], options);
    for (const username of [BOT, STRANGER]) {
      const email = `${username}@example.invalid`;
      await api("POST", "/admin/users", { username, email, password: PASSWORD, must_change_password: false });
    }
    return { origin, api, stop, tokenWith, token: await tokenWith(["write:repository", "write:issue", "read:user"]) };
  } catch (error) {
    await stop();
    throw error;
  }
}

export type GiteaServer = Awaited<ReturnType<typeof startGiteaServer>>;
