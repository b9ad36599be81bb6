import { type AnswerEnd, GitProcess, type GitResult, type ProcessCommand } from "./process.js";

/** A kept git process holds on to memory and to packs that a repack has deleted, so it is replaced after this long. */
const LIFETIME_MS = 30_000;

/** Keeps processes that answer many questions, since starting one costs more than most answers. */
export class Pool {
  readonly #idle = new Map<GitProcess, string>();

  constructor(private readonly timeoutMs: number) {}

  async ask(command: ProcessCommand, input: string | Buffer, end: AnswerEnd): Promise<GitResult> {
    const key = JSON.stringify([command.program, command.args, command.cwd]);
    const child = this.#take(key) ?? this.#start(command);
    const result = await child.ask(input, this.timeoutMs, end);
    // git may remember what it complained of, such as an object folder that was away when it started.
    const complained = end.stderr === undefined && result.stderr !== "";
    if (!complained && performance.now() - child.startedAt < LIFETIME_MS) this.#idle.set(child, key);
    else child.stop();
    return result;
  }

  #take(key: string): GitProcess | undefined {
    for (const [child, childKey] of this.#idle) {
      if (childKey !== key) continue;
      this.#idle.delete(child);
      if (child.alive && !child.hasComplainedSince) return child;
      child.stop();
    }
    return undefined;
  }

  #start(command: ProcessCommand): GitProcess {
    const child = new GitProcess(command);
    setTimeout(() => this.#idle.delete(child) && child.stop(), LIFETIME_MS + 100).unref();
    return child;
  }
}
