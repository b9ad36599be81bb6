import { constants } from "node:os";
import { resolve } from "node:path";
import { replay } from "../../app/replay.js";
import { type Config, type Flags, loadConfig } from "../../config.js";
import { DeconflictError } from "../../model/errors.js";
import type { RepoSettings } from "../../model/settings.js";
import { progressBar } from "./progress.js";
import { replayText } from "./replay-text.js";
import { jsonText, print } from "./terminal.js";

export interface ReplayFlags {
  repo?: string;
  merges: number;
  ref?: string;
  json?: boolean;
}

/** `--repo` may name an entry of the config file, by its name or path, which then keeps its own rules and base branch. */
async function configFor(flags: Flags, wanted: string | undefined): Promise<Config> {
  // A replay writes nothing there, so the default folder's place must not stop it.
  const load = (repo?: string) =>
    loadConfig({ ...flags, repo: repo === undefined ? undefined : [repo], data_dir: "." }, undefined, undefined, false);
  const config = await load();
  const isWanted = ({ name, path }: RepoSettings) =>
    wanted === undefined || (path !== undefined && (name === wanted || path === resolve(wanted)));
  const repos = config.repos.filter(isWanted);
  if (repos.length === 0) return load(wanted);
  const hint = "choose one with --repo PATH";
  if (repos.length > 1) throw new DeconflictError("startup", "several repositories are configured", { hint });
  if (!repos[0]?.path) throw new DeconflictError("startup", "the current folder is in no git repository", { hint });
  return { ...config, repos };
}

export async function runReplay(flags: Flags, { repo, merges, ref, json }: ReplayFlags): Promise<void> {
  const config = await configFor(flags, repo);
  const stop = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM"] as const) {
    process.on(signal, () => {
      process.exitCode = 128 + constants.signals[signal];
      stop.abort();
    });
  }
  const bar = progressBar(process.stderr, "merges");
  const report = await replay(config, { merges, ref, onProgress: bar.show, signal: stop.signal }).finally(bar.clear);
  print(json ? jsonText(report) : replayText(report));
}
