import { accessSync, constants, existsSync, realpathSync, statSync } from "node:fs";
import { delimiter, isAbsolute, join, resolve } from "node:path";
import { type CloneSurvey, surveyRepository } from "../../../app/survey.js";
import { type Config, type Flags, loadLocalConfig } from "../../../config.js";
import { DeconflictError } from "../../../model/errors.js";
import type { HookClient } from "../../hooks/client.js";
import { HOOK_CLIENTS } from "../../hooks/registry.js";

export const CONFIG_FILE = "deconflict.yaml";

/** The repository that is being set up, and the machine that it is on. */
export interface SetupSite extends CloneSurvey {
  config: Config;
}

export type NamedClient = [name: string, client: HookClient];

export async function siteOf(flags: Flags, repo = "."): Promise<SetupSite> {
  const config = await loadLocalConfig(flags, repo);
  return { ...(await surveyRepository(config.repos[0]?.path ?? resolve(repo), config)), config };
}

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** Where a program on `PATH` really is. The folders that npm adds for one command do not count: agents will not have them. */
export function programPath({ config }: SetupSite, name: string): string | undefined {
  const folders = (config.env.PATH ?? "").split(delimiter).filter((dir) => !/node_modules[\\/]\.bin$/.test(dir));
  const found = (isAbsolute(name) ? [name] : folders.filter(isAbsolute).map((dir) => join(dir, name))).find(isProgram);
  return found && realpathSync(found);
}

export function namedClients(names: string[]): NamedClient[] {
  return [...new Set(names)].map((name) => {
    const client = HOOK_CLIENTS.get(name);
    if (client) return [name, client];
    const hint = `use ${[...HOOK_CLIENTS.keys()].join(", ")}`;
    throw new DeconflictError("startup", `--client: unknown client '${name}'`, { hint });
  });
}

/** Those that the repository has files for, else those that are installed. */
export function clientsInUse(site: SetupSite): NamedClient[] {
  const all = [...HOOK_CLIENTS];
  const marked = all.filter(([, { setup }]) => setup.marks.some((mark) => existsSync(join(site.root, mark))));
  return marked.length > 0
    ? marked
    : all.filter(([, { setup }]) => setup.programs.some((name) => programPath(site, name)));
}
