import { setTimeout as sleep } from "node:timers/promises";
import { Poller } from "../base/poller.js";
import { ProblemLog } from "../base/problem-log.js";
import { DeconflictError, messageOf } from "../model/errors.js";
import type { Warning } from "../model/finding.js";
import type { RepoInfo } from "../model/repo.js";
import type { Log } from "../model/settings.js";
import type { Mirror } from "./mirror.js";

/** Unknown names cause at most one fetch in this time. */
const SEEK_GAP_MS = 1000;
/** How long work that can do with an older view waits for a fetch. */
const SEEK_WAIT_MS = 10_000;

type Source = Pick<Mirror, "settings" | "fetchedAt" | "fetch" | "collect" | "stop">;

/** Decides when a mirror is fetched. One fetch runs at a time, and all who ask meanwhile share the next. */
export class Remote {
  #failure: DeconflictError | undefined;
  #latest: Promise<unknown> = Promise.resolve();
  #next: Promise<DeconflictError | undefined> | undefined;
  #seeking: Promise<unknown> | undefined;
  #soughtAt = Number.NEGATIVE_INFINITY;
  #poller: Poller | undefined;
  #problems: ProblemLog | undefined;
  #collecting: Promise<void> | undefined;
  #log: Log | undefined;
  #stopped = false;

  constructor(
    private readonly name: string,
    private readonly mirror: Source,
  ) {}

  /** Fetches now and on a timer. The data folder must be locked by then. */
  start(log: Log): void {
    this.#log = log;
    const [fields, messages] = [{ repo: this.name }, { failing: "cannot fetch", recovered: "fetching again" }];
    this.#problems = new ProblemLog(log, fields, messages, { firstOnly: true });
    // Fetches that callers ask for are logged too, so `#attempt` does that, and not the poller.
    this.#poller = new Poller(
      () => this.#fetch(),
      this.mirror.settings.intervalMs,
      new ProblemLog(log, fields, messages),
    );
    this.#poller.start();
  }

  async stop(): Promise<void> {
    this.#stopped = true;
    this.mirror.stop();
    await Promise.all([this.#poller?.stop(), this.#latest, this.#collecting]);
  }

  /** Waits for a fetch that began after this call, since one under way may have missed the caller's push. */
  async refresh(): Promise<void> {
    const failure = await this.#fetch();
    if (failure) throw failure;
  }

  /** Looks for something that the mirror lacks. A failure shows in `warning`. */
  async seek(): Promise<void> {
    this.#seeking ??= sleep(Math.max(0, this.#soughtAt + SEEK_GAP_MS - performance.now())).then(() => {
      this.#seeking = undefined;
      this.#soughtAt = performance.now();
      return this.#fetch();
    });
    await atMost(SEEK_WAIT_MS, this.#seeking);
  }

  /** Why the last fetch failed, if it did. */
  get failure(): DeconflictError | undefined {
    return this.#failure;
  }

  get readable(): boolean {
    return this.mirror.fetchedAt !== undefined;
  }

  assertReadable(): void {
    if (this.readable) return;
    throw (
      this.#failure ??
      new DeconflictError("fetch_failed", `the first fetch of '${this.name}' has not finished`, { hint: "try again" })
    );
  }

  /** How old the view is. */
  warning(): Warning | undefined {
    const { fetchedAt } = this.mirror;
    if (!fetchedAt) return undefined;
    const seconds = Math.max(0, Math.round((Date.now() - fetchedAt.getTime()) / 1000));
    const age = `'${this.name}' is seen as it was ${seconds} s ago, at its last fetch`;
    return this.#failure
      ? { code: "fetch_failed", message: `${age}; ${this.#failure.message}` }
      : { code: "mirror_age", message: age };
  }

  info(): Pick<RepoInfo, "url" | "fetched_at" | "fetch_error"> {
    return {
      url: this.mirror.settings.url.shown,
      fetched_at: this.mirror.fetchedAt?.toISOString() ?? "",
      fetch_error: this.#failure?.explanation ?? "",
    };
  }

  #fetch(): Promise<DeconflictError | undefined> {
    this.#next ??= this.#latest.then(() => {
      this.#next = undefined;
      return this.#attempt();
    });
    this.#latest = this.#next;
    return this.#next;
  }

  async #attempt(): Promise<DeconflictError | undefined> {
    if (this.#stopped) return this.#errorFor("the service is stopping");
    const failure = await this.mirror.fetch().then(
      () => undefined,
      (error) => this.#errorFor(messageOf(error)),
    );
    if (!failure) this.#problems?.recovered();
    else if (!this.#stopped) this.#problems?.report(failure);
    this.#failure = failure;
    if (!failure && !this.#stopped) this.#collecting ??= this.#collect();
    return failure;
  }

  /** Nobody waits for it, since it may take minutes. */
  async #collect(): Promise<void> {
    await this.mirror.collect().catch((error) => {
      if (!this.#stopped) this.#log?.warn({ repo: this.name, problem: messageOf(error) }, "cannot clean up the mirror");
    });
    this.#collecting = undefined;
  }

  #errorFor(cause: string): DeconflictError {
    return new DeconflictError("fetch_failed", `cannot fetch ${this.mirror.settings.url.shown}: ${cause}`, {
      hint: "check that the service's user can fetch it with git",
    });
  }
}

function atMost(ms: number, work: Promise<unknown>): Promise<unknown> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, ms);
    void work.then(resolve).finally(() => clearTimeout(timer));
  });
}
