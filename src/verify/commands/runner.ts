import { mkdir, realpath } from "node:fs/promises";
import { join } from "node:path";
import { digestOf } from "../../base/canonical.js";
import { messageOf } from "../../model/errors.js";
import { type CommandVerifier, type RunResult, unworkable } from "../../model/verifier.js";
import type { RunJob, Runner } from "../job.js";
import { CommandAttempt, type CommandRunnerOptions } from "./attempt.js";
import { Workspace } from "./workspace.js";

export type { CommandRunnerOptions };

const PROBE: RunJob<CommandVerifier> = {
  repo: "",
  tree: { id: "", list: async () => [], read: async () => [] },
  verifier: {
    name: "",
    run: "true",
    report: { format: "lines" },
    setup_files: [],
    keep: [],
    timeout_ms: 30_000,
    max_disk_bytes: 1024 * 1024,
    env: {},
    network: false,
    mounts: [],
  },
};

/** Runs the operator's commands on trees. */
export class CommandRunner implements Runner<CommandVerifier> {
  /** For each repository and verifier, as many workspaces as it has had runs at once. */
  readonly #pools = new Map<string, Workspace[]>();
  readonly #busy = new Set<Workspace>();
  readonly #running = new Map<AbortController, Promise<RunResult>>();
  #isClosed = false;

  constructor(private readonly options: CommandRunnerOptions) {}

  /** Why the sandbox does not work here, or undefined. */
  async check(): Promise<string | undefined> {
    if (this.options.sandbox === "none") return undefined;
    const { exit_code, problem, output } = await this.run(PROBE, new AbortController().signal);
    // A full disk is no fault of the sandbox, and each run reports it.
    if (exit_code === 0 || problem?.code === "disk_limit") return undefined;
    if (/\bbwrap: (?:command )?not found/.test(output)) return "bubblewrap is not installed: bwrap is not on PATH";
    return output.trim() || (problem?.message ?? `the sandbox exited with ${exit_code}`);
  }

  async run(job: RunJob<CommandVerifier>, signal: AbortSignal): Promise<RunResult> {
    signal.throwIfAborted();
    const stop = new AbortController();
    const abort = () => stop.abort(signal.reason);
    signal.addEventListener("abort", abort);
    if (this.#isClosed) stop.abort(stopping());
    const running = this.#attempt(job, stop.signal);
    this.#running.set(stop, running);
    try {
      return await running;
    } catch (error) {
      signal.throwIfAborted();
      const isFull = /ENOSPC|EDQUOT/.test(messageOf(error));
      return unworkable(isFull ? "disk_limit" : "verifier_crashed", messageOf(error));
    } finally {
      signal.removeEventListener("abort", abort);
      this.#running.delete(stop);
    }
  }

  /** Stops the runs in progress. The workspaces stay, for the next start. */
  async close(): Promise<void> {
    this.#isClosed = true;
    for (const stop of this.#running.keys()) stop.abort(stopping());
    await Promise.allSettled(this.#running.values());
    await Promise.allSettled([...this.#pools.values()].flat().map((workspace) => workspace.save()));
    this.#pools.clear();
  }

  async #attempt(job: RunJob<CommandVerifier>, signal: AbortSignal): Promise<RunResult> {
    signal.throwIfAborted();
    await mkdir(this.options.dir, { recursive: true, mode: 0o700 });
    // Tools print real paths.
    const folder = join(await realpath(this.options.dir), digestOf([job.repo, job.verifier.name]).slice(0, 16));
    const pool = this.#pools.get(folder) ?? [];
    const workspace = pool.find((each) => !this.#busy.has(each)) ?? new Workspace(`${folder}-${pool.length}`);
    if (!pool.includes(workspace)) this.#pools.set(folder, [...pool, workspace]);
    this.#busy.add(workspace);
    try {
      return await new CommandAttempt(this.options, job, workspace, signal).result();
    } finally {
      this.#busy.delete(workspace);
    }
  }
}

function stopping(): Error {
  return new Error("the service is stopping");
}
