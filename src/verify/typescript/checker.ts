import pLimit from "p-limit";
import { unlessAborted } from "../../base/abort.js";
import { messageOf } from "../../model/errors.js";
import { type RunResult, type TYPESCRIPT, unworkable } from "../../model/verifier.js";
import type { RunJob, Runner, TreeFiles } from "../job.js";
import { Host } from "./host.js";
import { TYPE_LIMITS } from "./limits.js";
import { concernsTypes } from "./paths.js";

/** The built-in verifier. It checks one tree at a time, in processes that start with the first. */
export class TypeChecker implements Runner<typeof TYPESCRIPT> {
  readonly #turn = pLimit(1);
  readonly #closing = new AbortController();
  #host: Host | undefined;
  #idle: NodeJS.Timeout | undefined;

  /** The processes that it has running. */
  get pids(): number[] {
    return this.#host?.pids ?? [];
  }

  run({ tree }: Pick<RunJob, "repo" | "tree">, signal: AbortSignal): Promise<RunResult> {
    return unlessAborted(
      this.#turn(() => this.#check(tree, signal)),
      signal,
    );
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await this.#turn(() => this.#release());
  }

  async #check(tree: TreeFiles, signal: AbortSignal): Promise<RunResult> {
    signal.throwIfAborted();
    if (this.#closing.signal.aborted) return stopping();
    clearTimeout(this.#idle);
    const { timeoutMs, idleMs } = TYPE_LIMITS;
    const late = new AbortController();
    // Only this timer keeps the process alive, and only during a run.
    const timer = setTimeout(() => late.abort(), timeoutMs);
    try {
      const entries = await unlessAborted(tree.list(), signal, late.signal, this.#closing.signal);
      // Symbolic links and submodules lead nowhere.
      const files = entries.filter(({ mode, path }) => mode.startsWith("100") && concernsTypes(path));
      if (!this.#host?.isAlive) this.#host = new Host();
      return await unlessAborted(this.#host.check(files, tree), signal, late.signal, this.#closing.signal);
    } catch (error) {
      await this.#release();
      signal.throwIfAborted();
      if (this.#closing.signal.aborted) return stopping();
      return late.signal.aborted
        ? unworkable("verifier_timeout", `the TypeScript compiler did not finish in ${timeoutMs / 1000} s`)
        : unworkable("verifier_crashed", `the type check failed: ${messageOf(error)}`);
    } finally {
      clearTimeout(timer);
      this.#idle = setTimeout(() => this.#release(), idleMs).unref();
    }
  }

  async #release(): Promise<void> {
    clearTimeout(this.#idle);
    const host = this.#host;
    this.#host = undefined;
    await host?.stop();
  }
}

const stopping = () => unworkable("unavailable", "the service is stopping");
