import { zip } from "../base/collections.js";
import type { Parse } from "../code/parse.js";
import { readerVersion } from "../code/reader-version.js";
import type { Blocks } from "../conflicts/blocks.js";
import { ConflictLedger } from "../conflicts/ledger.js";
import { createGitRunner, gitVersion } from "../git/index.js";
import { Analysers } from "../judge/names/analysers.js";
import { messageOf } from "../model/errors.js";
import type { Forge } from "../model/forge.js";
import type { Clock, Log, ServiceSettings } from "../model/settings.js";
import { diskCacheOf, openDataFolder, resultsOf, scratchDirOf, verifyDirOf } from "../store/data-folder.js";
import { DiskCache } from "../store/disk-cache.js";
import { Feed } from "../store/feed.js";
import { History } from "../store/history.js";
import { RESULTS_VERSION, Runs, runsOptionsOf } from "../verify/runs.js";
import { openRepo } from "../work/open-repo.js";
import { CheckLog } from "./checks/check-log.js";
import { Checks } from "./checks/checks.js";
import { Conflicts } from "./conflicts.js";
import { Fleet } from "./fleet/fleet.js";
import { Hooks } from "./hooks/hooks.js";
import { Metrics } from "./metrics.js";
import { Repos } from "./repos.js";
import { RepoRuntime } from "./runtime.js";
import { Handoffs } from "./scans/handoffs.js";
import { Scans } from "./scans/scans.js";
import { Tasks } from "./tasks/tasks.js";
import { Verifications } from "./verifications/verifications.js";
import { WorkList } from "./work/list.js";
import { Dispatch } from "./workers/dispatch.js";

/** Everything that the ways in and out may call. */
export interface Services {
  repos: Repos;
  checks: Checks;
  fleet: Fleet;
  tasks: Tasks;
  scans: Scans;
  verifications: Verifications;
  dispatch: Dispatch;
  hooks: Hooks;
  handoffs: Handoffs;
  blocks: Blocks;
  feed: Feed;
  conflicts: Conflicts;
  work: WorkList;
  history: History;
  metrics: Metrics;
  readiness(): Promise<{ ready: boolean; problems: string[] }>;
  /** Ends what requests may wait for without end: event streams, verifications and runs. */
  interrupt(): Promise<void>;
  close(): Promise<void>;
}

/** What a program that starts services itself may put in place of the usual. */
export interface ServiceOverrides {
  clock?: Clock;
  /** How long a run stays with a worker that is not heard from. */
  leaseMs?: number;
  /** Parsers that several services share. Each starts its own threads otherwise. */
  parse?: Parse;
}

export async function createServices(
  settings: ServiceSettings,
  deps: ServiceOverrides & { log: Log; forges?: Map<string, Forge> },
): Promise<Services> {
  const { log, clock = () => new Date() } = deps;
  const run = createGitRunner(settings);
  const version = await gitVersion(run);
  const served = await Promise.all(
    settings.repos.map((repo) => openRepo(repo, run, scratchDirOf(settings.dataDir), deps.forges?.get(repo.name))),
  );
  const folder = openDataFolder(settings.dataDir, clock);
  const { store } = folder;

  const results = new DiskCache(resultsOf(settings.dataDir), RESULTS_VERSION);
  const hidden = [settings.dataDir, ...(await Promise.all(served.map((repo) => repo.folders()))).flat()];
  const runs = new Runs(
    runsOptionsOf(settings, () => verifyDirOf(settings.dataDir), hidden),
    results,
  );
  if (settings.repos.some(({ verifiers }) => verifiers)) {
    await runs.requireSandbox().catch((error) => {
      results.close();
      folder.close();
      throw error;
    });
  }
  const kept = new DiskCache(diskCacheOf(settings.dataDir), readerVersion());
  const analysers = new Analysers(settings, kept, deps.parse);
  const ledger = new ConflictLedger(store, clock);
  const feed = new Feed(store, log);
  const shared = { store, ledger, analysers, runs, clock, log, settings: settings.scans };
  const directories = await Promise.all(served.map((repo) => repo.directories()));
  const repos = new Repos(zip(served, directories).map(([repo, known]) => new RepoRuntime(repo, known, shared)));
  const metrics = new Metrics({ store, feed, repos: served.map(({ name }) => name), clock, log });
  return {
    repos,
    checks: new Checks({ repos, metrics, log: new CheckLog(store, ledger, clock), gitVersion: version }),
    fleet: new Fleet(repos, metrics),
    tasks: new Tasks({ repos, clock }),
    scans: new Scans({ repos, store, clock }),
    verifications: new Verifications({ repos, store }),
    dispatch: new Dispatch(runs.commands, settings.dataDir, deps.leaseMs),
    hooks: new Hooks({ repos, ledger, memory: kept, settings, log }),
    handoffs: new Handoffs({ repos, store, clock }),
    blocks: ledger.blocks,
    feed,
    conflicts: new Conflicts({ repos, ledger, store }),
    work: new WorkList({ repos, ledger }),
    history: new History(store),
    metrics,
    async readiness() {
      const probes: [string, () => unknown][] = [
        ["the database", () => store.ping()],
        ...served.map((repo): [string, () => unknown] => [`repository '${repo.name}'`, () => repo.git?.refs()]),
      ];
      const results = await Promise.allSettled(probes.map(async ([, probe]) => probe()));
      const problems = results.flatMap((result, index) =>
        result.status === "rejected" ? [`${probes[index]?.[0]}: ${messageOf(result.reason)}`] : [],
      );
      return { ready: problems.length === 0, problems };
    },
    async interrupt() {
      feed.closeTails();
      // In this order, so that no verification takes the end of its run for a result.
      await Promise.all(repos.all.flatMap(({ desk, background }) => [desk.stop(), background.stop()]));
      await runs.close();
    },
    async close() {
      metrics.stop();
      await Promise.all([repos.close(), feed.stop()]);
      await runs.close();
      results.close();
      await analysers.close();
      kept.close();
      folder.close();
    },
  };
}
