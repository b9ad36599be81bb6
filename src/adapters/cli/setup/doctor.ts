import { existsSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { sandboxFault } from "../../../app/survey.js";
import {
  type Config,
  checkVerifierAccess,
  type Flags,
  loadConfig,
  loadRemote,
  type RemoteFlags,
} from "../../../config.js";
import type { RepoInfo } from "../../../model/repo.js";
import { Client } from "../client.js";
import { counted, type Line, show, styled, table } from "../terminal.js";
import { type Diagnosis, diagnose, diagnoseClient } from "./doctor-clients.js";
import { CONFIG_FILE, clientsInUse, namedClients, type SetupSite, siteOf } from "./site.js";

interface DoctorOptions extends RemoteFlags {
  repo?: string;
  client?: string[];
  json?: boolean;
}

const STYLES = { ok: "clean", problem: "conflict", note: "quiet" } as const;

function isThis({ worktrees }: SetupSite, path?: string): boolean {
  const real = path && existsSync(path) ? realpathSync(path) : "";
  return worktrees.some((root) => real === root || real === join(root, ".git"));
}

async function verifiersOf(config: Config): Promise<string> {
  const names = config.repos.flatMap(({ verifiers = [] }) => verifiers.map(({ name }) => name));
  if (names.length === 0) return "no command is set, so no tests are run on merged work";
  const fault = config.verify.concurrency > 0 && (await sandboxFault(config));
  if (fault) throw new Error(`the sandbox does not work, so the service will not start: ${fault}`);
  const [warning] = checkVerifierAccess(config.repos, config.verify);
  if (warning) throw new Error(warning);
  return names.join(", ");
}

/** A file that was not named is not loaded: it can choose the programs that are run. */
async function diagnoseConfig(site: SetupSite, flags: Flags): Promise<{ checks: Diagnosis[]; port?: number }> {
  const file = flags.config ?? site.config.env.DECONFLICT_CONFIG;
  if (!file) {
    const detail = existsSync(join(site.root, CONFIG_FILE))
      ? `${CONFIG_FILE} was not checked; name it with --config`
      : "there is none; deconflict init proposes one";
    return { checks: [{ check: "config", status: "note", detail }] };
  }
  const loading = loadConfig(flags, undefined, undefined, false);
  const loads = await diagnose("config", () => loading.then(() => `${file} loads`));
  if (loads.status !== "ok") return { checks: [loads] };
  const config = await loading;
  return { checks: [loads, await diagnose("verifiers", () => verifiersOf(config))], port: config.port };
}

async function diagnoseService(site: SetupSite, api: Client, url: string): Promise<Diagnosis[]> {
  const listing = api.list<RepoInfo>("/repos", {});
  const answers = await diagnose("service", () => listing.then(() => `answers at ${url}`));
  if (answers.status !== "ok") return [answers];
  const served = diagnose("repository", async () => {
    const repo = (await listing).items.find(({ path }) => isThis(site, path));
    if (!repo) throw new Error(`the service does not serve ${site.root}; start it with this repository's config`);
    if (repo.error) throw new Error(repo.error);
    const { items } = await api.list("/work", { repo: repo.name });
    return `served as ${repo.name}, with the base ${repo.base_branch} and ${counted(items.length, "piece")} of work in flight`;
  });
  const hooks = diagnose("hook route", async () => {
    await api.send("POST", "/hooks/claude-code", {});
    return "takes this caller";
  });
  return [answers, await served, await hooks];
}

function linesOf({ checks }: { checks: Diagnosis[] }): Line[] {
  const rows = table(checks.map(({ status, check, detail }) => [status, check, detail]));
  return checks.map(({ status }, index) => styled(STYLES[status], rows[index] ?? ""));
}

export async function runDoctor(flags: Flags, options: DoctorOptions): Promise<void> {
  const site = await siteOf({ git_path: flags.git_path }, options.repo);
  const clients = options.client ? namedClients(options.client) : clientsInUse(site);
  const { checks, port } = await diagnoseConfig(site, flags);
  const configured = port && !site.config.env.DECONFLICT_URL ? `http://127.0.0.1:${port}` : undefined;
  const remote = loadRemote({ url: options.url ?? configured, token: options.token });
  checks.push(...(await diagnoseService(site, new Client(remote), remote.url)));
  for (const client of clients) checks.push(...(await diagnoseClient(site, client, remote.url)));
  if (clients.length === 0)
    checks.push({ check: "clients", status: "problem", detail: "none is set up; run deconflict init --write" });
  const ok = checks.every(({ status }) => status !== "problem");
  show({ ok, checks }, options.json, linesOf);
  if (!ok) process.exitCode = 1;
}
