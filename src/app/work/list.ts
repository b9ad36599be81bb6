import { append, compareText, zip } from "../../base/collections.js";
import type { ConflictLedger } from "../../conflicts/ledger.js";
import type { View } from "../../git/index.js";
import { everySide } from "../../model/conflict.js";
import type { Attempt } from "../../model/errors.js";
import { asDeconflictError, DeconflictError, failed } from "../../model/errors.js";
import { LIMITS } from "../../model/limits.js";
import type { Page } from "../../model/page.js";
import { toPage } from "../../model/page.js";
import type { WorkItem, WorkQuery } from "../../model/work.js";
import { plainBranch } from "../../tasks/task-set.js";
import { allTasksOf } from "../../work/handover.js";
import { trackingOf } from "../../work/in-flight.js";
import { changedPaths } from "../../work/landing.js";
import type { KeptWork } from "../../work/survey.js";
import { byTarget } from "../../work/targets.js";
import type { TrackedWork } from "../../work/tracked.js";
import { workByName } from "../../work/tracked.js";
import type { Work } from "../../work/work.js";
import { hasCommit } from "../../work/work.js";
import type { Repos } from "../repos.js";
import type { RepoRuntime } from "../runtime.js";

/** Lists the work in the served repositories, as it is now. It stores nothing. */
export class WorkList {
  constructor(private readonly deps: { repos: Repos; ledger: ConflictLedger }) {}

  /** One page, by repository and then by ref. */
  async list(query: Partial<WorkQuery>): Promise<Page<WorkItem>> {
    const { repos } = this.deps;
    const { limit = LIMITS.defaultPageSize, after } = query;
    const name = await repos.filter(query);
    const runtimes = repos.all.filter((runtime) => runtime.repo.git && (name === undefined || runtime.name === name));
    const keyOf = ({ repo, ref, work_id }: WorkItem) => `${repo}\0${ref}\0${work_id}`;
    const start = after === undefined ? "" : Buffer.from(after, "base64url").toString();
    if (after !== undefined && !/\0wk-[0-9a-f]+$/.test(start)) {
      throw new DeconflictError("invalid_request", "after must be the `next` of a page of work", { field: "after" });
    }
    const items = (await Promise.all(runtimes.map((runtime) => this.#itemsOf(runtime, query)))).flat();
    const sorted = items.filter((item) => keyOf(item) > start).sort((a, b) => compareText(keyOf(a), keyOf(b)));
    return toPage(sorted, limit, (item) => Buffer.from(keyOf(item)).toString("base64url"));
  }

  async #itemsOf(
    runtime: RepoRuntime,
    { state = "in_flight", task_id, agent }: Partial<WorkQuery>,
  ): Promise<WorkItem[]> {
    const read = async (view: View) => {
      const tracking = await trackingOf(runtime.context(), view, { thorough: state !== "in_flight" });
      const wanted = (tracking?.works ?? []).filter(
        ({ record, ...work }) =>
          record &&
          (state === "all" || work.state === state) &&
          (task_id === undefined || allTasksOf(record).includes(task_id)) &&
          (agent === undefined || record.agent === agent),
      );
      const unlanded = wanted.filter((work) => work.state !== "landed").filter(hasCommit) as (TrackedWork & Work)[];
      const changed = new Map<TrackedWork, Attempt<string[]>>();
      for (const { works, ...git } of tracking ? await byTarget(runtime.repo, { ...tracking, works: unlanded }) : []) {
        for (const [work, paths] of zip(works, await changedPaths(git, works as Work[]))) changed.set(work, paths);
      }
      const conflicts = this.#conflictsOf(runtime.name, tracking?.works ?? []);
      return wanted.map((work) => ({
        ...itemOf(runtime.name, tracking?.base.label ?? "", work, changed.get(work) ?? [], conflicts.get(work) ?? []),
        compared: runtime.follower.hasCompared(work),
      }));
    };
    return runtime.repo.view(read).catch((cause) => {
      throw new DeconflictError(
        "unavailable",
        `cannot read '${runtime.name}': ${asDeconflictError(cause).explanation}`,
        { cause },
      );
    });
  }

  #conflictsOf(repo: string, works: TrackedWork[]): Map<TrackedWork | undefined, string[]> {
    const { ledger } = this.deps;
    const byName = workByName(works);
    const conflicts = new Map<TrackedWork | undefined, string[]>();
    for (const { conflict_id, subject } of [...ledger.open(repo), ...ledger.openBetweenClaims(repo)]) {
      for (const { ref } of everySide(subject)) append(conflicts, byName.get(plainBranch(ref)), conflict_id);
    }
    return conflicts;
  }
}

function itemOf(
  repo: string,
  base: string,
  work: TrackedWork,
  changed: Attempt<string[]>,
  conflictIds: string[],
): Omit<WorkItem, "compared"> {
  const record = work.record as KeptWork;
  const { sha, agent = "", moved_at } = record;
  const errors = [work.state === "in_flight" ? work.error : undefined, changed].filter(failed);
  return {
    work_id: work.id,
    repo,
    ref: work.ref,
    sha,
    state: work.state,
    uncommitted: work.head !== undefined,
    worktree: work.checkout?.path ?? "",
    task_ids: allTasksOf(record),
    agent,
    pull_request: record.pull?.number ?? null,
    pull_request_url: record.pull?.url ?? "",
    target: work.target ?? base,
    changed_files: failed(changed) ? 0 : changed.length,
    conflict_ids: [...new Set(conflictIds)],
    moved_at: new Date(moved_at).toISOString(),
    warnings: [...(work.warnings ?? []), ...errors.map(({ code, explanation }) => ({ code, message: explanation }))],
  };
}
