import pLimit, { type LimitFunction } from "p-limit";
import type { Piscina } from "piscina";
import { messageOf } from "../model/errors.js";
import { unpackFacts } from "./packed-facts.js";
import type { Parse } from "./parse.js";
import type { ParseTask } from "./worker.js";

export interface PoolOptions {
  /** The module that each thread runs. */
  worker: URL;
  /** How long one file may hold a thread. A parse gives up by itself well before. */
  hangMs: number;
  heapMb: number;
  /** How many threads stay once they have started, and how long the others may idle. */
  staying: number;
  idleMs: number;
}

const DEFAULTS: PoolOptions = {
  // Threads run compiled code, even when this module is loaded from its source.
  worker: new URL("../../dist/code/worker.js", import.meta.url),
  hangMs: 30_000,
  heapMb: 512,
  staying: 1,
  idleMs: 20_000,
};
/** A further thread takes some 70 MB and a while to start, so one serves until this many files wait, or one waits this long. */
const ONE_THREAD = { files: 30, waitMs: 1000 };
/** By default each thread would come to hold 48 MB for new objects. */
const YOUNG_MB = 12;

type Threads = Piscina<object, string | undefined>;

/** Parses in worker threads. They start with the first file, and an idle one does not keep the process alive. */
export class ParserPool {
  readonly #options: PoolOptions;
  /** Files wait here, so that the time limit counts only a file's own turn. */
  readonly #turn: LimitFunction;
  readonly #underWay = new Set<AbortController>();
  #started: Promise<Threads> | undefined;
  #closed = false;

  constructor(
    private readonly threads: number,
    options: Partial<PoolOptions> = {},
  ) {
    this.#options = { ...DEFAULTS, ...options };
    this.#turn = pLimit(1);
  }

  /** A thread that crashes or hangs is replaced. The file gets one more try, and then this rejects. */
  readonly parse: Parse = async (text, extension, keep) => {
    const packed = await this.run({ text, extension } satisfies ParseTask);
    if (packed !== undefined) keep?.(packed);
    return packed === undefined ? undefined : unpackFacts(packed);
  };

  /** The same for a `worker` that takes other tasks. */
  run(task: object): Promise<string | undefined> {
    const widen = () => {
      this.#turn.concurrency = this.threads;
    };
    const queued = this.#turn.activeCount + this.#turn.pendingCount;
    if (queued === 0) this.#turn.concurrency = 1;
    if (queued >= ONE_THREAD.files) widen();
    const waiting = setTimeout(widen, ONE_THREAD.waitMs).unref();
    return this.#turn(() => {
      clearTimeout(waiting);
      return this.#attempt(task).catch(() => this.#attempt(task));
    });
  }

  /** Ends the threads. Files that are under way or waiting reject. */
  async close(): Promise<void> {
    this.#closed = true;
    await (await this.#started)?.destroy();
  }

  async #attempt(task: object): Promise<string | undefined> {
    if (!this.#closed) this.#started ??= this.#start();
    const pool = await this.#started;
    if (!pool || this.#closed) throw new Error("the parser threads are closed");
    const { hangMs } = this.#options;
    const stop = new AbortController();
    // The timer also keeps the process alive while a thread starts.
    const timer = setTimeout(() => stop.abort(new Error(`no answer in ${hangMs} ms`)), hangMs);
    this.#underWay.add(stop);
    try {
      return await pool.run(task, { signal: stop.signal });
    } catch (error) {
      const cause = stop.signal.reason ?? error;
      throw new Error(`a parser thread failed: ${messageOf(cause)}`, { cause });
    } finally {
      clearTimeout(timer);
      this.#underWay.delete(stop);
    }
  }

  async #start(): Promise<Threads> {
    const { Piscina } = await import("piscina");
    const pool: Threads = new Piscina({
      filename: this.#options.worker.href,
      minThreads: this.#options.staying,
      maxThreads: this.threads,
      idleTimeout: this.#options.idleMs,
      recordTiming: false,
      resourceLimits: { maxOldGenerationSizeMb: this.#options.heapMb, maxYoungGenerationSizeMb: YOUNG_MB },
    });
    // A thread died while it held no file, as when it cannot start. Files would wait for it in vain.
    return pool.on("error", (error) => {
      for (const stop of [...this.#underWay]) stop.abort(error);
    });
  }
}
