import { ProblemLog } from "../base/problem-log.js";
import { decisionsIn } from "../conflicts/decisions.js";
import type { ConflictLedger } from "../conflicts/ledger.js";
import type { Analysers } from "../judge/names/analysers.js";
import { Policy } from "../judge/policy.js";
import type { Clock, Log, ScanSettings } from "../model/settings.js";
import type { Store } from "../store/store.js";
import type { Directories } from "../tasks/task-set.js";
import type { Runs } from "../verify/runs.js";
import type { ServedRepo } from "../work/served-repo.js";
import type { CheckContext } from "./checks/context.js";
import { Turns } from "./checks/turns.js";
import { Follower } from "./follower.js";
import { ForgeLink } from "./forge/link.js";
import { ScanQueue } from "./scans/queue.js";
import { Scanner } from "./scans/scanner.js";
import { TaskBoard } from "./tasks/board.js";
import { BackgroundVerifier } from "./verifications/background.js";
import { VerificationDesk } from "./verifications/desk.js";
import { StoredWork } from "./work/memory.js";

export interface RuntimeDeps {
  store: Store;
  ledger: ConflictLedger;
  analysers: Analysers;
  runs: Runs;
  settings: ScanSettings;
  clock: Clock;
  log: Log;
}

/** All that one repository has while the service runs. */
export class RepoRuntime {
  readonly name: string;
  readonly turns = new Turns();
  readonly policy: Policy;
  readonly work: StoredWork;
  readonly board: TaskBoard;
  readonly queue: ScanQueue;
  readonly follower: Follower;
  readonly desk: VerificationDesk;
  readonly background: BackgroundVerifier;
  readonly forge: ForgeLink | undefined;

  constructor(
    readonly repo: ServedRepo,
    directories: Directories,
    private readonly deps: RuntimeDeps,
  ) {
    const { store, ledger, log } = deps;
    this.name = repo.name;
    this.policy = new Policy(repo.settings.rules, decisionsIn(repo.name, store, ledger.ids));
    this.work = new StoredWork(repo.name, deps);
    this.board = new TaskBoard(this, directories, deps);
    this.follower = new Follower(this, deps);
    const problems = new ProblemLog(log, { repo: repo.name }, { failing: "cannot scan" });
    this.queue = new ScanQueue(repo.name, new Scanner(this.follower, () => this.context(), deps), deps, problems);
    this.desk = new VerificationDesk(this, deps);
    this.background = new BackgroundVerifier(this, deps);
    this.forge = repo.pulls && repo.settings.forge && new ForgeLink(this, repo.pulls, repo.settings.forge, deps);
    repo.remote?.start(log);
    this.desk.resume();
  }

  /** What a check knows besides its request, as of now. */
  context(worktree?: string): CheckContext {
    const { repo, policy, board, deps } = this;
    return {
      repo,
      worktree,
      policy,
      analysers: deps.analysers,
      runs: deps.runs,
      wishRetrial: (conflictId, retrial) => this.background.wish(conflictId, retrial),
      completions: deps.store.scans,
      tasks: board.tasks,
      memory: this.work.memory,
      taskWarnings: board.warnings,
      obstaclesOf: (taskId) => board.obstaclesOf(taskId),
      afterCompare: (...compared) => this.follower.catchUp(...compared),
    };
  }

  async stop(): Promise<void> {
    await Promise.all([
      this.follower.stop(),
      this.queue.stop(),
      this.desk.stop(),
      this.background.stop(),
      this.forge?.stop(),
      this.repo.remote?.stop(),
    ]);
    this.board.stop();
  }
}
