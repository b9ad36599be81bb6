import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer as createWebServer } from "node:http";
import { type AddressInfo, createServer, type Server, type Socket } from "node:net";
import { userInfo } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import { GIT_ENV, type TestRepo, tempDir } from "../support/repo.js";
import { startService } from "../support/service.js";

/** A service whose timer never fires unless `args` say so. */
export async function mirrorOf(url: string, options: Parameters<typeof startService>[1] = {}) {
  const service = await startService(undefined, { ...options, config: { repos: { app: url }, fetch_interval: "1h" } });
  return {
    ...service,
    gate: async (request: object) => (await service.post("/merge-gate", request)).body,
    info: async () => (await service.get("/repos")).body.items[0],
  };
}

async function onLoopback(server: Server): Promise<string> {
  const sockets: Socket[] = [];
  server.on("connection", (socket) => sockets.push(socket.on("error", () => {})));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return `127.0.0.1:${(server.address() as AddressInfo).port}`;
}

/** Runs `git daemon` for each connection, as inetd would, so that no port has to be guessed. */
export async function daemonFor(repo: TestRepo): Promise<string> {
  const args = ["daemon", "--inetd", "--export-all", "--log-destination=none", `--base-path=${dirname(repo.path)}`];
  const server = createServer((socket) => {
    const daemon = spawn("git", args, { env: GIT_ENV, stdio: ["pipe", "pipe", "ignore"] });
    socket.pipe(daemon.stdin.on("error", () => {}));
    socket.on("close", () => daemon.stdin.destroy());
    daemon.stdout.pipe(socket);
  });
  return `git://${await onLoopback(server)}/app`;
}

/** Runs `sshd` for each connection. `command` is an ssh that has its key, and reads nothing of the user's. */
export async function sshServerFor(repo: TestRepo, sshd: string) {
  const dir = tempDir();
  const tool = (name: string) => [join(dirname(sshd), name)].find(existsSync) ?? name;
  for (const name of ["host", "user"])
    execFileSync(tool("ssh-keygen"), ["-q", "-t", "ed25519", "-N", "", "-f", join(dir, name)]);
  const settings = [
    `HostKey ${dir}/host`,
    `AuthorizedKeysFile ${dir}/user.pub`,
    "AuthenticationMethods publickey",
    "StrictModes no",
    "PermitUserRC no",
    `SetEnv "PATH=${GIT_ENV.PATH}" GIT_CONFIG_GLOBAL=/dev/null`,
  ];
  writeFileSync(join(dir, "config"), `${settings.join("\n")}\n`);
  const args = ["-e", "-f", join(dir, "config")];
  // Run by root, it wants an empty folder that its init script would have made.
  const [, wanted] = /separation directory: (\S+)/.exec(spawnSync(sshd, ["-t", ...args]).stderr.toString()) ?? [];
  if (wanted) mkdirSync(wanted, { recursive: true, mode: 0o755 });
  const server = createServer((socket) => {
    const daemon = spawn(sshd, ["-i", ...args], { stdio: ["pipe", "pipe", "ignore"] });
    socket.pipe(daemon.stdin.on("error", () => {}));
    socket.on("close", () => daemon.stdin.destroy());
    daemon.stdout.pipe(socket);
  });
  const options = ["IdentityAgent=none", `UserKnownHostsFile=${dir}/known`, "GlobalKnownHostsFile=/dev/null"];
  return {
    url: `ssh://${userInfo().username}@${await onLoopback(server)}${repo.path}`,
    command: `${tool("ssh")} -F /dev/null -i ${dir}/user ${options.map((option) => `-o ${option}`).join(" ")}`,
    trustHost: () => writeFileSync(join(dir, "known"), `* ${readFileSync(join(dir, "host.pub"))}`),
  };
}

export async function silentServer(): Promise<string> {
  return `git://${await onLoopback(createServer())}/app`;
}

/** Serves the repository's files to whoever sends `login`. */
export async function webServerFor(repo: TestRepo, login: string) {
  repo.git("update-server-info");
  const state = { login, host: "" };
  const server = createWebServer(async ({ url = "", headers }, response) => {
    if (headers.authorization !== `Basic ${btoa(state.login)}`)
      return response.writeHead(401, { "WWW-Authenticate": 'Basic realm="git"' }).end();
    const content = await readFile(join(repo.path, url.replace(/\?.*/, ""))).catch(() => undefined);
    return response.writeHead(content ? 200 : 404).end(content);
  });
  state.host = await onLoopback(server);
  return state;
}
