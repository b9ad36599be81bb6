import { homedir } from "node:os";
import { isAbsolute, join } from "node:path";
import type { Token } from "../model/access.js";
import { DeconflictError } from "../model/errors.js";
import type { RepoSettings } from "../model/settings.js";
import type { Sandbox } from "../model/verifier.js";
import { type RemoteFlags, remoteOf } from "./remote.js";
import { defaultSource, type Env, type Flags, flagSource, readSetting, variableSource } from "./sources.js";
import type { SettingValue } from "./table.js";

export interface WorkerConfig {
  url: string;
  token: string;
  /** May hold a password. */
  redisUrl: string;
  dataDir: string;
  sandbox: Sandbox;
  concurrency: number;
  hidden: string[];
  logLevel: SettingValue<"log_level">;
  env: Env;
}

const refusal = (message: string, hint: string) => new DeconflictError("startup", message, { hint });

export function workerConfigOf(flags: Flags, remote: RemoteFlags, env: Env, cwd: string): WorkerConfig {
  const place = { dir: cwd, home: env.HOME || homedir() };
  const sources = [flagSource(flags, place), variableSource(env, place), defaultSource(place)];
  const { url, token } = remoteOf(remote, env);
  const [redisUrl, concurrency] = [readSetting("redis_url", sources), readSetting("verify_concurrency", sources)];
  if (!token) throw refusal("a worker needs a token", "give its secret with --token or DECONFLICT_TOKEN_SECRET");
  if (!redisUrl) throw refusal("a worker needs the service's Redis", "give --redis-url or DECONFLICT_REDIS_URL");
  if (concurrency === 0)
    throw refusal("a worker with no slot would run nothing", "give --verify-concurrency 1 or more");
  const dataHome = [env.XDG_DATA_HOME ?? ""].find(isAbsolute) ?? join(place.home, ".local", "share");
  return {
    url,
    token,
    redisUrl,
    dataDir: readSetting("data_dir", sources) ?? join(dataHome, "deconflict", "worker"),
    sandbox: readSetting("sandbox", sources),
    concurrency,
    hidden: [place.home],
    logLevel: readSetting("log_level", sources),
    // No command gets these. They are here so that a secret from a flag is masked in output as one from a variable is.
    env: { ...env, DECONFLICT_TOKEN_SECRET: token, DECONFLICT_REDIS_URL: redisUrl },
  };
}

export function hasCommands(repos: RepoSettings[]): boolean {
  return repos.some(({ verifiers = [] }) => verifiers.length > 0);
}

/** Refuses a service that leaves every run to workers, where no worker could take one. */
export function requireWayToWorkers(redisUrl: string | undefined, tokens: Token[]): void {
  const problem = "verify_concurrency is 0, which leaves every run to workers, and";
  if (redisUrl === undefined) throw refusal(`${problem} there is no Redis`, "set --redis-url");
  if (!tokens.some(({ role }) => role === "worker"))
    throw refusal(`${problem} no token has their role`, "set --token worker:NAME:SECRET");
}
