import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { Agent, request } from "node:http";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { GIT_ENV } from "./git.mjs";
import { timed } from "./measure.mjs";
import { scratchDir } from "./scratch.mjs";

const MAIN = fileURLToPath(new URL("../../dist/main.js", import.meta.url));
const TIME_LIMIT_MS = 300_000;

/** Runs `work` against a new service process with an empty data folder, or the one given, then stops it. */
export async function withService(repo, work, dataDir = scratchDir("data"), flags = [], env = GIT_ENV) {
  const args = [MAIN, "serve", ...(repo ? ["--repo", repo] : []), "--port", "0", "--data-dir", dataDir, ...flags];
  const child = spawn(process.execPath, [...process.execArgv, ...args], {
    env,
    stdio: ["ignore", "pipe", "inherit"],
  });
  const exited = once(child, "exit");
  const kill = () => child.kill("SIGKILL");
  process.prependListener("exit", kill);
  const agent = new Agent({ keepAlive: true, timeout: TIME_LIMIT_MS });
  try {
    const url = await listeningUrl(child);
    return await work({
      url,
      dataDir,
      pid: child.pid,
      get: (path) => send(agent, "GET", url + path),
      post: (path, body) => send(agent, "POST", url + path, JSON.stringify(body)),
      // Takes text, so that serialising a large body is not part of its time.
      put: (path, json) => send(agent, "PUT", url + path, json),
      residentMegabytes: () => residentMegabytes(child.pid, "VmRSS"),
      peakMegabytes: () => residentMegabytes(child.pid, "VmHWM"),
    });
  } finally {
    agent.destroy();
    child.kill("SIGTERM");
    await exited;
    process.off("exit", kill);
  }
}

/** Times one request. One that left something out would be fast for the wrong reason, so it throws. */
export async function ask(service, route, request) {
  const { result, ms } = await timed(() => service.post(route, request));
  // An analysis that ran out of time gets further when it is asked again, and the wait for both counts.
  if (result.warnings.some(({ code }) => code === "analysis_timeout")) return ms + (await ask(service, route, request));
  const crash = result.warnings.find(({ code }) => code === "analysis_failed");
  const failure = result.error || result.unchecked?.[0] || crash?.message;
  if (failure) throw new Error(`${route} is incomplete: ${failure}`);
  return ms;
}

export function listeningUrl(child) {
  return new Promise((resolve, reject) => {
    AbortSignal.timeout(TIME_LIMIT_MS).addEventListener("abort", () => reject(new Error("the service never listened")));
    child.once("exit", (code) => reject(new Error(`the service exited with ${code} before it listened`)));
    // The log is read to its end, because a full pipe would stall the service.
    createInterface({ input: child.stdout }).on("line", (line) => {
      if (line.includes('"listening"')) resolve(JSON.parse(line).url);
    });
  });
}

async function send(agent, method, url, body) {
  const sent = request(url, { method, agent, signal: AbortSignal.timeout(TIME_LIMIT_MS) }).end(body);
  const [response] = await once(sent, "response");
  const answer = await text(response);
  if (response.statusCode >= 300) throw new Error(`${method} ${url} answered ${response.statusCode}: ${answer}`);
  return JSON.parse(answer);
}

/** Without `/proc`, the peak is not kept, and the present size stands in. */
function residentMegabytes(pid, field) {
  const status = `/proc/${pid}/status`;
  const kibibytes = existsSync(status)
    ? new RegExp(`${field}:\\s*(\\d+)`).exec(readFileSync(status, "utf8"))[1]
    : execFileSync("ps", ["-o", "rss=", "-p", String(pid)], { encoding: "utf8" });
  return (Number(kibibytes) * 1024) / 1e6;
}
