import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { Command } from "commander";
import { onTestFinished, vi } from "vitest";
import { stringify } from "yaml";
import { addSettingFlags, flagsOf } from "../../src/adapters/cli/flags.js";
import { ParserPool } from "../../src/code/pool.js";
import { loadConfig } from "../../src/config.js";
import type { Clock } from "../../src/model/settings.js";
import { startServer } from "../../src/server.js";
import { GIT_ENV, TestRepo, tempDir } from "./repo.js";

/** Starting threads and compiling grammars costs more than most tests, so the services of one test file share them. */
const parsers = new ParserPool(2);

interface Options {
  /** As in the YAML file. */
  config?: object;
  args?: string[];
  dataDir?: string;
  env?: Record<string, string | undefined>;
  clock?: Clock;
}

/** The configuration that `deconflict serve ARGS` would run with. */
export function configFrom(args: string[], env, cwd: string) {
  const command = addSettingFlags(new Command().exitOverride()).parse(args, { from: "user" });
  return loadConfig(flagsOf(command), { ...GIT_ENV, HOME: tempDir(), ...env }, cwd);
}

function repoArgs(repos: TestRepo | Record<string, TestRepo> = {}) {
  if (repos instanceof TestRepo) return ["--repo", repos.path];
  return Object.entries(repos).flatMap(([name, repo]) => ["--repo", `${name}=${repo.path}`]);
}

/** A string or bytes go as they are, and any other body as JSON. A JSON answer comes back parsed. */
async function send(url: string, method: string, body: unknown, headers: Record<string, string> = {}) {
  const raw = body === undefined || typeof body === "string" || body instanceof Uint8Array;
  const response = await fetch(url, {
    method,
    headers: raw ? headers : { "Content-Type": "application/json", ...headers },
    body: raw ? body : JSON.stringify(body),
  });
  const text = await response.text();
  const isJson = text !== "" && /[/+]json/.test(response.headers.get("Content-Type") ?? "");
  return { status: response.status, headers: response.headers, body: isJson ? JSON.parse(text) : text };
}

/** Runs the whole service in this process, on a free loopback port, until the current test ends. */
export async function startService(repos?: TestRepo | Record<string, TestRepo>, options: Options = {}) {
  const cwd = tempDir();
  const dataDir = options.dataDir ?? join(cwd, "data");
  // A hook that is late says nothing, which a busy machine must not cause.
  writeFileSync(join(cwd, "config.yaml"), stringify({ hook_timeout: "60s", ...options.config }));
  const args = ["--port=0", "--config=config.yaml", "--data-dir", dataDir, ...repoArgs(repos), ...(options.args ?? [])];

  const logs: Record<string, unknown>[] = [];
  const logStream = { write: (line: string) => logs.push(JSON.parse(line)) };
  const { url, stop } = await startServer(await configFrom(args, options.env, cwd), {
    clock: options.clock,
    logStream,
    parse: "parser_threads" in (options.config ?? {}) ? undefined : parsers.parse,
  });
  onTestFinished(stop);

  const withBody = (method: string) => (path: string, body?: unknown, headers?: Record<string, string>) =>
    send(url + path, method, body, headers);
  return {
    url,
    dataDir,
    logs,
    stop,
    get: (path: string, headers?: Record<string, string>) => send(url + path, "GET", undefined, headers),
    delete: (path: string, headers?: Record<string, string>) => send(url + path, "DELETE", undefined, headers),
    post: withBody("POST"),
    put: withBody("PUT"),
    patch: withBody("PATCH"),
  };
}

/** Retries an assertion until it holds. */
export function eventually<T>(assertion: () => T | Promise<T>) {
  return vi.waitFor(assertion, { timeout: 30_000, interval: 50 });
}
