import { LRUCache } from "lru-cache";
import { ProblemLog } from "../../base/problem-log.js";
import type { RepoContext, Retrial } from "../../judge/inquiry.js";
import { Inspection } from "../../judge/inspection.js";
import { newAccount } from "../../judge/verification/trials.js";
import { retryTree, verifiersOf } from "../../judge/verification/verify.js";
import type { Clock, Log } from "../../model/settings.js";
import { PRIORITY } from "../../verify/queue.js";
import type { Tracking } from "../../work/in-flight.js";
import { committedPart } from "../../work/work.js";
import type { Follower } from "../follower.js";
import { isCompleted } from "./culprits.js";
import type { VerificationDesk } from "./desk.js";

/** A retrial waits no longer than this, even where nothing else is verified unasked. */
const RETRIAL_AFTER_MS = 30_000;
/** What gave no result is tried again after this long, though nothing has moved. */
const AGAIN_AFTER_MS = 30 * 60_000;

interface Runtime {
  name: string;
  desk: VerificationDesk;
  follower: Pick<Follower, "conflictsStored">;
  context(): RepoContext;
}

/** Verifies committed work once it has been still, and makes the runs that stored conflicts wait for. One thing at a time. */
export class BackgroundVerifier {
  /** Each piece of work's last commit, and since when. */
  #still = new Map<string, { sha: string; since: number }>();
  readonly #wishes = new Map<string, { retrial: Retrial; since: number }>();
  readonly #tried = new LRUCache<string, true>({ max: 1000, ttl: AGAIN_AFTER_MS });
  #searched = { standing: "", at: Number.NEGATIVE_INFINITY, wasDropped: false };
  #round: { stop: AbortController; ended: Promise<void>; base?: string; commits?: Set<string> } | undefined;
  #retriedLast = false;
  #isStopped = false;
  readonly #problems: ProblemLog;

  constructor(
    private readonly runtime: Runtime,
    private readonly deps: { clock: Clock; log: Log },
  ) {
    this.#problems = new ProblemLog(deps.log, { repo: runtime.name }, { failing: "cannot verify in the background" });
  }

  wish(conflictId: string, retrial: Retrial): void {
    if (this.#tried.has(keyOf(retrial))) return;
    this.#wishes.set(conflictId, { retrial, since: this.#wishes.get(conflictId)?.since ?? this.#now() });
  }

  /** Called with the work as it stands, about every second. */
  async observe(tracking: Tracking): Promise<void> {
    const now = this.#now();
    const context = this.runtime.context();
    const { afterMs } = context.runs.options;
    const base = tracking.base.commit.sha;
    const works = tracking.works.flatMap((work) => {
      const sha = committedPart(work).commit?.sha;
      if (work.state !== "in_flight" || work.target || !sha || sha === base) return [];
      const before = this.#still.get(work.id);
      return [{ id: work.id, taskId: work.taskId, sha, since: before?.sha === sha ? before.since : now }];
    });
    this.#still = new Map(works.map((work) => [work.id, work]));
    if (this.#round) return this.#dropIfOutdated(base, new Set(works.map(({ sha }) => sha)));

    const due = works.filter(({ since }) => now - since >= afterMs);
    const standing = [base, ...due.map(({ sha, taskId }) => `${sha} ${taskId} ${isCompleted(context, taskId)}`)].join();
    const rested = now - this.#searched.at;
    const maySearch = due.length > 0 && rested >= (standing === this.#searched.standing ? AGAIN_AFTER_MS : afterMs);
    const wishes = [...this.#wishes].filter(([, { since }]) => now - since >= Math.min(afterMs, RETRIAL_AFTER_MS));
    // The two take turns, so that a busy base starves neither.
    this.#retriedLast = wishes.length > 0 && !(maySearch && this.#retriedLast);
    if (this.#retriedLast)
      return this.#begin((signal) =>
        this.#retry(
          wishes.map(([id]) => id),
          signal,
        ),
      );
    if (!maySearch) return;
    Object.assign(this.#searched, { standing, at: now });
    if ((await verifiersOf(context.repo.settings, tracking)).length === 0) return;
    const commits = new Set(due.map(({ sha }) => sha));
    this.#begin((signal) => this.#search(commits, signal), { base, commits });
  }

  async stop(): Promise<void> {
    this.#isStopped = true;
    this.#round?.stop.abort();
    await this.#round?.ended;
  }

  /** Never twice in a row, or a busy fleet would never be verified. */
  #dropIfOutdated(base: string, commits: Set<string>): void {
    const round = this.#round;
    if (!round?.commits || this.#searched.wasDropped) return;
    if (round.base !== base || [...round.commits].some((sha) => !commits.has(sha))) round.stop.abort();
  }

  #begin(work: (signal: AbortSignal) => Promise<void>, about: { base?: string; commits?: Set<string> } = {}): void {
    if (this.#isStopped) return;
    const stop = new AbortController();
    const ended = work(stop.signal)
      .then(
        () => this.#problems.recovered(),
        (error) => stop.signal.aborted || this.#problems.report(error),
      )
      .then(() => {
        this.#round = undefined;
      });
    this.#round = { stop, ended, ...about };
  }

  async #search(commits: Set<string>, signal: AbortSignal): Promise<void> {
    const { desk } = this.runtime;
    await desk.ended(desk.accept({}, undefined, { isChosen: ({ commit }) => commits.has(commit.sha), signal }));
    const wasDropped = signal.aborted;
    this.#searched = wasDropped
      ? { ...this.#searched, standing: "", wasDropped }
      : { ...this.#searched, at: this.#now(), wasDropped };
  }

  async #retry(conflictIds: string[], signal: AbortSignal): Promise<void> {
    for (const id of conflictIds) {
      const { retrial } = this.#wishes.get(id) ?? {};
      this.#wishes.delete(id);
      if (!retrial) continue;
      this.#tried.set(keyOf(retrial), true);
      const context = this.runtime.context();
      await context.repo.view((view) => {
        const inquiry = { ...context, git: { view, base: retrial.base }, inspection: new Inspection("off") };
        return retryTree(inquiry, retrial, newAccount(PRIORITY.background, signal));
      });
      this.runtime.follower.conflictsStored([id]);
    }
  }

  #now(): number {
    return this.deps.clock().getTime();
  }
}

function keyOf({ verifier, base, works }: Retrial): string {
  return [verifier.name, ...[base, ...works].map(({ commit }) => commit.sha)].join();
}
