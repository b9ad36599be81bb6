import { digestOf } from "../../base/canonical.js";
import { uniqueBy } from "../../base/collections.js";
import { Poller } from "../../base/poller.js";
import { ProblemLog } from "../../base/problem-log.js";
import type { PullFeed, View } from "../../git/index.js";
import type { RepoContext } from "../../judge/inquiry.js";
import { messageOf } from "../../model/errors.js";
import { type CommitStatus, ForgeFailure, type ForgeSettings, PULL, type WrittenReport } from "../../model/forge.js";
import type { Clock, Log } from "../../model/settings.js";
import { ENDED_WORK_KEPT_MS } from "../../model/work.js";
import type { Store } from "../../store/store.js";
import { mergeGroupsIn, type PullStanding, standingsOf, unreadStanding } from "./standings.js";
import { commentOf, MARKER, statusOf } from "./wording.js";

const POLL_MS = 500;
/** After this many writes the refs are read again, so that a new failure does not wait behind old news. */
const WRITES_IN_A_STEP = 10;
/** Everything is judged again this often, since a person's decision or a passing fault moves no ref. */
const JUDGE_AGAIN_MS = 60_000;
/** A write that fails is tried again after a pause, which doubles up to the second of these. */
const RETRY_MS = [1000, 10 * 60_000] as const;
/** What is not a failure may use only this share of the forge's limits. */
const ROUTINE_SHARE = 0.75;

/** In the order in which they are written. */
const RANK = { badStatus: 0, failureComment: 1, mendedStatus: 2, status: 3, comment: 4 } as const;

/** A status that only changes its wording is as little urgent as a comment. */
function rankOfStatus(state: CommitStatus["state"], before: WrittenReport | undefined): number {
  if (before?.state === state) return RANK.comment;
  if (state !== "success") return RANK.badStatus;
  return before ? RANK.mendedStatus : RANK.status;
}

interface Write {
  key: string;
  rank: number;
  send(): Promise<void>;
}

/** Brings the statuses and comments on a forge in line with how its pull requests stand. It writes only what changed. */
export class ForgeReporter {
  readonly #poller: Poller;
  readonly #written: Map<string, WrittenReport>;
  /** Keeps apart what was written to a project that the settings named earlier. */
  readonly #scope: string;
  /** When each recent write was made. */
  #sentAt: number[];
  readonly #refused = new Map<string, { until: number; pauseMs: number; cause: string }>();
  readonly #problems: ProblemLog;
  #judged: { key: string; at: number; standings: PullStanding[] } | undefined;
  #waiting = 0;
  #isSettled = false;

  constructor(
    private readonly runtime: { name: string; context(): RepoContext },
    private readonly feed: PullFeed,
    private readonly settings: ForgeSettings,
    private readonly deps: { store: Store; clock: Clock; log: Log },
  ) {
    this.#scope = `${runtime.name} ${settings.apiUrl} ${settings.project}`;
    this.#written = deps.store.reports.load(this.#scope);
    this.#sentAt = [...this.#written.values()].map(({ at }) => at);
    const problems = (failing: string) => new ProblemLog(deps.log, { repo: runtime.name }, { failing });
    this.#problems = problems("cannot write to the forge");
    this.#poller = new Poller(() => this.#step(), POLL_MS, problems("cannot judge the pull requests"));
    this.#poller.start(POLL_MS);
  }

  info(): { writes_waiting: number; write_error: string } {
    return { writes_waiting: this.#waiting, write_error: [...this.#refused.values()].at(-1)?.cause ?? "" };
  }

  stop(): Promise<void> {
    return this.#poller.stop();
  }

  /** Returns how long to pause. */
  async #step(): Promise<number> {
    if (!this.feed.isAnswering) return POLL_MS;
    const standings = await this.#standings();
    if (this.#isSettled) return POLL_MS;
    const all = [...this.#statuses(standings), ...this.#comments(standings)].sort((a, b) => a.rank - b.rank);
    for (const key of this.#refused.keys()) if (!all.some((write) => write.key === key)) this.#refused.delete(key);
    this.#waiting = all.length;
    this.#isSettled = all.length === 0;
    const due = all.filter(({ key }) => (this.#refused.get(key)?.until ?? 0) <= performance.now());
    for (const write of due.slice(0, WRITES_IN_A_STEP)) {
      if (!this.feed.isAnswering || !this.#hasRoom(write) || !(await this.#send(write))) return POLL_MS;
    }
    return due.length > 0 ? 0 : POLL_MS;
  }

  /** While commits cannot be fetched nothing is judged: what was said stands, and a head that has no status gets an error. */
  async #standings(): Promise<PullStanding[]> {
    const { fetchFailure } = this.feed;
    const { pulls, listing } = await this.feed.refs();
    if (fetchFailure) {
      [this.#judged, this.#isSettled] = [undefined, false];
      const unanswered = pulls.filter(({ headSha }) => !this.#written.has(`status ${headSha}`));
      return unanswered.map((pull) => unreadStanding(pull, fetchFailure.code));
    }
    const last = this.#judged;
    const key = listing + (await this.feed.pushedListing());
    if (last?.key === key && performance.now() - last.at < JUDGE_AGAIN_MS) return last.standings;
    const context = this.runtime.context();
    const standings = await context.repo.view(async (view) => {
      this.#forgetOld(view);
      return standingsOf(context, view);
    });
    [this.#judged, this.#isSettled] = [{ key, at: performance.now(), standings }, false];
    return standings;
  }

  #statuses(standings: PullStanding[]): Write[] {
    if (!this.settings.report.includes("status")) return [];
    const all = standings.map((standing) => ({ sha: standing.sha, status: statusOf(standing) }));
    // Pull requests for two targets can have one head, which has one status.
    const worstFirst = ["failure", "error", "success"].flatMap((state) =>
      all.filter(({ status }) => status.state === state),
    );
    return uniqueBy(worstFirst, ({ sha }) => sha).flatMap(({ sha, status }) => {
      const [key, digest, { state }] = [`status ${sha}`, digestOf(status), status];
      const before = this.#written.get(key);
      if (before?.digest === digest) return [];
      const send = async () => {
        this.#remember(key, { digest: "" });
        await this.feed.forge.setStatus(sha, status);
        this.#remember(key, { digest, state });
      };
      return [{ key, rank: rankOfStatus(state, before), send }];
    });
  }

  #comments(standings: PullStanding[]): Write[] {
    if (!this.settings.report.includes("comment")) return [];
    return standings.flatMap((standing) => {
      const { pull, collisions, isFinal, stoppedBy } = standing;
      const key = `comment ${pull?.number}`;
      const before = this.#written.get(key);
      const hasNews = collisions.length > 0;
      if (!pull || !(hasNews || (before && isFinal))) return [];
      const { body, digest } = commentOf(standing);
      if (before?.digest === digest) return [];
      const send = async () => {
        const { forge } = this.feed;
        // Noted first, so that after a kill the comment is looked for, whatever has become of the conflict.
        this.#remember(key, { id: before?.id, digest: "" });
        const edited = async (id: number | undefined) =>
          id !== undefined && (await forge.editComment(pull.number, id, body)) ? id : undefined;
        const id =
          (await edited(before?.id)) ??
          (await edited(await forge.findComment(pull.number, MARKER))) ??
          (hasNews ? await forge.addComment(pull.number, body) : undefined);
        this.#remember(key, id === undefined ? undefined : { id, digest });
      };
      return [{ key, rank: stoppedBy ? RANK.failureComment : RANK.comment, send }];
    });
  }

  #hasRoom({ rank }: Write): boolean {
    const now = this.#now();
    const { writeLimits } = this.feed.forge;
    this.#sentAt = this.#sentAt.filter((at) => writeLimits.some(({ ms }) => now - at < ms));
    const share = rank === RANK.badStatus ? 1 : ROUTINE_SHARE;
    return writeLimits.every(({ count, ms }) => this.#sentAt.filter((at) => now - at < ms).length < count * share);
  }

  async #send({ key, send }: Write): Promise<boolean> {
    this.#sentAt.push(this.#now());
    try {
      await send();
      this.#refused.delete(key);
      if (this.#refused.size === 0) this.#problems.recovered();
      return true;
    } catch (error) {
      if (error instanceof ForgeFailure) this.feed.pause(error.retryAfterMs ?? 0);
      const pauseMs = Math.min(2 * (this.#refused.get(key)?.pauseMs ?? 0) || RETRY_MS[0], RETRY_MS[1]);
      this.#refused.set(key, { until: performance.now() + pauseMs, pauseMs, cause: messageOf(error) });
      this.#problems.report(error);
      return false;
    }
  }

  #remember(key: string, report: Omit<WrittenReport, "at"> | undefined): void {
    const next = report && { ...report, at: this.#now() };
    this.deps.store.reports.put(this.#scope, key, next);
    if (next) this.#written.set(key, next);
    else this.#written.delete(key);
  }

  /** A closed pull request may be opened again, so its comment is remembered for a while. */
  #forgetOld(view: View): void {
    const { refs } = view;
    const current = new Set([
      ...mergeGroupsIn(view).map(({ sha }) => `status ${sha}`),
      ...(refs.forge?.pulls ?? []).flatMap(({ number, headSha }) => [
        `comment ${number}`,
        ...[headSha, refs.oid(refs.pullRef(PULL + number) ?? "")].map((sha) => `status ${sha}`),
      ]),
    ]);
    for (const [key, { at }] of this.#written) {
      const keptMs = key.startsWith("comment") ? ENDED_WORK_KEPT_MS : 3_600_000;
      if (!current.has(key) && this.#now() - at > keptMs) this.#remember(key, undefined);
    }
  }

  #now(): number {
    return this.deps.clock().getTime();
  }
}
