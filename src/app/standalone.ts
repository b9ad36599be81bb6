import { mkdtempSync, rmSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { LRUCache } from "lru-cache";
import { MEGABYTE } from "../base/batch.js";
import type { GitRunner } from "../git/index.js";
import { createGitRunner, discover, gitVersion, Repository } from "../git/index.js";
import type { RepoContext } from "../judge/inquiry.js";
import { Analysers } from "../judge/names/analysers.js";
import { Policy } from "../judge/policy.js";
import { newAccount, type RunAccount } from "../judge/verification/trials.js";
import type { GateRequest, GateVerdict, PredispatchRequest, PredispatchVerdict } from "../model/check.js";
import { asDeconflictError, DeconflictError, messageOf } from "../model/errors.js";
import type { Matrix, MatrixRequest } from "../model/fleet.js";
import type { RepoSettings, ServiceSettings } from "../model/settings.js";
import type { RunProgress, SearchAnswer, SearchRequest } from "../model/verification.js";
import { TYPESCRIPT } from "../model/verifier.js";
import { TaskSet } from "../tasks/task-set.js";
import { PRIORITY } from "../verify/queue.js";
import { type ResultCache, Runs, runsOptionsOf } from "../verify/runs.js";
import { ServedRepo } from "../work/served-repo.js";
import { NO_COMPLETIONS, noMemory } from "../work/survey.js";
import type { CheckContext } from "./checks/context.js";

const REMOVAL = { recursive: true, force: true, maxRetries: 3 };
const scratchDirs = new Set<string>();

function removeScratchDirs(): void {
  for (const dir of scratchDirs) rmSync(dir, REMOVAL);
}

/** The folder also goes when the process exits in the middle of the work. */
async function withScratch<T>(use: (dir: string) => Promise<T>): Promise<T> {
  const dir = mkdtempSync(join(tmpdir(), "deconflict-"));
  if (scratchDirs.size === 0) process.on("exit", removeScratchDirs);
  scratchDirs.add(dir);
  try {
    return await use(dir);
  } finally {
    // A folder that resists removal must not cost the answer.
    await rm(dir, REMOVAL).catch(() => {});
    scratchDirs.delete(dir);
    if (scratchDirs.size === 0) process.off("exit", removeScratchDirs);
  }
}

function resultsInMemory(): ResultCache {
  return new LRUCache<string, string>({ maxSize: 32 * MEGABYTE, sizeCalculation: (text) => text.length + 100 });
}

/** The engine counts on every failure being a result, which a caller's runner may not honour. */
function neverThrowing(run: GitRunner): GitRunner {
  return async (call) => {
    try {
      return await run(call);
    } catch (error) {
      return { stdout: Buffer.alloc(0), stderr: messageOf(error), exitCode: null, timedOut: false };
    }
  };
}

/** Stands for a repository that could not be opened, so that each check words its own `unknown` verdict. */
class Unopened extends ServedRepo {
  constructor(
    settings: RepoSettings,
    private readonly error: DeconflictError,
  ) {
    super(settings, undefined);
  }

  override view<T>(): Promise<T> {
    const { code, message, hint } = this.error;
    return Promise.reject(code === "startup" ? new DeconflictError("git_failed", message, { hint }) : this.error);
  }
}

/** Checks with no store and no tasks. Each has its own scratch folder; the parsers and their cache are shared. */
export class Standalone {
  readonly run: GitRunner;
  readonly #analysers: Analysers;

  /** Only for the built-in verifier, which needs no folder. */
  readonly #runs: Runs;

  constructor(private readonly settings: ServiceSettings) {
    this.run = createGitRunner(settings);
    this.#runs = new Runs(runsOptionsOf(settings, tmpdir, []), resultsInMemory());
    this.#analysers = new Analysers(settings);
  }

  async gate(repo: RepoSettings, request: GateRequest, run?: GitRunner): Promise<GateVerdict> {
    const { inspectGate } = await import("./checks/gate.js");
    const { verdict } = await this.#inspect(repo, (context) => inspectGate(context, request), run);
    return { ...verdict, check_id: "" };
  }

  async predispatch(repo: RepoSettings, request: PredispatchRequest, run?: GitRunner): Promise<PredispatchVerdict> {
    const { inspectPredispatch } = await import("./checks/predispatch.js");
    const { verdict } = await this.#inspect(repo, (context) => inspectPredispatch(context, request), run);
    return { ...verdict, check_id: "" };
  }

  async matrix(repo: RepoSettings, request: MatrixRequest): Promise<Matrix> {
    const { inspectMatrix } = await import("./fleet/matrix.js");
    const { signal } = new AbortController();
    return this.#inspect(repo, (context) => inspectMatrix({ ...context, signal }, request));
  }

  /** `onRun` is told of each run as it begins. */
  async verify(
    repo: RepoSettings,
    request: SearchRequest,
    onRun: RunAccount["onRun"],
  ): Promise<SearchAnswer & RunProgress> {
    const { inspectSearch, requireKnown } = await import("./verifications/inspect.js");
    requireKnown(repo, request.verifier);
    const stop = new AbortController();
    const account = { ...newAccount(PRIORITY.request, stop.signal), onRun };
    // A command outside a sandbox would outlive this process.
    const kill = () => stop.abort();
    process.prependListener("exit", kill);
    const { answer } = await this.withRepo(repo, (context) =>
      withScratch(async (dir) => {
        const options = runsOptionsOf(this.settings, () => dir, await context.repo.folders());
        // There is no service here for a set-up to act on, and no worker.
        const runs = new Runs({ ...options, setupHasNetwork: true, concurrency: 1 }, resultsInMemory());
        try {
          if (repo.verifiers && request.verifier !== TYPESCRIPT.name) await runs.requireSandbox();
          return await inspectSearch({ ...context, runs }, request, account);
        } finally {
          await runs.close();
        }
      }),
    ).finally(() => process.off("exit", kill));
    return { ...answer, runs: account.runs, reused: account.reused, doing: "" };
  }

  /** Rejects when the repository cannot be opened. */
  async withRepo<T>(settings: RepoSettings, use: (context: RepoContext) => Promise<T>, runner = this.run): Promise<T> {
    const run = neverThrowing(runner);
    await gitVersion(run);
    const layout = settings.path ? await discover(run, settings.path) : undefined;
    if (!layout) throw new DeconflictError("no_repository", `${settings.path || "''"} is not a git repository`);
    return withScratch(async (scratchDir) => {
      const git = new Repository(run, layout, { scratchDir, mergeLike: settings.mergeLike });
      return use(this.#contextOf(new ServedRepo(settings, git))).finally(() => git.close().catch(() => {}));
    });
  }

  async close(): Promise<void> {
    await Promise.all([this.#analysers.close(), this.#runs.close()]);
  }

  async #inspect<T>(settings: RepoSettings, inspect: (context: CheckContext) => Promise<T>, run?: GitRunner) {
    // Where the failure is a refusal of the request itself, the second attempt rejects with it too.
    const unknown = (error: unknown) => inspect(this.#contextOf(new Unopened(settings, asDeconflictError(error))));
    return this.withRepo(settings, inspect, run).catch(unknown);
  }

  #contextOf(repo: ServedRepo): RepoContext {
    const policy = new Policy(repo.settings.rules);
    return {
      repo,
      policy,
      analysers: this.#analysers,
      runs: this.#runs,
      tasks: TaskSet.EMPTY,
      completions: NO_COMPLETIONS,
      memory: noMemory(),
    };
  }
}
