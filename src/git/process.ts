import { type ChildProcess, spawn } from "node:child_process";
import type { Socket } from "node:net";

export interface GitResult {
  stdout: Buffer;
  stderr: string;
  /** Null when git did not exit by itself: it could not start, crashed, or was stopped. */
  exitCode: number | null;
  timedOut: boolean;
}

export interface ProcessCommand {
  program: string;
  args: string[];
  cwd: string;
  env: NodeJS.ProcessEnv;
}

/** The text that ends an answer on each stream, for a process that goes on running. */
export interface AnswerEnd {
  /** A few more bytes may follow it, in this answer or ahead of the next. */
  stdout: string;
  stderr?: string;
  /** The answer comes with all that git complained of before it ended. */
  withComplaints?: boolean;
}

const MAX_OUTPUT_BYTES = 256 * 1024 * 1024;
const STDERR_KEPT_CHARS = 32 * 1024;

interface Exchange {
  end: AnswerEnd | undefined;
  finish(exitCode: number | null, timedOut?: boolean): void;
}

/** One child process, which is asked one thing at a time. */
export class GitProcess {
  alive = true;
  readonly startedAt = performance.now();
  readonly #child: ChildProcess;
  #exchange: Exchange | undefined;
  #chunks: Buffer[] = [];
  #tail = "";
  #bytes = 0;
  #stderr = "";

  constructor({ program, args, cwd, env }: ProcessCommand) {
    // In a process group of its own, so that stopping it stops whatever it started.
    const child = spawn(program, args, { cwd, env, detached: true });
    this.#child = child;
    child.on("error", (error) => this.stop(`cannot run ${program} in ${cwd}: ${error.message}`));
    child.on("exit", () => {
      this.alive = false;
    });
    child.on("close", (exitCode) => this.#exchange?.finish(exitCode));
    child.stdout?.on("data", (chunk: Buffer) => {
      this.#chunks.push(chunk);
      this.#bytes += chunk.length;
      this.#tail = (this.#tail + chunk.subarray(-100).toString("latin1")).slice(-100);
      this.#finishIfAnswered();
    });
    child.stderr?.on("data", (chunk: Buffer) => {
      const text = this.#stderr + chunk.toString();
      const tooLong = text.length > 2 * STDERR_KEPT_CHARS;
      this.#stderr = tooLong ? text.slice(0, STDERR_KEPT_CHARS) + text.slice(-STDERR_KEPT_CHARS) : text;
      this.#finishIfAnswered();
    });
    // git may exit before reading its input; the exit code then tells the story.
    child.stdin?.on("error", () => {});
    // An idle process must not keep Node running. While it is asked something, the time limit's timer does.
    child.unref();
    for (const stream of child.stdio ?? []) (stream as Socket | null)?.unref();
  }

  /** The two streams arrive in no fixed order, so a complaint can come after the answer that it belongs to. */
  get hasComplainedSince(): boolean {
    return this.#stderr !== "";
  }

  /** Without `end`, the answer is everything that it prints until it exits. */
  ask(input: string | Buffer, timeoutMs: number, end?: AnswerEnd): Promise<GitResult> {
    return new Promise((resolve) => {
      const timer = setTimeout(() => this.stop(`git did not finish within ${timeoutMs / 1000} s`, true), timeoutMs);
      this.#exchange = {
        end,
        finish: (exitCode, timedOut = false) => {
          clearTimeout(timer);
          resolve({ stdout: Buffer.concat(this.#chunks), stderr: this.#stderr, exitCode, timedOut });
          [this.#exchange, this.#chunks, this.#tail, this.#bytes, this.#stderr] = [undefined, [], "", 0, ""];
        },
      };
      if (end) this.#child.stdin?.write(input);
      else this.#child.stdin?.end(input);
    });
  }

  stop(reason = "", timedOut = false): void {
    try {
      if (this.alive && this.#child.pid) process.kill(-this.#child.pid, "SIGKILL");
    } catch {
      // It has just exited by itself.
    }
    this.alive = false;
    this.#stderr = reason;
    for (const stream of this.#child.stdio ?? []) stream?.destroy();
    this.#exchange?.finish(null, timedOut);
  }

  #finishIfAnswered(): void {
    const exchange = this.#exchange;
    const end = exchange?.end;
    const isAnswered = end && this.#tail.includes(end.stdout) && this.#stderr.endsWith(end.stderr ?? "");
    const finish = () => this.#exchange === exchange && exchange?.finish(0);
    if (this.#bytes > MAX_OUTPUT_BYTES) this.stop(`git printed more than ${MAX_OUTPUT_BYTES} bytes`);
    // The complaints are in their pipe by now, and the event loop reads every pipe between two immediates.
    else if (isAnswered && end.withComplaints) setImmediate(() => setImmediate(finish));
    else if (isAnswered) finish();
  }
}
