import { availableParallelism, homedir } from "node:os";
import { isAbsolute, join, resolve } from "node:path";
import { accessOf } from "./config/access.js";
import { defaultDataDir, mirrorDir } from "./config/data-dir.js";
import { forgeOf, withForgeLogin } from "./config/forge.js";
import { type RemoteFlags, remoteOf, type ServiceAddress } from "./config/remote.js";
import { withSharedSettings } from "./config/repo-settings.js";
import { repoAt, type WrittenRepo } from "./config/repos.js";
import { defaultSource, type Env, type Flags, flagSource, readSetting, variableSource } from "./config/sources.js";
import type { SettingKey, SettingValue } from "./config/table.js";
import { type Webhook, withSingleWebhook } from "./config/webhooks.js";
import { type WorkerConfig, workerConfigOf } from "./config/worker.js";
import type { AccessSettings } from "./model/access.js";
import { DeconflictError } from "./model/errors.js";
import { isRemoteUrl, parseRemoteUrl, type RemoteUrl } from "./model/remote-url.js";
import type { RepoSettings, ServiceSettings } from "./model/settings.js";

export { DEFAULT_URL } from "./config/remote.js";
export { flagOf, SETTING_ROWS, variableOf } from "./config/table.js";
export { checkVerifierAccess, verifierRunning } from "./config/verifiers.js";
export { hasCommands, requireWayToWorkers } from "./config/worker.js";
export type { Flags, RemoteFlags, ServiceAddress, WorkerConfig };

export interface Config extends ServiceSettings {
  repos: RepoSettings[];
  host: string;
  port: number;
  access: AccessSettings;
  maxRequests: number;
  logLevel: SettingValue<"log_level">;
  /** May hold a password. */
  redisUrl?: string;
  /** Whether other instances serve the repositories that this one does not. */
  redisShared: boolean;
  webhooks: Webhook[];
  /** Without a `publicUrl`, notes give the address that the service listens on. */
  escalation: { conflictsDir: string; inboxDir: string; reporter: string; publicUrl?: string };
}

const NO_REPOSITORY: RepoSettings = { name: "default" };

/** Combines flags, variables and the config file, in that order of precedence. Only the service speaks to a forge. */
export async function loadConfig(
  flags: Flags,
  env: Env = process.env,
  cwd = process.cwd(),
  isService = true,
): Promise<Config> {
  // Every command imports this module for its flags, so what only loading needs is imported here.
  const { locateOrigin, locateRepository } = await import("./config/locate.js");
  const place = { dir: cwd, home: env.HOME || homedir() };
  const overrides = [flagSource(flags, place), variableSource(env, place)];
  const file = readSetting("config", overrides);
  const fromFile = file ? [(await import("./config/file.js")).fileSource(file, place.home)] : [];
  const sources = [...overrides, ...fromFile, defaultSource(place)];
  const setting = <Key extends SettingKey>(key: Key) => readSetting(key, sources);

  const gitPath = setting("git_path");
  const rootAround = async (dir: string) => (await locateRepository(dir, { gitPath, env }))?.root;

  async function servedRepos(): Promise<RepoSettings[]> {
    const named = setting("repo");
    if (named?.length) return named;
    const root = await rootAround(cwd);
    return [root ? repoAt(root) : NO_REPOSITORY];
  }

  async function dataDirFor(repos: RepoSettings[]): Promise<string> {
    const dataHomes = [env.XDG_DATA_HOME ?? "", join(place.home, ".local", "share")].filter(isAbsolute);
    const paths = repos.flatMap((repo) => repo.path ?? []);
    const roots = await Promise.all(paths.map(async (path) => (await rootAround(path)) ?? path));
    return defaultDataDir(repos[0] ?? NO_REPOSITORY, dataHomes, roots);
  }

  const repos = withSharedSettings(await servedRepos(), overrides, sources);
  const dataDir = setting("data_dir") ?? (await dataDirFor(repos));
  const fetch = { intervalMs: setting("fetch_interval"), timeoutMs: setting("fetch_timeout") };

  async function withRemotes({ writtenForge, ...repo }: WrittenRepo): Promise<RepoSettings> {
    const mirrorOf = (url: RemoteUrl) => ({
      url,
      dir: mirrorDir(dataDir, repo.name, url.shown),
      gitPath,
      env,
      ...fetch,
    });
    const given = repo.url === undefined ? undefined : parseRemoteUrl(repo.url);
    if (!writtenForge || !isService) return given ? { ...repo, mirror: mirrorOf(given) } : repo;
    const url = given ?? parseRemoteUrl(await locateOrigin(repo.path ?? cwd, { gitPath, env }));
    const forge = forgeOf(writtenForge, url, given !== undefined, env);
    const mirror = mirrorOf(withForgeLogin(url, forge));
    return given ? { ...repo, mirror, forge } : { ...repo, forge: { ...forge, mirror } };
  }

  const verify = {
    sandbox: setting("sandbox"),
    concurrency: setting("verify_concurrency"),
    afterMs: setting("verify_after"),
    setupHasNetwork: (setting("token") ?? []).length > 0,
    hidden: [place.home, ...(file ? [file] : [])],
  };

  return {
    repos: await Promise.all(repos.map(withRemotes)),
    host: setting("host"),
    port: setting("port"),
    access: accessOf({
      tokens: setting("token"),
      origins: setting("allow_origin"),
      hosts: setting("allow_host"),
      host: setting("host"),
      publicUrl: setting("public_url"),
      unauthenticated: setting("allow_unauthenticated"),
    }),
    maxRequests: setting("max_requests"),
    logLevel: setting("log_level"),
    dataDir,
    gitPath,
    gitTimeoutMs: setting("git_timeout"),
    gitConcurrency: setting("git_concurrency") ?? Math.min(Math.max(availableParallelism(), 4), 16),
    logicalTimeoutMs: setting("logical_timeout"),
    parserThreads: setting("parser_threads") ?? Math.min(availableParallelism(), 4),
    scans: {
      windowMs: setting("completion_window"),
      commitWaitMs: setting("commit_wait"),
      autoClear: setting("auto_clear"),
      maxQueued: setting("max_queued_scans"),
    },
    verify,
    hookMode: setting("hook_mode"),
    hookTimeoutMs: setting("hook_timeout"),
    escalation: {
      conflictsDir: setting("conflicts_dir") ?? join(dataDir, "conflicts"),
      inboxDir: setting("inbox_dir") ?? join(dataDir, "inbox"),
      reporter: setting("reporter"),
      publicUrl: setting("public_url"),
    },
    redisUrl: setting("redis_url"),
    redisShared: setting("redis_shared"),
    webhooks: withSingleWebhook(setting("webhooks") ?? [], setting("webhook_url"), setting("webhook_secret")),
    env,
  };
}

/** Where a running service is, from `--url` and `--token`, else their variables. */
export function loadRemote(flags: RemoteFlags, env: Env = process.env): ServiceAddress {
  return remoteOf(flags, env);
}

/** A worker's settings, from flags, else their variables. */
export function loadWorkerConfig(flags: Flags, remote: RemoteFlags, env: Env = process.env): WorkerConfig {
  return workerConfigOf(flags, remote, env, process.cwd());
}

/**
 * The settings for a check of one repository with no service: the config file's entry named `wanted`, else the folder
 * `wanted`. A folder takes the rules of the entry that it is a part or a worktree of, and keeps its own `HEAD`.
 */
export async function loadLocalConfig(flags: Flags, wanted = ".", env: Env = process.env): Promise<Config> {
  if (isRemoteUrl(wanted))
    throw new DeconflictError("startup", "only the service fetches from a URL", { hint: "give the folder of a clone" });
  const dir = resolve(wanted);
  // Nothing is written to the data folder, so the default one's place must not stop the check.
  const load = (repo?: string[]) => loadConfig({ ...flags, repo, data_dir: "." }, env, process.cwd(), false);
  if (!flags.config && !env.DECONFLICT_CONFIG) return load([dir]);
  const config = await load();
  const named = config.repos.find(({ name, path }) => name === wanted && path !== undefined);
  if (named) return { ...config, repos: [named] };

  const { locateRepository } = await import("./config/locate.js");
  const storeOf = async (path?: string) => path && (await locateRepository(path, config))?.commonDir;
  const [own, ...stores] = await Promise.all([dir, ...config.repos.map(({ path }) => path)].map(storeOf));
  const entry = own ? config.repos[stores.indexOf(own)] : undefined;
  return entry ? { ...config, repos: [{ ...entry, path: dir }] } : load([dir]);
}

/** The defaults, for use inside another program, whose `DECONFLICT_*` variables may be meant for a service. */
export function embeddedConfig(): Promise<Config> {
  const env = Object.entries(process.env).filter(([name]) => !name.startsWith("DECONFLICT_"));
  return loadConfig({ repo: ["embedded=/"], data_dir: "/" }, Object.fromEntries(env), "/");
}

/** The one variable that another program's checks follow, so that they count what the service and the commands count. */
export function embeddedLogical(): RepoSettings["logical"] {
  return readSetting("logical", [variableSource(process.env, { dir: "/", home: "/" })]);
}

/** The file that GitHub Actions shows as the job's summary. */
export function stepSummaryPath(env: Env = process.env): string | undefined {
  return env.GITHUB_STEP_SUMMARY || undefined;
}
