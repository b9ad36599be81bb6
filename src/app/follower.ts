import { LRUCache } from "lru-cache";
import { Poller } from "../base/poller.js";
import { ProblemLog } from "../base/problem-log.js";
import { isAgainstBase } from "../conflicts/identity.js";
import type { ConflictLedger } from "../conflicts/ledger.js";
import type { ReconcileScope } from "../conflicts/reconciler.js";
import { Reconciler } from "../conflicts/reconciler.js";
import type { View } from "../git/index.js";
import type { RepoContext } from "../judge/inquiry.js";
import { inStretches } from "../judge/stretches.js";
import type { CompletionRecord } from "../model/completion.js";
import type { Sighting } from "../model/conflict.js";
import { asDeconflictError, failed, succeeds } from "../model/errors.js";
import { isVerifierRule } from "../model/rules.js";
import type { Clock, Log, ScanSettings } from "../model/settings.js";
import type { KeptConflict } from "../store/conflicts.js";
import type { Store } from "../store/store.js";
import type { TaskSet } from "../tasks/task-set.js";
import type { Tracking } from "../work/in-flight.js";
import { trackingOf, workInFlight } from "../work/in-flight.js";
import { pendingLandings } from "../work/landing.js";
import type { ServedRepo } from "../work/served-repo.js";
import type { TrackedWork } from "../work/tracked.js";
import { hasCommit } from "../work/work.js";
import type { Turns } from "./checks/turns.js";
import type { TaskBoard } from "./tasks/board.js";
import type { StoredWork } from "./work/memory.js";

const POLL_MS = 1000;
const RESTS_PER_PASS = 4;
const LONGEST_REST_MS = 10_000;
/** Agents save several files at once, so a change in a worktree is given this long to finish. */
const SETTLE_MS = 250;
/** Everything is looked at again this often, whatever has moved. */
const FULL_PASS_MS = 50_000;
const READ_IN_A_STRETCH = { calm: 32, busy: 4 };

/** A base and the refs that dispatchers check against it. */
interface Habit {
  base: string | undefined;
  /** The work in flight needs no habit, since watching lands it. */
  refs?: string[];
  readsNames: boolean;
}

/** The parts of a repository's runtime that following it keeps up to date. */
interface Runtime {
  repo: ServedRepo;
  turns: Turns;
  board: TaskBoard;
  work: StoredWork;
  queue: { follow(view: View, live: CompletionRecord[]): Promise<void> };
  background: { observe(tracking: Tracking): Promise<void> };
  context(): RepoContext;
}

/** The one loop that follows a repository's refs and worktrees, and keeps its work, conflicts and completions up to date. */
export class Follower {
  readonly #reconciler: Reconciler;
  readonly #poller: Poller;
  readonly #habits = new LRUCache<string, Habit>({ max: 4, ttl: 60 * 60_000 });
  /** What the last pass saw. */
  #settled: { listing: string | undefined; standing: string; tasks: TaskSet; hadWork: boolean } | undefined;
  #settling: NodeJS.Timeout | undefined;
  #hasNews = true;
  #lastFullPass = 0;
  #checksAnswered = 0;
  /** Several checks came during the last pass. */
  #isBusy = false;
  /** The conflicts that checks have ruled on since this pass read the refs. It must not bring their past back. */
  readonly #overtaken = new Set<string>();

  constructor(
    private readonly runtime: Runtime,
    private readonly deps: { store: Store; ledger: ConflictLedger; settings: ScanSettings; clock: Clock; log: Log },
  ) {
    const { repo } = runtime;
    const problems = (failing: string) => new ProblemLog(deps.log, { repo: repo.name }, { failing });
    const currentTasks = () => runtime.board.tasks;
    this.#reconciler = new Reconciler(
      deps.ledger,
      deps.settings,
      problems("cannot check a conflict again"),
      currentTasks,
    );
    this.#poller = new Poller(() => this.#passAndRest(), POLL_MS, problems("cannot follow the repository"));
    this.#poller.start(POLL_MS);
    repo.git?.onWorktreeChange(() => {
      this.#settling ??= setTimeout(() => {
        this.#settling = undefined;
        this.#poller.wake();
      }, SETTLE_MS).unref();
    });
  }

  /** Has this work landed on each new base ahead of the dispatcher's next check. */
  expect(habit: Habit): void {
    this.#checksAnswered++;
    const key = JSON.stringify(habit);
    if (!habit.refs?.length) return;
    this.#hasNews ||= !this.#habits.has(key);
    this.#habits.set(key, habit);
  }

  conflictsStored(conflictIds: string[]): void {
    this.#reconciler.forget(conflictIds);
    this.#hasNews ||= conflictIds.length > 0;
  }

  hasCompared(work: TrackedWork): boolean {
    return this.#reconciler.hasCompared(work);
  }

  /** Something other than a ref or a task changed how conflicts are judged. */
  unsettle(): void {
    this.#reconciler.unsettle();
    this.#hasNews = true;
  }

  /**
   * Brings one ref's conflicts up to date now, so that a list read right after its check agrees with the verdict.
   * A clash with the base may be one of those that scans saw, going on after its other side has landed.
   * While checks keep coming, what the verdict does not contradict waits for the next pass.
   */
  async catchUp(view: View, ref: string, clashesWithBase: boolean, seen: Sighting[] = []): Promise<void> {
    if (!this.#hasNews && this.#settled && (!this.#settled.hadWork || view.refs.listing === this.#settled.listing))
      return;
    const [{ ledger }, { name }] = [this.deps, this.runtime.repo];
    const open = ledger.openOn(name, ref);
    const canWait = this.#isBusy && open.length > 0 ? uncontradictedBy(ledger.ids.among(name, seen)) : () => false;
    const conflicts = open.filter((conflict) => (conflict.scanned ? clashesWithBase : !canWait(conflict)));
    for (const { conflict_id } of conflicts) this.#overtaken.add(conflict_id);
    await this.#reconcile(view, { conflicts });
  }

  /** Brings these conflicts' text up to date, and ends none. What cannot be read stays as it is. */
  async refresh(conflictIds: string[]): Promise<void> {
    const conflicts = this.deps.ledger
      .open(this.runtime.repo.name)
      .filter(({ conflict_id }) => conflictIds.includes(conflict_id));
    if (conflicts.length > 0)
      await this.#inView((view) => this.#reconcile(view, { conflicts, onlyMark: true })).catch(() => {});
    this.#hasNews = true;
  }

  /** A scan is the word on its task's conflicts, those that it no longer sees included. */
  async afterScan(taskId: string | undefined, seen: string[]): Promise<void> {
    this.#hasNews = true;
    this.#reconciler.forget(seen);
    const open = this.deps.ledger.open(this.runtime.repo.name, taskId);
    const conflicts = open.filter(({ scanned, conflict_id }) => scanned && !seen.includes(conflict_id));
    if (conflicts.length > 0) await this.#inView((view) => this.#reconcile(view, { conflicts, evenIfUnmoved: true }));
  }

  /** Rules on the verifiers' conflicts from the new results, so that a list read right after them agrees. */
  async afterVerification(): Promise<void> {
    const conflicts = this.deps.ledger.open(this.runtime.repo.name).filter(({ rule }) => isVerifierRule(rule));
    if (conflicts.length > 0) await this.#inView((view) => this.#reconcile(view, { conflicts }));
  }

  async stop(): Promise<void> {
    clearTimeout(this.#settling);
    await this.#poller.stop();
  }

  async #reconcile(view: View | undefined, scope: ReconcileScope): Promise<void> {
    const context = this.runtime.context();
    const tracking =
      view && scope.conflicts.some(({ scanned }) => !scanned) ? await trackingOf(context, view) : undefined;
    if (scope.conflicts.length > 0) await this.#reconciler.reconcile(context, view, { ...scope, tracking });
  }

  /** Returns how long to pause. Work that nobody waits for takes only a share of the time in which checks keep coming. */
  async #passAndRest(): Promise<number> {
    const [start, answered] = [performance.now(), this.#checksAnswered];
    await this.#pass();
    this.#isBusy = this.#checksAnswered - answered > 1;
    const rest = this.#isBusy ? (performance.now() - start) * RESTS_PER_PASS : 0;
    return Math.min(Math.max(POLL_MS, rest), LONGEST_REST_MS);
  }

  async #pass(): Promise<void> {
    const { repo, board, work, queue } = this.runtime;
    const { ledger, store, clock } = this.deps;
    this.#habits.purgeStale();
    const last = this.#settled;
    const isStill = last?.tasks === board.tasks && !this.#hasNews;
    const hasNothingToFollow =
      isStill && !last.hadWork && this.#habits.size === 0 && !repo.settings.watch?.length && !repo.pulls;
    if (repo.remote?.readable === false || hasNothingToFollow) return;
    this.#overtaken.clear();
    await this.#inView(async (view) => {
      if (view && (await this.#isTorn(view))) return this.#poller.wake();
      if (view && view.refs.listing !== last?.listing) board.useDirectories(await repo.directories(view));
      const context = { ...this.runtime.context(), giveWay: this.runtime.turns.bulk() };
      const tracking = view && (await trackingOf(context, view, { inBackground: true }));
      if (tracking) work.save(tracking.works);
      if (tracking) await this.runtime.background.observe(tracking);
      const now = clock().getTime();
      const isFull = Math.abs(now - this.#lastFullPass) >= FULL_PASS_MS;
      const listing = view?.refs.listing;
      const standing =
        tracking?.works.map(({ ref, state, commit, warnings }) => [ref, state, commit?.sha, warnings?.length]).join() ??
        "";
      if (isStill && !isFull && last.listing === listing && last.standing === standing) return;
      this.#hasNews = false;
      this.#settled = undefined;

      const conflicts = [...ledger.open(repo.name), ...ledger.dormant(repo.name)];
      await this.#reconciler.reconcile(context, view, { conflicts, evenIfUnmoved: isFull, tracking });
      const completions = store.scans.live(repo.name);
      if (view && completions.length > 0) await queue.follow(view, completions);
      for (const habit of [...this.#habits.values()]) if (view) await prefetch(context, view, habit);
      if (tracking) await this.#reconciler.discover(context, tracking, isFull, this.#overtaken);
      this.#hasNews ||= this.#overtaken.size > 0;
      const hadWork = conflicts.length + completions.length + (tracking?.works.length ?? 0) > 0;
      this.#settled = { listing, standing, tasks: context.tasks, hadWork };
      if (isFull) this.#lastFullPass = now;
    });
  }

  /** Whether a worktree is on a branch that got its name after the refs were read. Its work would seem to have left it. */
  async #isTorn({ worktrees }: View): Promise<boolean> {
    const unknown = (await worktrees.checkouts()).flatMap(({ branch, head }) => (branch && !head ? [branch] : []));
    const now = unknown.length > 0 ? await this.runtime.repo.git?.refs() : undefined;
    return now !== undefined && unknown.some((branch) => now.oid(`refs/heads/${branch}`));
  }

  #inView(use: (view: View | undefined) => Promise<void>): Promise<void> {
    const { repo } = this.runtime;
    return repo.git ? repo.view(use) : use(undefined);
  }
}

/** The conflicts that a check has shown, and those in files where its work clashes with the base, which it cannot see. */
function uncontradictedBy(shown: Map<string, Sighting>): (conflict: KeptConflict) => boolean {
  const stale = [...shown.values()].flatMap(({ finding, subject }) =>
    finding.rule === "merge_conflict" && isAgainstBase(subject) ? finding.files : [],
  );
  return ({ conflict_id, rule, files }) =>
    shown.has(conflict_id) || (rule === "merge_conflict" && files.every((file) => stale.includes(file)));
}

async function prefetch(context: RepoContext, view: View, { base: name, refs, readsNames }: Habit): Promise<void> {
  const base = await context.repo.baseFor(view, name).catch(asDeconflictError);
  if (failed(base)) return;
  const { works } = await workInFlight(context, { view, base }, refs);
  const landings = (await pendingLandings({ view, base }, works.filter(hasCommit)))
    .filter(succeeds)
    .flatMap((landing) => landing ?? []);
  if (readsNames)
    await context.analysers.attempt(view.engine, context.repo.settings, (analyser, signal) =>
      inStretches(context, landings, READ_IN_A_STRETCH, (stretch) => analyser.stakesOf(stretch, signal, () => {})),
    );
}
