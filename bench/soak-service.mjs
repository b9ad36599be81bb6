import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { commitCommand, fastImport, GIT_ENV, git, writeCommand } from "./support/git.mjs";
import { scratchDir } from "./support/scratch.mjs";

export const MAIN = fileURLToPath(new URL("../dist/main.js", import.meta.url));
const TIME_LIMIT_MS = 120_000;

/** Starts a program that cannot outlive this one, and waits for the line of its output that `isReady` accepts. */
export async function launch(command, args, isReady, options = {}) {
  const child = spawn(command, args, { env: GIT_ENV, ...options, stdio: ["ignore", "pipe", "inherit"] });
  const killNow = () => child.kill("SIGKILL");
  process.prependListener("exit", killNow);
  const exited = once(child, "exit").finally(() => process.off("exit", killNow));
  const line = await new Promise((resolve, reject) => {
    AbortSignal.timeout(TIME_LIMIT_MS).addEventListener("abort", () => reject(new Error(`${command} never started`)));
    exited.then(([code]) => reject(new Error(`${command} exited with ${code} as it started`)), reject);
    // The output is read to its end, because a full pipe would stall the program.
    createInterface({ input: child.stdout }).on("line", (text) => isReady(text) && resolve(text));
  });
  const kill = async (signal = "SIGKILL") => {
    child.kill(signal);
    await exited;
  };
  return { line, kill };
}

/** A service process that can be killed, and a client for it. An answer of 300 or more is thrown, with its `status`. */
export async function startService(args, { command = [process.execPath, MAIN], token, ...options } = {}) {
  const [program, ...before] = command;
  const serve = [...before, "serve", "--port", "0", ...args];
  const { line, kill } = await launch(program, serve, (text) => text.includes('"listening"'), options);
  const url = `http://127.0.0.1:${new URL(JSON.parse(line).url).port}`;

  async function send(method, path, body, headers = {}) {
    const response = await fetch(url + path, {
      method,
      body: JSON.stringify(body),
      headers: { ...headers, ...(token && { Authorization: `Bearer ${token}` }) },
      signal: AbortSignal.timeout(TIME_LIMIT_MS),
    });
    const { ok, status } = response;
    if (ok) return response.json();
    throw Object.assign(new Error(`${method} ${path} answered ${status}: ${await response.text()}`), { status });
  }

  /** Every page of a list. */
  async function items(path) {
    const all = [];
    const first = `${path}${path.includes("?") ? "&" : "?"}limit=1000`;
    for (let next = first; next; ) {
      const page = await send("GET", next);
      all.push(...page.items);
      next = page.next && `${first}&after=${encodeURIComponent(page.next)}`;
    }
    return all;
  }

  return { url, kill, send, items };
}

/** Whether `holds` came true within the time limit. */
export async function until(holds, everyMs = 100) {
  for (const deadline = Date.now() + TIME_LIMIT_MS; Date.now() < deadline; await sleep(everyMs)) {
    if (await holds()) return true;
  }
  return false;
}

/** A bare repository with `files` on `main`, and a branch `agent/ID` for each `{id, files}`. Gives their signals too. */
export function repositoryOf(files, branches) {
  const path = scratchDir("repo");
  const changesOf = (texts) => Object.entries(texts).map(([name, text]) => writeCommand(name, text));
  git(path, ["init", "--quiet", "--bare", "--initial-branch=main"]);
  fastImport(path, [
    commitCommand({ branch: "main", mark: 1, time: 1, changes: changesOf(files) }),
    ...branches.map(({ id, files: changed }) =>
      commitCommand({ branch: `agent/${id}`, from: ":1", time: 2, changes: changesOf(changed) }),
    ),
  ]);
  const commits = git(path, ["rev-parse", ...branches.map(({ id }) => `agent/${id}`)]).split("\n");
  const signals = branches.map(({ id }, index) => ({ wp_id: id, agent: `agent-${id}`, commit_hash: commits[index] }));
  return { path, signals };
}

/** Prints how many of `wanted` pass `isKept`, and fails the run unless there are some and all do. */
export function tally(name, wanted, isKept) {
  const lost = wanted.filter((item) => !isKept(item));
  const examples = lost.length > 0 ? `  FAILED: ${JSON.stringify(lost.slice(0, 3))}` : "";
  console.log(`  ${name.padEnd(36)}${wanted.length - lost.length} of ${wanted.length}${examples}`);
  if (lost.length > 0 || wanted.length === 0) process.exitCode = 1;
}
