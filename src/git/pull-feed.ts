import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { digestOf } from "../base/canonical.js";
import { uniqueBy } from "../base/collections.js";
import { Poller } from "../base/poller.js";
import { ProblemLog } from "../base/problem-log.js";
import { DeconflictError, messageOf } from "../model/errors.js";
import { type Forge, ForgeFailure, PULL, type PullRequest } from "../model/forge.js";
import type { Log, RepoSettings } from "../model/settings.js";
import type { Mirror } from "./mirror.js";
import type { Remote } from "./mirror-fetcher.js";
import { FORGE, type ForgeRefs, HEADS, type OpenPull, pullHeadOf, RefTable } from "./refs.js";
import type { GitRunner } from "./runner.js";

/** However many webhooks and requests come, the forge is asked no more often. */
const POLL_GAP_MS = 1000;
/** A forge lists a new head a moment before git can fetch it, so it is tried this many times more without waiting. */
const QUICK_RETRIES = 5;

/** The last list, which stands after a restart until the forge answers. */
export interface PullMemory {
  load(): PullRequest[];
  save(pulls: PullRequest[]): void;
}

/** Keeps a repository's open pull requests, and their commits, current. A failure leaves the last list in place. */
export class PullFeed {
  #pulls: PullRequest[] = [];
  #failure: string | undefined = "it has not answered yet";
  #listedAt: Date | undefined;
  #pausedUntil = 0;
  #polledAt = Number.NEGATIVE_INFINITY;
  #latest: Promise<unknown> = Promise.resolve();
  #next: Promise<void> | undefined;
  #mustFetch = false;
  #retries = 0;
  #copy: { fetchedAt: number; refs: RefTable } | undefined;
  #shown: { from: unknown[]; refs: ForgeRefs } | undefined;
  #poller: Poller | undefined;
  #memory: PullMemory | undefined;

  /** `mirror` is the served repository itself, or for a local one a copy of what the forge has. */
  constructor(
    private readonly repo: RepoSettings,
    readonly forge: Forge,
    private readonly git: { mirror: Mirror; remote: Remote; run: GitRunner; isCopy: boolean },
  ) {}

  /** Before the mirror's first fetch, which would otherwise drop the commits of the known ones. */
  start(memory: PullMemory, log: Log): void {
    this.#memory = memory;
    this.#pulls = memory.load();
    this.#want(this.#pulls);
    if (this.git.isCopy) this.git.remote.start(log);
    const messages = { failing: "cannot read the pull requests", recovered: "reading the pull requests again" };
    const problems = new ProblemLog(log, { repo: this.repo.name }, messages, { firstOnly: true });
    this.#poller = new Poller(() => this.#step(), this.git.mirror.settings.intervalMs, problems);
    this.#poller.start();
  }

  async stop(): Promise<void> {
    this.pause(Number.POSITIVE_INFINITY);
    this.forge.close();
    await Promise.all([this.#poller?.stop(), this.git.remote.stop(), this.#latest]);
  }

  /** Something has happened on the forge. What it was is read from there, so the order of such news does not matter. */
  wake(): void {
    this.#mustFetch = true;
    this.#retries = 0;
    this.#poller?.wake();
  }

  /** Waits for a list and a fetch that began after this call. */
  refresh(): Promise<void> {
    this.#mustFetch = true;
    return this.#poll();
  }

  pause(ms: number): void {
    this.#pausedUntil = Math.max(this.#pausedUntil, performance.now() + ms);
  }

  /** Whether the forge takes calls: its last answer was a list, and it has asked for no pause. */
  get isAnswering(): boolean {
    return !this.#failure && performance.now() >= this.#pausedUntil;
  }

  get fetchFailure(): DeconflictError | undefined {
    return this.git.remote.failure;
  }

  info(): { open_pull_requests: number; listed_at: string; error: string } {
    const listed_at = this.#listedAt?.toISOString() ?? "";
    return { open_pull_requests: this.#pulls.length, listed_at, error: this.#problem() ?? "" };
  }

  async refs(): Promise<ForgeRefs> {
    const copy = await this.#readCopy();
    const problem = this.#problem();
    const from = [copy, this.#pulls, problem];
    if (this.#shown?.from.every((part, index) => part === from[index])) return this.#shown.refs;
    const pulls = named(this.#pulls, this.repo.baseBranch ?? copy?.baseBranch(true));
    const borrowed = this.git.isCopy ? copy : undefined;
    const lines = [...(borrowed?.listing ?? "").matchAll(/^(\S+) (refs\/(?:heads|pull)\/\S+)/gm)].map(
      ([, oid, name = ""]) => `${oid} ${name.replace(HEADS, FORGE)}\n`,
    );
    const listing = `${lines.join("")}${digestOf([pulls, problem ?? ""])}\n`;
    const objectsDir = borrowed && this.git.mirror.layout.objectsDir;
    this.#shown = { from, refs: { listing, pulls, problem, objectsDir } };
    return this.#shown.refs;
  }

  #problem(): string | undefined {
    const cause = this.#failure ?? this.fetchFailure?.message;
    return cause && `the pull requests of '${this.repo.name}' may be missing or out of date: ${cause}`;
  }

  async #readCopy(): Promise<RefTable | undefined> {
    const { mirror, run } = this.git;
    const fetchedAt = mirror.fetchedAt?.getTime();
    if (fetchedAt === undefined) return undefined;
    if (this.#copy?.fetchedAt !== fetchedAt)
      this.#copy = { fetchedAt, refs: await RefTable.read(run, mirror.layout, this.#copy?.refs) };
    return this.#copy.refs;
  }

  /** Returns how long to pause, where that is not the interval. */
  async #step(): Promise<number | undefined> {
    const paused = this.#pausedUntil - performance.now();
    if (paused > 0) return Math.min(paused, this.git.mirror.settings.intervalMs);
    await this.#poll();
    this.#retries = (await this.#lags(this.#pulls)) ? this.#retries + 1 : 0;
    return this.#retries > 0 && this.#retries <= QUICK_RETRIES ? POLL_GAP_MS : undefined;
  }

  /** One runs at a time, and all who ask meanwhile share the next. */
  #poll(): Promise<void> {
    this.#next ??= this.#latest.then(async () => {
      await sleep(Math.max(0, this.#polledAt + POLL_GAP_MS - performance.now()));
      this.#next = undefined;
      this.#polledAt = performance.now();
      await this.#update();
    });
    this.#latest = this.#next.catch(() => {});
    return this.#next;
  }

  async #update(): Promise<void> {
    const wasTold = this.#mustFetch;
    this.#mustFetch = false;
    const listed = await this.#list();
    this.#want(listed);
    let pulls = listed;
    try {
      // After the list, so that the base already holds whatever was merged and is no longer listed.
      if (wasTold || !isDeepStrictEqual(listed, this.#pulls) || (await this.#lags(listed)))
        await this.git.remote.refresh();
    } catch (error) {
      pulls = uniqueBy([...listed, ...this.#pulls], ({ number }) => number);
      throw error;
    } finally {
      if (!isDeepStrictEqual(pulls, this.#pulls)) {
        this.#memory?.save(pulls);
        this.#pulls = pulls;
      }
      this.#failure = undefined;
      this.#listedAt = new Date();
    }
  }

  async #list(): Promise<PullRequest[]> {
    if (performance.now() < this.#pausedUntil)
      throw new DeconflictError("forge_unavailable", this.#failure ?? "the forge has asked for a pause");
    return this.forge.openPulls().catch((cause) => {
      if (cause instanceof ForgeFailure) this.pause(cause.retryAfterMs ?? 0);
      this.#failure = messageOf(cause);
      throw new DeconflictError("forge_unavailable", `cannot list the pull requests: ${this.#failure}`, { cause });
    });
  }

  #want(pulls: PullRequest[]): void {
    this.git.mirror.pulls = new Map(pulls.map(({ number }) => [number, this.forge.headRefOf(number)]));
  }

  async #lags(pulls: PullRequest[]): Promise<boolean> {
    const copy = await this.#readCopy();
    return pulls.some(({ number, headSha }) => copy?.oid(pullHeadOf(number)) !== headSha);
  }
}

/** A branch is the work of its oldest pull request. A fork's is not ours to name, and the base is no work. */
function named(pulls: PullRequest[], base: string | undefined): OpenPull[] {
  const taken = new Set([base]);
  return pulls
    .toSorted((a, b) => a.number - b.number)
    .map((pull) => {
      const isOwn = !pull.isFork && !taken.has(pull.headBranch);
      if (isOwn) taken.add(pull.headBranch);
      return { ...pull, work: isOwn ? pull.headBranch : PULL + pull.number };
    });
}
