import { LRUCache } from "lru-cache";
import { isolating } from "../base/batch.js";
import { groupBy } from "../base/collections.js";
import type { ProblemLog } from "../base/problem-log.js";
import type { View } from "../git/index.js";
import { requestFor } from "../git/index.js";
import type { RepoContext } from "../judge/inquiry.js";
import { sightWatched, watchInspection } from "../judge/sightings.js";
import { inStretches } from "../judge/stretches.js";
import type { DeconflictError } from "../model/errors.js";
import { asDeconflictError, failed, succeeds } from "../model/errors.js";
import type { ScanSettings } from "../model/settings.js";
import type { KeptConflict } from "../store/conflicts.js";
import type { TaskSet } from "../tasks/task-set.js";
import { mayExist } from "../work/follow.js";
import type { Tracking } from "../work/in-flight.js";
import type { Survey } from "../work/survey.js";
import { byTarget } from "../work/targets.js";
import type { TrackedWork } from "../work/tracked.js";
import type { Work } from "../work/work.js";
import { hasCommit } from "../work/work.js";
import { isAgainstBase } from "./identity.js";
import type { ConflictLedger } from "./ledger.js";
import { ruleOn } from "./rulings.js";
import type { FollowedConflict, WayOfLooking } from "./sides.js";
import { followByName, followWatched, ownBase, surveyFor } from "./sides.js";

/** How many conflicts one transaction opens or settles, so that a crowded repository stalls no request. */
const RECORDED_AT_ONCE = { calm: 48, busy: 6 };

export interface ReconcileScope {
  conflicts: KeptConflict[];
  /** Also those whose sides, base and tasks are as they were at the last ruling. */
  evenIfUnmoved?: boolean;
  /** Ends none, and only marks those that no longer hold. */
  onlyMark?: boolean;
  /** Without it, no conflict counts as watched. */
  tracking?: Tracking;
}

/** Decides whether one repository's stored conflicts still hold, whoever found them. One that cannot be inspected stays as it is. */
export class Reconciler {
  /** What each conflict was last ruled on. */
  #ruledOn = new LRUCache<string, string>({ max: 50_000 });
  /** What each piece of work in flight was last compared with the rest as. */
  #compared = new Map<string, string>();
  #tasks: TaskSet | undefined;
  /** Rises when anything but a commit changes how completed work is judged. */
  #epoch = 0;

  constructor(
    private readonly ledger: ConflictLedger,
    private readonly settings: ScanSettings,
    private readonly problems: ProblemLog,
    private readonly currentTasks: () => TaskSet,
  ) {}

  /** Something changed that neither refs nor tasks show, such as a handoff. */
  unsettle(): void {
    this.#epoch++;
  }

  /** `view` is absent where no repository is served. */
  async reconcile(context: RepoContext, view: View | undefined, scope: ReconcileScope): Promise<void> {
    const { conflicts, tracking } = scope;
    if (context.tasks !== this.#tasks) this.unsettle();
    this.#tasks = context.tasks;
    const errors: DeconflictError[] = [];
    const done = new Set<KeptConflict>();
    // A target that its last pull request has left still has that one's conflicts to end.
    const left = view?.refs.forge
      ? conflicts.flatMap((each) => (each.source === "watch" && ownBase(view, each)) || [])
      : [];
    for (const git of tracking ? await byTarget(context.repo, tracking, left) : []) {
      const watched = followWatched(
        git,
        conflicts.filter((conflict) => !done.has(conflict)),
      );
      await this.#rule({ ...context, git }, "watch", watched, scope, errors);
      for (const { conflict } of watched) done.add(conflict);
    }

    const rest = conflicts.filter(
      (conflict) =>
        !done.has(conflict) &&
        (tracking || !conflict.watched) &&
        (conflict.status === "open" || conflict.subject.sides.every((side) => mayExist(context, view, side))),
    );
    for (const group of groupBy(rest, (conflict) => `${conflict.scanned} ${ownBase(view, conflict) ?? ""}`).values()) {
      const survey = await surveyFor(context, view, group[0] as KeptConflict).catch(asDeconflictError);
      const followed = failed(survey) ? [survey] : await isolating(group, (batch) => followByName(survey, batch));
      errors.push(...followed.filter(failed));
      if (!failed(survey))
        await this.#rule(survey, group[0]?.scanned ? "scan" : "check", followed.filter(succeeds), scope, errors);
    }
    if (errors[0]) this.problems.report(errors[0]);
    else if (scope.evenIfUnmoved) this.problems.recovered();
  }

  /** Compares the work in flight that has moved with the rest, and opens a conflict for what it finds. Those that are `overtaken` wait for the next time. */
  async discover(
    context: RepoContext,
    tracking: Tracking,
    evenIfUnmoved: boolean,
    overtaken: ReadonlySet<string>,
  ): Promise<void> {
    const compared = new Map<string, string>();
    for (const git of await byTarget(context.repo, tracking))
      for (const [ref, standing] of await this.#discoverOn(context, git, evenIfUnmoved, overtaken))
        compared.set(ref, standing);
    this.#compared = compared;
  }

  /** Whether a piece of work has been compared with the rest as it is now, on some tip of its base. */
  hasCompared({ ref, commit }: TrackedWork): boolean {
    return commit !== undefined && this.#compared.get(ref)?.split(",")[1] === commit.sha;
  }

  /** Returns what each piece of work was compared as. */
  async #discoverOn(
    context: RepoContext,
    tracking: Tracking,
    evenIfUnmoved: boolean,
    overtaken: ReadonlySet<string>,
  ): Promise<Map<string, string>> {
    const { base } = tracking;
    const works = tracking.works
      .filter(({ state }) => state === "in_flight")
      .flatMap((work) => (hasCommit(work) ? [work as TrackedWork & Work] : []));
    const standings = new Map(
      works.map(({ ref, commit, taskId, agent }) => [ref, [base.commit.sha, commit.sha, taskId, agent].join()]),
    );
    const moved = new Set(
      [...standings].filter(([ref, now]) => evenIfUnmoved || this.#compared.get(ref) !== now).map(([ref]) => ref),
    );
    const hasMoved = ({ name }: Work) => moved.has(name);
    const inquiry = { ...context, git: tracking, inspection: watchInspection(context) };
    const wanted = { withBase: hasMoved, pair: (a: Work, b: Work) => hasMoved(a) || hasMoved(b) };
    const sightings = moved.size > 0 ? await sightWatched(inquiry, works, wanted) : [];
    // A clash that a person has let pass does not come back when one side becomes the base.
    const fresh = sightings.filter(
      ({ finding, subject }) => !isAgainstBase(subject) || !context.policy.decisions.isExcused(finding),
    );
    await inStretches(context, fresh, RECORDED_AT_ONCE, async (stretch) => {
      const conflicts = this.ledger.ids.among(context.repo.name, stretch);
      for (const [id, { subject }] of conflicts) {
        if (!overtaken.has(id)) continue;
        conflicts.delete(id);
        standings.delete(subject.sides[1].ref);
      }
      this.forget(this.ledger.recordAs(context.repo.name, "watch", conflicts));
    });
    return standings;
  }

  async #rule(
    survey: RepoContext & Survey,
    way: WayOfLooking,
    followed: FollowedConflict[],
    scope: ReconcileScope,
    errors: DeconflictError[],
  ): Promise<void> {
    const { ledger, settings } = this;
    const epoch = this.#epoch;
    const moved = followed.filter((each) => {
      const { conflict_id, scanned, subject, status } = each.conflict;
      const asStored =
        scanned || status !== "open" ? "" : [subject.base, ...subject.sides].map((side) => side?.sha).join();
      // A standing tells of two sides only.
      if (subject.others) return true;
      return scope.evenIfUnmoved || standingOf(survey, each, epoch) !== (this.#ruledOn.get(conflict_id) ?? asStored);
    });
    const onError = (error: unknown) => void errors.push(asDeconflictError(error));
    const rulings = await ruleOn({ ...survey, way, ledger, windowMs: settings.windowMs, onError }, moved);
    const mayEnd = scope.onlyMark ? "none" : settings.autoClear ? "all" : "non-blocking";
    await inStretches(survey, [...rulings], RECORDED_AT_ONCE, async (slice) => {
      const options = { tasks: this.currentTasks(), watched: way === "watch", mayEnd } as const;
      const settled = ledger.together(() =>
        slice.filter(([{ conflict }, ruling]) => ledger.settle(conflict, ruling, options)),
      );
      for (const [each] of settled)
        this.#ruledOn.set(each.conflict.conflict_id, scope.onlyMark ? "" : standingOf(survey, each, epoch));
    });
  }

  /** A check or a scan has just written these, perhaps from refs that have moved since it read them. */
  forget(conflictIds: Iterable<string>): void {
    for (const id of conflictIds) this.#ruledOn.delete(id);
  }
}

/** All that a ruling depends on. */
function standingOf({ git }: Survey, { conflict, sides }: FollowedConflict, epoch: number): string {
  const shas = [git?.base, ...sides.map(({ work }) => work)].map(
    (work) => work?.gone ?? (work?.landed ? "landed" : work?.commit?.sha),
  );
  if (!conflict.scanned) return shas.join();
  // Work on a shared branch is judged as that branch stands, which its completions do not show.
  const tips = conflict.subject.sides.map(({ ref }) =>
    git?.view.refs.oid(requestFor(git.view.refs, ref, "in-flight").fullName ?? ""),
  );
  const completions = sides.flatMap(({ completed }) =>
    completed.map(({ commit, signal }) => commit?.sha ?? signal?.timestamp),
  );
  return [...shas, ...tips, ...completions, epoch].join();
}
