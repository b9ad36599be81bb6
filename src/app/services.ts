import type { Blocks } from "../conflicts/blocks.js";
import { ConflictLedger } from "../conflicts/ledger.js";
import { gitVersion } from "../git/discover.js";
import { createGitRunner } from "../git/runner.js";
import { Logic } from "../judge/names/logic.js";
import { messageOf } from "../model/errors.js";
import type { Clock, Log, ServiceSettings } from "../model/settings.js";
import { openDataFolder, scratchDirOf } from "../store/data-folder.js";
import { Feed } from "../store/feed.js";
import { History } from "../store/history.js";
import { CheckLog } from "./check-log.js";
import type { Checks } from "./checks.js";
import type { Fleet } from "./fleet.js";
import { Handoffs } from "./handoffs.js";
import { Metrics } from "./metrics.js";
import { MeasuredChecks, MeasuredFleet } from "./metrics-calls.js";
import { Repos } from "./repos.js";
import { ScanQueue } from "./scan/queue.js";
import { Scans } from "./scans.js";
import type { ServedRepo } from "./served-repo.js";
import { TaskBoard } from "./task-board.js";
import { Tasks } from "./tasks.js";
import { Watcher } from "./watcher.js";

/** Everything that the ways in and out may call. */
export interface Services {
  repos: Repos;
  checks: Checks;
  fleet: Fleet;
  tasks: Tasks;
  scans: Scans;
  handoffs: Handoffs;
  blocks: Blocks;
  feed: Feed;
  conflicts: ConflictLedger;
  history: History;
  metrics: Metrics;
  readiness(): Promise<{ ready: boolean; problems: string[] }>;
  close(): Promise<void>;
}

export async function createServices(settings: ServiceSettings, deps: { log: Log; clock?: Clock }): Promise<Services> {
  const { log, clock = () => new Date() } = deps;
  const run = createGitRunner(settings);
  const version = await gitVersion(run);
  const logic = new Logic(settings);
  const repos = await Repos.open(settings.repos, run, scratchDirOf(settings.dataDir), logic);
  const folder = openDataFolder(settings.dataDir, clock);
  const { store } = folder;

  const ledger = new ConflictLedger(store, clock);
  const boards = new Map<string, TaskBoard>();
  const watchers = new Map<ServedRepo, Watcher>();
  const queues = new Map<string, ScanQueue>();
  const feed = new Feed(store, log);
  for (const repo of repos.all) {
    const board = new TaskBoard(repo, await repo.directories(), { store, ledger, clock, log });
    repo.isExcused = (finding) => ledger.isExcused(repo.name, finding);
    boards.set(repo.name, board);
    queues.set(repo.name, new ScanQueue(board, { store, ledger, clock, log, settings: settings.scans }));
    watchers.set(repo, new Watcher(repo, { board, ledger, clock, log }));
  }
  const metrics = new Metrics({ store, feed, repos: [...boards.keys()], clock, log });
  const checks = new MeasuredChecks(metrics, {
    repos,
    store,
    log: new CheckLog(store, ledger, clock),
    watchers,
    boards,
    gitVersion: version,
  });
  return {
    repos,
    checks,
    fleet: new MeasuredFleet(metrics, (selector) => checks.contextOf(selector)),
    tasks: new Tasks({ repos, boards, clock }),
    scans: new Scans({ repos, queues, store, clock }),
    handoffs: new Handoffs({ repos, store, clock, recorded: (repo) => queues.get(repo)?.unsettle() }),
    blocks: ledger.blocks,
    feed,
    conflicts: ledger,
    history: new History(store),
    metrics,
    async readiness() {
      const probes: [string, () => unknown][] = [
        ["the database", () => store.ping()],
        ...repos.all.map((repo): [string, () => unknown] => [`repository '${repo.name}'`, () => repo.git?.refs()]),
      ];
      const results = await Promise.allSettled(probes.map(async ([, probe]) => probe()));
      const problems = results.flatMap((result, index) =>
        result.status === "rejected" ? [`${probes[index]?.[0]}: ${messageOf(result.reason)}`] : [],
      );
      return { ready: problems.length === 0, problems };
    },
    async close() {
      metrics.stop();
      await Promise.all([...watchers.values(), ...queues.values(), feed].map((part) => part.stop()));
      for (const board of boards.values()) board.stop();
      await Promise.all([repos.close(), logic.close()]);
      folder.close();
    },
  };
}
