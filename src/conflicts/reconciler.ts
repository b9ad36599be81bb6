import { LRUCache } from "lru-cache";
import { isolating } from "../base/batch.js";
import { groupBy, uniqueBy, zip } from "../base/collections.js";
import type { ProblemLog } from "../base/problem-log.js";
import type { View } from "../git/index.js";
import { requestFor } from "../git/index.js";
import type { RepoContext } from "../judge/inquiry.js";
import type { Side, Subject } from "../model/conflict.js";
import type { DeconflictError } from "../model/errors.js";
import { asDeconflictError, failed, orThrow, succeeds } from "../model/errors.js";
import type { ScanSettings } from "../model/settings.js";
import type { KeptConflict } from "../store/conflicts.js";
import type { TaskSet } from "../tasks/task-set.js";
import type { Followed } from "../work/follow.js";
import { followSides, mayExist } from "../work/follow.js";
import type { Survey } from "../work/survey.js";
import type { ConflictLedger } from "./ledger.js";
import type { FollowedConflict } from "./rulings.js";
import { ruleOn } from "./rulings.js";

export interface ReconcileScope {
  conflicts: KeptConflict[];
  /** Also those whose sides, base and tasks are as they were at the last ruling. */
  evenIfUnmoved?: boolean;
}

/** Decides whether one repository's stored conflicts still hold, whoever found them. One that cannot be inspected stays as it is. */
export class Reconciler {
  /** What each conflict was last ruled on. */
  #ruledOn = new LRUCache<string, string>({ max: 50_000 });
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
  async reconcile(
    context: RepoContext,
    view: View | undefined,
    { conflicts, evenIfUnmoved }: ReconcileScope,
  ): Promise<void> {
    if (context.tasks !== this.#tasks) this.unsettle();
    this.#tasks = context.tasks;
    const epoch = this.#epoch;
    const errors: DeconflictError[] = [];
    const live = conflicts.filter(
      ({ status, subject }) => status === "open" || subject.sides.every((side) => mayExist(context, view, side)),
    );

    for (const group of groupBy(live, (conflict) => `${conflict.scanned} ${ownBase(view, conflict) ?? ""}`).values()) {
      const survey = await surveyFor(context, view, group[0] as KeptConflict).catch(asDeconflictError);
      const followed = failed(survey) ? [survey] : await isolating(group, (batch) => follow(survey, batch));
      errors.push(...followed.filter(failed));
      if (failed(survey)) continue;
      const moved = followed.filter(succeeds).filter((each) => {
        const { conflict_id, scanned, subject, status } = each.conflict;
        const asStored =
          scanned || status !== "open" ? "" : [subject.base, ...subject.sides].map((side) => side?.sha).join();
        return evenIfUnmoved || standingOf(survey, each, epoch) !== (this.#ruledOn.get(conflict_id) ?? asStored);
      });
      const rulings = await ruleOn(
        { ...survey, windowMs: this.settings.windowMs, findingOf: (id) => this.ledger.get(id) },
        moved,
        (error) => errors.push(error),
      );
      for (const [each, ruling] of rulings) {
        if (
          this.ledger.settle(each.conflict, ruling, { tasks: this.currentTasks(), autoClear: this.settings.autoClear })
        )
          this.#ruledOn.set(each.conflict.conflict_id, standingOf(survey, each, epoch));
      }
    }
    if (errors[0]) this.problems.report(errors[0]);
    else if (evenIfUnmoved) this.problems.recovered();
  }

  /** A check or a scan has just written these, perhaps from refs that have moved since it read them. */
  forget(conflictIds: Iterable<string>): void {
    for (const id of conflictIds) this.#ruledOn.delete(id);
  }
}

export function isAgainstBase({ base, sides: [first] }: Subject): boolean {
  return first.task_id === undefined && first.ref === base?.ref;
}

/** The base that a check named. One that was a commit id never moves, and one that was deleted is no more: the base branch stands in. */
function ownBase(view: View | undefined, { scanned, subject }: KeptConflict): string | undefined {
  const ref = subject.base?.ref;
  return view && ref && !scanned && requestFor(view.refs, ref, "base").fullName ? ref : undefined;
}

async function surveyFor(
  context: RepoContext,
  view: View | undefined,
  conflict: KeptConflict,
): Promise<RepoContext & Survey> {
  if (!view) return context;
  const name = ownBase(view, conflict);
  const [named] = name ? await view.resolve([requestFor(view.refs, name, "in-flight")]) : [];
  return { ...context, git: { view, base: named ? orThrow(named) : await context.repo.base(view) } };
}

/** Where the sides of each conflict stand now. The conflicts have one base, and are all scanned or all not. */
async function follow(survey: Survey, conflicts: KeptConflict[]): Promise<FollowedConflict[]> {
  const { git } = survey;
  const scanned = conflicts[0]?.scanned ?? false;
  const keyOf = ({ ref, task_id, agent }: Side) => JSON.stringify([ref, task_id, agent]);
  const sides = uniqueBy(
    conflicts.flatMap(({ subject }) => subject.sides.slice(isAgainstBase(subject) ? 1 : 0)),
    keyOf,
  );
  const followed = new Map(zip(sides.map(keyOf), await followSides(survey, sides, scanned)));
  return conflicts.map((conflict) => {
    const [first, second] = conflict.subject.sides.map((side) => followed.get(keyOf(side))) as [Followed, Followed];
    if (!git || !isAgainstBase(conflict.subject)) return { conflict, sides: [first, second] };
    const isDeleted = !scanned && ownBase(git.view, conflict) === undefined;
    return {
      conflict,
      sides: [{ work: isDeleted ? { ...git.base, gone: "deleted" } : git.base, completed: [], replaced: [] }, second],
    };
  });
}

/** All that a ruling depends on. */
function standingOf({ git }: Survey, { conflict, sides }: FollowedConflict, epoch: number): string {
  const shas = [git?.base, ...sides.map(({ work }) => work)].map((work) => (work?.gone ? "gone" : work?.commit?.sha));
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
