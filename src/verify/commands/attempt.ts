import { constants } from "node:os";
import { join } from "node:path";
import { unlessAborted } from "../../base/abort.js";
import { digestOf } from "../../base/canonical.js";
import { decodeBlob } from "../../base/text.js";
import type { TreeEntry } from "../../git/index.js";
import { messageOf } from "../../model/errors.js";
import { type CommandVerifier, type RunResult, type Sandbox, unworkable } from "../../model/verifier.js";
import { claimMatcher } from "../../tasks/claims/matcher.js";
import type { RunJob } from "../job.js";
import { freeBytesAt, roomIn, watchDisk } from "./disk.js";
import { execute } from "./execute.js";
import { AREAS, keptKeys, layoutOf, reportKey } from "./layout.js";
import { RUN_LIMITS } from "./limits.js";
import { maskerOf } from "./masking.js";
import { quote } from "./output.js";
import { type Pace, paceOf } from "./pace.js";
import { Unworkable } from "./problem.js";
import { type ReportReading, readReport } from "./reports/registry.js";
import { TreePaths } from "./reports/tree-paths.js";
import { launchOf, liveAsSeen, type ServiceEnv } from "./sandbox.js";
import type { Workspace, WorkspaceTarget } from "./workspace.js";

export interface CommandRunnerOptions {
  /** Holds the workspaces. No other runner may use it at the same time. */
  dir: string;
  sandbox: Sandbox;
  /** What a command must not read, even under a system folder or a mount. */
  hidden: string[];
  setupHasNetwork: boolean;
  /** The service's. Only PATH and the locale reach a command, and its secrets are masked in what comes back. */
  env: ServiceEnv;
}

const DISK_FULL = /no space left on device|disk quota exceeded/i;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** One verifier on one tree, in a workspace that it has to itself. */
export class CommandAttempt {
  readonly #verifier: CommandVerifier;
  readonly #pace: Pace;
  readonly #mask: (text: string) => string;
  readonly #seen: string;
  /** Of the last command. */
  #output = "";
  #exitCode = -1;

  constructor(
    private readonly options: CommandRunnerOptions,
    private readonly job: RunJob<CommandVerifier>,
    private readonly workspace: Workspace,
    private readonly signal: AbortSignal,
  ) {
    this.#verifier = job.verifier;
    this.#pace = paceOf(signal);
    this.#mask = maskerOf(options.env, job.verifier.env);
    this.#seen = liveAsSeen(options.sandbox, workspace.live.path);
  }

  /** Rejects only on an abort. */
  async result(): Promise<RunResult> {
    try {
      return await this.#verify();
    } catch (error) {
      this.signal.throwIfAborted();
      const message = this.#clean(messageOf(error)).slice(0, RUN_LIMITS.messageChars);
      const code =
        error instanceof Unworkable ? error.code : DISK_FULL.test(message) ? "disk_limit" : "verifier_crashed";
      // A kept path or a damaged copy would fail the next tree as well.
      const isDamaged = !(error instanceof Unworkable) && error instanceof Error && "path" in error;
      if (code === "disk_limit" || isDamaged) await this.workspace.discard().catch(() => {});
      const result = unworkable(code, message, await this.#quote());
      return code === "command_not_found" ? { ...result, exit_code: this.#exitCode } : result;
    }
  }

  async #verify(): Promise<RunResult> {
    const { workspace, signal } = this;
    const verifier = this.#verifier;
    const entries = await unlessAborted(this.job.tree.list(), signal);
    const target: WorkspaceTarget = {
      files: this.job.tree,
      layout: await layoutOf(entries, this.#pace),
      kept: keptKeys(verifier),
      absent: reportKey(verifier),
      maxBytes: verifier.max_disk_bytes,
    };
    await workspace.open();
    await freeBytesAt(workspace.live.path);
    await this.#setUp(entries, target);
    await workspace.moveTo(target, signal);

    const exitCode = await this.#execute("run", verifier.run, verifier.network);
    if (exitCode === 126 || exitCode === 127) {
      const hint = this.options.sandbox === "bubblewrap" ? "; a program outside the system folders needs mounts" : "";
      throw new Unworkable(
        "command_not_found",
        `a command was not found or could not be run (exit ${exitCode})${hint}`,
      );
    }
    // A shell reports a signal as 128 and its number.
    const [killer] = Object.entries(constants.signals).find(([, number]) => number === exitCode - 128) ?? [];
    if (killer) throw new Unworkable("verifier_crashed", `the command was killed by ${killer}`);

    const { failures, cue } = await this.#readReport(entries, target).catch((error) => {
      this.#blameFullDisk(this.#output);
      throw error;
    });
    if (exitCode === 0) return { exit_code: 0, failures: [], output: await this.#quote() };
    this.#blameFullDisk(failures.map(({ message }) => message).join("\n") || this.#output);
    return { exit_code: exitCode, failures, output: await this.#quote(cue) };
  }

  async #setUp(entries: TreeEntry[], target: WorkspaceTarget): Promise<void> {
    const { workspace, signal } = this;
    const { setup, setup_files, env, keep } = this.#verifier;
    const isInput = claimMatcher(setup_files);
    const inputs: TreeEntry[] = [];
    for (const entry of setup ? entries : []) {
      await this.#pace();
      if (isInput(entry.path)) inputs.push(entry);
    }
    // What it installs may hold the workspace's path, as a venv does.
    const key = setup ? digestOf({ setup, inputs, env, keep, seen: this.#seen }) : undefined;
    if (workspace.setupKey === key) return;
    await workspace.forgetSetup();
    if (!setup || !key) return;
    await workspace.moveTo(target, signal);
    const exitCode = await this.#execute("setup", setup, this.options.setupHasNetwork);
    if (exitCode !== 0) {
      this.#blameFullDisk(this.#output);
      throw new Unworkable("setup_failed", `setup exited with ${exitCode}`);
    }
    this.#output = "";
    await workspace.recordSetup(key, target, signal);
  }

  async #execute(step: "setup" | "run", command: string, network: boolean): Promise<number> {
    const { sandbox, dir, hidden, env: serviceEnv } = this.options;
    const { mounts, env, timeout_ms, max_disk_bytes } = this.#verifier;
    const { live } = this.workspace;
    const launch = await launchOf({
      sandbox,
      live: live.path,
      hidden: [...hidden, dir],
      mounts,
      network,
      serviceEnv,
      env,
    });
    this.signal.throwIfAborted();
    const stop = new AbortController();
    const abort = () => stop.abort(this.signal.reason);
    this.signal.addEventListener("abort", abort);
    const late = new Unworkable("verifier_timeout", `${step} did not finish within ${timeout_ms / 1000} s`);
    const timer = setTimeout(() => stop.abort(late), Math.min(timeout_ms, LONGEST_TIMER_MS));
    const watching = watchDisk(live, max_disk_bytes, stop.signal).catch((error) => stop.abort(error));
    const { output, end } = await execute(command, launch, stop.signal).finally(() => {
      clearTimeout(timer);
      this.signal.removeEventListener("abort", abort);
      stop.abort();
      return watching;
    });
    this.#output = output.toString();
    if (typeof end !== "number") throw end;
    this.#exitCode = end;
    await freeBytesAt(live.path);
    await roomIn(live, max_disk_bytes, this.signal);
    return end;
  }

  async #readReport(entries: TreeEntry[], { absent: file }: WorkspaceTarget): Promise<ReportReading> {
    const { format, file: name } = this.#verifier.report;
    try {
      const text = file === undefined ? this.#output : await this.#readFile(file);
      // Lines have nothing to add to a pass, whereas a report of tests shows that some ran.
      if (format === "lines" && this.#exitCode === 0) return { failures: [] };
      const paths = new TreePaths(
        entries.map(({ path }) => path),
        join(this.#seen, AREAS.tree),
      );
      return await readReport(format, text, { paths, clean: (each) => this.#clean(each), pace: this.#pace });
    } catch (error) {
      const subject = name === undefined ? "the output" : `the report ${name}`;
      throw new Unworkable(
        "report_missing",
        `${subject} ${messageOf(error)}; the command exited with ${this.#exitCode}`,
      );
    }
  }

  async #readFile(key: string): Promise<string> {
    const content = await this.workspace.live.read(key, RUN_LIMITS.reportBytes).catch(() => {
      throw new Error("cannot be read");
    });
    if (content === undefined) throw new Error("was not written, or is not a plain file");
    if (typeof content === "number") throw new Error(`is over the limit of ${RUN_LIMITS.reportBytes} bytes`);
    // A test's output in the report may hold a NUL.
    return decodeBlob(content) ?? content.toString();
  }

  /** A tool may have freed the space again by the time that it exits. */
  #blameFullDisk(text: string): void {
    if (this.#exitCode !== 0 && DISK_FULL.test(text)) throw new Unworkable("disk_limit", "the command met a full disk");
  }

  #quote(cue?: string): Promise<string> {
    return quote(this.#output, cue, (text) => this.#clean(text), this.#pace);
  }

  /** Without secrets, and the same in every workspace. */
  #clean(text: string): string {
    const [tree, home, tmp] = [AREAS.tree, AREAS.home, AREAS.tmp].map((area) => join(this.#seen, area));
    const placeless = text
      .replaceAll(`file://${tree}/`, "")
      .replaceAll(`${tree}/`, "")
      .replaceAll(`${tree}`, ".")
      .replaceAll(`${home}`, "~")
      .replaceAll(`${tmp}`, "/tmp");
    return this.#mask(placeless);
  }
}
