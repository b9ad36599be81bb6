import { EventEmitter, once } from "node:events";
import { mkdirSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { ProblemLog } from "../../base/problem-log.js";
import { asDeconflictError, DeconflictError, failed, messageOf } from "../../model/errors.js";
import type { TakenRun } from "../../model/run.js";
import type { Log } from "../../model/settings.js";
import type { CommandVerifier, Sandbox } from "../../model/verifier.js";
import { lockDataFolder, verifyDirOf } from "../../store/data-folder.js";
import { CommandRunner } from "../../verify/commands/runner.js";
import type { Runner } from "../../verify/job.js";
import { LeasedRun } from "./leased-run.js";
import { ServiceLink } from "./service-link.js";

export interface HostSettings {
  url: string;
  token: string;
  dataDir: string;
  sandbox: Sandbox;
  concurrency: number;
  /** What a command must not read, besides the data folder. */
  hidden: string[];
  env: Record<string, string | undefined>;
}

const FIRST_RETRY_MS = 250;
const LAST_RETRY_MS = 5000;

function lock(dir: string): () => void {
  try {
    mkdirSync(dir, { recursive: true });
    return lockDataFolder(dir);
  } catch (cause) {
    if (failed(cause)) throw cause;
    throw new DeconflictError("startup", `cannot use the data folder ${dir}: ${messageOf(cause)}`, { cause });
  }
}

/** A worker's slots, and the runs in them. */
export class RunHost {
  readonly #runs = new Map<LeasedRun, Promise<void>>();
  readonly #changes = new EventEmitter();
  readonly #problems: ProblemLog;
  #isClosing = false;

  private constructor(
    private readonly service: ServiceLink,
    /** The name of the service's queue at start-up. */
    readonly firstQueue: string,
    private readonly runner: Runner<CommandVerifier>,
    private readonly slots: number,
    private readonly unlock: () => void,
    private readonly log: Log,
  ) {
    const messages = {
      failing: "cannot use the service; runs wait until it is back",
      recovered: "the service is back",
    };
    this.#problems = new ProblemLog(log, { url: service.url }, messages);
  }

  /** Refuses unless the service takes the token, and the sandbox works. */
  static async open(settings: HostSettings, log: Log): Promise<RunHost> {
    const { dataDir, sandbox, env } = settings;
    const service = new ServiceLink(settings.url, settings.token);
    const queue = await service.queue(new AbortController().signal);
    const unlock = lock(dataDir);
    const hidden = [...settings.hidden, dataDir];
    // A service that has workers has tokens, so a command that reaches it cannot act on it.
    const runner = new CommandRunner({ dir: verifyDirOf(dataDir), sandbox, hidden, setupHasNetwork: true, env });
    const host = new RunHost(service, queue, runner, settings.concurrency, unlock, log);
    const fault = await runner.check();
    if (!fault) return host;
    await host.close();
    throw new DeconflictError("startup", `a worker runs agents' code, and the sandbox does not work: ${fault}`, {
      hint: "install bubblewrap, or accept the risk with --sandbox none",
    });
  }

  /** Waits until a slot is free and the service answers, so that no job is kept from a worker that can run it. */
  async queueWhenReady(signal: AbortSignal): Promise<string> {
    while (this.#runs.size >= this.slots) await once(this.#changes, "freed", { signal });
    for (let delay = FIRST_RETRY_MS; ; delay = Math.min(delay * 2, LAST_RETRY_MS)) {
      try {
        const queue = await this.service.queue(signal);
        this.#problems.recovered();
        return queue;
      } catch (error) {
        signal.throwIfAborted();
        this.#problems.report(error);
      }
      await sleep(delay, undefined, { signal });
    }
  }

  /** Starts the run, if the service still has it to give. */
  async take(runId: string): Promise<void> {
    const taken = await this.service.take(runId).catch((error) => {
      if (asDeconflictError(error).code !== "not_found") this.#problems.report(error);
    });
    if (!taken) return;
    const run = new LeasedRun(runId, taken, this.service);
    const ended = this.#follow(run, runId, taken).finally(() => {
      this.#runs.delete(run);
      this.#changes.emit("freed");
    });
    this.#runs.set(run, ended);
  }

  /** Ends the runs in progress, and gives them back. */
  async close(): Promise<void> {
    this.#isClosing = true;
    for (const run of this.#runs.keys()) run.drop(new Error("the worker is stopping"));
    await Promise.all(this.#runs.values());
    await this.runner.close();
    this.unlock();
  }

  async #follow(run: LeasedRun, run_id: string, { repo, verifier, tree_sha }: TakenRun): Promise<void> {
    const fields = { run_id, repo, verifier: verifier.name, tree_sha };
    const started = performance.now();
    this.log.info(fields, "run taken");
    try {
      const { exit_code, problem } = await run.carryOut(this.runner);
      const ms = Math.round(performance.now() - started);
      this.log.info({ ...fields, exit_code, problem: problem?.code, ms }, "run finished");
    } catch (error) {
      this.log.info({ ...fields, reason: messageOf(error) }, "run dropped");
      // Any other lease is left to lapse, which the service counts, so that a run which no worker can make ends.
      if (this.#isClosing) await this.service.giveBack(run_id).catch(() => undefined);
    }
  }
}
