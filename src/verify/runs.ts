import { digestOf } from "../base/canonical.js";
import { DeconflictError } from "../model/errors.js";
import type { ServiceSettings, VerifySettings } from "../model/settings.js";
import type { CommandVerifier, RunResult, TYPESCRIPT, Verifier } from "../model/verifier.js";
import { isCommand } from "../model/verifier.js";
import type { RunJob, Runner } from "./job.js";
import type { Priority } from "./queue.js";
import { RunQueue } from "./queue.js";

/** Raise it when the same run would give another result, as with a new compiler or report reader. */
export const RESULTS_VERSION = 1;

/** Texts by key. It may forget any of them. */
export interface ResultCache {
  get(key: string): string | undefined;
  set(key: string, text: string): unknown;
  flush?(): void;
}

export interface RunsOptions extends VerifySettings {
  /** Where the workspaces go. It is asked for when the first command runs. */
  dir(): string;
  env: Record<string, string | undefined>;
  /** How long a gate that did not ask for verifiers waits for the built-in one. */
  unaskedWaitMs: number;
}

/** `hidden` are the folders of this process that no command may read, besides those that the settings name. */
export function runsOptionsOf(settings: ServiceSettings, dir: () => string, hidden: string[]): RunsOptions {
  const { verify, env, logicalTimeoutMs: unaskedWaitMs } = settings;
  return { ...verify, hidden: [...verify.hidden, ...hidden], dir, env, unaskedWaitMs };
}

/** One run of a tree. A failure is run again under the next `attempt`, which has its own result. */
export type Attempted = RunJob & { attempt: number };

/** Loads a runner when it is first needed. */
class Lazy<Some extends Verifier, Loaded extends Runner<Some>> implements Runner<Some> {
  #loaded: Promise<Loaded> | undefined;

  constructor(private readonly load: () => Promise<Loaded>) {}

  get(): Promise<Loaded> {
    this.#loaded ??= this.load();
    return this.#loaded;
  }

  async run(job: RunJob<Some>, signal: AbortSignal): Promise<RunResult> {
    return (await this.get()).run(job, signal);
  }

  async close(): Promise<void> {
    await (await this.#loaded?.catch(() => undefined))?.close();
  }
}

/** Every verifier's runs, and what is known from earlier ones. */
export class Runs {
  /** Workers take from this queue too. The built-in verifier has its own, so that no gate's type check waits for a test suite. */
  readonly commands: RunQueue<CommandVerifier>;
  readonly #types: RunQueue<typeof TYPESCRIPT>;
  readonly #commandRunner;

  constructor(
    readonly options: RunsOptions,
    private readonly cache: ResultCache,
  ) {
    const { sandbox, hidden, setupHasNetwork, env } = options;
    this.#commandRunner = new Lazy<CommandVerifier, Runner<CommandVerifier> & { check(): Promise<string | undefined> }>(
      async () => {
        const { CommandRunner } = await import("./commands/runner.js");
        return new CommandRunner({ dir: options.dir(), sandbox, hidden, setupHasNetwork, env });
      },
    );
    this.commands = new RunQueue(this.#commandRunner, options.concurrency);
    this.#types = new RunQueue(new Lazy(async () => new (await import("./typescript/checker.js")).TypeChecker()), 1);
  }

  /** Refuses to go on where commands would run here and the sandbox does not work. */
  async requireSandbox(): Promise<void> {
    const fault = this.options.concurrency > 0 && (await (await this.#commandRunner.get()).check());
    if (!fault) return;
    throw new DeconflictError("startup", `a verifier runs agents' code, and the sandbox does not work: ${fault}`, {
      hint: "install bubblewrap, or accept the risk with `sandbox: none` (--sandbox none)",
    });
  }

  known(job: Attempted): RunResult | undefined {
    const text = this.cache.get(this.#keyOf(job));
    return text ? JSON.parse(text) : undefined;
  }

  async run(job: Attempted, priority: Priority, signal: AbortSignal): Promise<RunResult> {
    const { verifier } = job;
    const result = isCommand(verifier)
      ? await this.commands.run(this.#keyOf(job), { ...job, verifier }, priority, signal)
      : excusingUnsure(await this.#types.run(this.#keyOf(job), { ...job, verifier }, priority, signal));
    // A verifier that could not work may work the next time.
    if (!result.problem) this.#keep(this.#keyOf(job), result);
    return result;
  }

  forget(job: Attempted): void {
    this.cache.set(this.#keyOf(job), "");
  }

  /** The sets of refs that failed in earlier searches, which the next one tries first. */
  suspects(repo: string, verifier: Verifier): string[][] {
    return JSON.parse(this.cache.get(digestOf(["suspects", repo, verifier.name])) ?? "[]");
  }

  noteSuspects(repo: string, verifier: Verifier, sets: string[][]): void {
    this.#keep(digestOf(["suspects", repo, verifier.name]), sets);
  }

  async close(): Promise<void> {
    await Promise.all([this.commands.close(), this.#types.close()]);
  }

  /** What a command can reach, and so whether it passes, depends on the sandbox. */
  #keyOf({ repo, verifier, tree, attempt }: Attempted): string {
    return digestOf([repo, verifier, tree.id, attempt, isCommand(verifier) && this.options.sandbox]);
  }

  #keep(key: string, value: unknown): void {
    this.cache.set(key, JSON.stringify(value));
    this.cache.flush?.();
  }
}

/** What may only come from a dependency that is not installed fails no tree. */
function excusingUnsure(result: RunResult): RunResult {
  return result.problem ? result : { ...result, exit_code: Number(result.failures.some(({ unsure }) => !unsure)) };
}
