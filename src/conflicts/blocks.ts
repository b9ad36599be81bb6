import { isDeepStrictEqual } from "node:util";
import { compareText } from "../base/collections.js";
import type { Actor } from "../model/access.js";
import { SERVICE_ACTOR } from "../model/access.js";
import type { Block, BlockQuery } from "../model/block.js";
import { everySide } from "../model/conflict.js";
import { DeconflictError } from "../model/errors.js";
import type { Finding } from "../model/finding.js";
import { LIMITS } from "../model/limits.js";
import { type Page, toPage } from "../model/page.js";
import type { Clock } from "../model/settings.js";
import type { Task } from "../model/task.js";
import { isActive, isFinished } from "../model/task.js";
import type { StoredConflict } from "../store/conflict-row.js";
import type { Store } from "../store/store.js";
import { isUnstarted, type TaskSet } from "../tasks/task-set.js";

/** The files of a conflict that each task's claim covers. */
type Covering = Map<string, string[]>;

/** The unstarted claims of one task set that cover some files. It rests on nothing stored, so a rollback leaves it true. */
interface KnownCovering {
  files: string[];
  tasks: TaskSet;
  covering: Covering;
}

/** Holds tasks back and lets them go. Every change is made in its caller's transaction. */
export class Blocks {
  readonly #unstarted = new Map<string, KnownCovering>();
  /** By conflict: what its blocks were last brought up to. A set whose change was rolled back is never followed from. */
  readonly #followed = new Map<string, { tasks: TaskSet; files: string[]; sides: string[] }>();

  constructor(
    private readonly store: Store,
    private readonly clock: Clock,
  ) {}

  list(query: Partial<BlockQuery>): Page<Block> {
    const { repo, conflict_id, after = "0", limit = LIMITS.defaultPageSize } = query;
    if (!/^\d{1,15}$/.test(after)) {
      throw new DeconflictError("invalid_request", "after must be the `next` of a page of blocks", { field: "after" });
    }
    const filter = { repo, conflict_id, wp_id: query.wp_id ?? query.task_id };
    const page = toPage(this.store.blocks.page(filter, Number(after), limit + 1), limit, (row) => String(row.position));
    return { items: page.items.map(({ block }) => block), next: page.next };
  }

  on(repo: string, taskId: string): Block[] {
    return this.store.blocks.find({ repo, wp_id: taskId });
  }

  heldBy(conflictId: string): string[] {
    return this.store.blocks
      .find({ conflict_id: conflictId })
      .map(({ wp_id }) => wp_id)
      .sort();
  }

  /** One `blocked` finding for each conflict that holds a task back. */
  findings(repo: string, taskId: string): Finding[] {
    return this.on(repo, taskId).map(({ blocking_conflict_id: id, reason }) =>
      blockedFinding(taskId, reason, this.store.conflicts.get(id) as StoredConflict),
    );
  }

  /** The same for files that a task asks for. Nothing is stored, since the claim is refused. */
  findingsOnFiles(repo: string, task: Task, files: string[], tasks: TaskSet): Finding[] {
    const conflicts = files.length > 0 && !this.#isFixer(repo, task) ? this.store.conflicts.blocking(repo) : [];
    const claim = conflicts.length > 0 ? tasks.indexOf([{ id: task.id, files }]) : undefined;
    return conflicts.flatMap((conflict) => {
      const [shared] = claim?.covering(conflict.finding.files).get(task.id) ?? [];
      if (shared === undefined || sideTasks(conflict, tasks).includes(task.id)) return [];
      return [blockedFinding(task.id, coversFile(shared, conflict), conflict)];
    });
  }

  /** Brings every blocking conflict's blocks up to a changed task set. */
  follow(repo: string, tasks: TaskSet, previous: TaskSet): void {
    const conflicts = this.store.conflicts.blocking(repo);
    if (conflicts.length === 0) return;
    const changed = tasksAmong(tasks.changedSince(previous), tasks);
    const started = tasks.indexOf(claimsBegunSince(previous, changed));
    const touchesAll = tasks.mayWidenGlobs || changed.some((task) => rewires(previous.get(task.id), task));
    for (const conflict of conflicts) {
      const { conflict_id, finding } = conflict;
      const now = { tasks, files: finding.files, sides: sideTasks(conflict, tasks) };
      const last = this.#followed.get(conflict_id);
      const unstarted = this.#unstartedOn(conflict, tasks);
      const begun = started.covering(finding.files);
      const isCurrent = last?.tasks === previous && isDeepStrictEqual([last.files, last.sides], [now.files, now.sides]);
      const mayDiffer = !isCurrent || touchesAll || begun.size > 0 || changed.some(({ id }) => unstarted.has(id));
      if (mayDiffer) this.extend(conflict, tasks, begun);
      if (!mayDiffer || !this.#awaitsFixer(conflict_id, tasks)) this.#followed.set(conflict_id, now);
    }
  }

  /** Work that was under way before a conflict is not held back by its files; the claims in `begun` are. */
  extend(conflict: StoredConflict, tasks: TaskSet, begun: Covering = new Map()): void {
    const { conflict_id, repo, finding } = conflict;
    this.#followed.delete(conflict_id);
    const isFixer = (task: Task) => this.#isFixer(repo, task);
    const isFree = ({ wp_id, via }: Block) => {
      const task = tasks.get(wp_id);
      return task !== undefined && (task.resolves.includes(conflict_id) || (via === "" && isFixer(task)));
    };
    const current = this.store.blocks.find({ conflict_id });
    const freed = current.filter(isFree);
    this.#remove(freed, "the task is meant to fix a conflict", SERVICE_ACTOR);

    const held = current.filter((block) => !freed.includes(block)).map(({ wp_id }) => wp_id);
    const unstarted = [...this.#unstartedOn(conflict, tasks)].sort(([a], [b]) => compareText(a, b));
    const covering = [...unstarted, ...begun];
    const reached = reachOf(
      conflict,
      tasks,
      held,
      covering.filter(([id]) => !isFixer(tasks.get(id) as Task)),
    );
    if (reached.length === 0) return;
    const timestamp = this.clock().toISOString();
    for (const block of reached)
      this.store.blocks.add({ ...block, blocking_conflict_id: conflict_id, timestamp, repo });
    const task_ids = reached.map(({ wp_id }) => wp_id).sort();
    const data = { blocked_wp_ids: task_ids, reason: finding.description };
    this.store.events.append({ repo, type: "task.blocked", actor: SERVICE_ACTOR, task_ids, conflict_id, data });
  }

  /** Moves the blocks of tasks whose ids have changed. Nothing is freed or held anew, so there is no event. */
  rename(repo: string, renames: ReadonlyMap<string, string>): void {
    const blocks = this.store.blocks.find({ repo }).filter(({ wp_id, via }) => renames.has(wp_id) || renames.has(via));
    for (const block of blocks) {
      const [wp_id, via] = [renames.get(block.wp_id) ?? block.wp_id, renames.get(block.via) ?? block.via];
      for (const id of [block.wp_id, wp_id]) this.store.blocks.remove(block.blocking_conflict_id, id);
      this.store.blocks.add({ ...block, wp_id, via });
    }
  }

  lift(conflictId: string, reason: string, actor: Actor): void {
    this.#unstarted.delete(conflictId);
    this.#followed.delete(conflictId);
    this.#remove(this.store.blocks.find({ conflict_id: conflictId }), reason, actor);
  }

  /** Reads every claim once for a conflict's files, and from then on only those that have changed. */
  #unstartedOn({ conflict_id, finding: { files } }: StoredConflict, tasks: TaskSet): Covering {
    const last = this.#unstarted.get(conflict_id);
    const known =
      last && isDeepStrictEqual(last.files, files) && !last.tasks.mayWidenGlobs && !tasks.mayWidenGlobs
        ? last
        : undefined;
    const covering = known?.covering ?? tasks.unstartedClaims.covering(files);
    const ids = known ? tasks.changedSince(known.tasks) : [];
    const changed = tasks.indexOf(tasksAmong(ids, tasks).filter(isUnstarted)).covering(files);
    for (const id of ids) covering.delete(id);
    for (const [id, shared] of changed) covering.set(id, shared);
    this.#unstarted.set(conflict_id, { files, tasks, covering });
    return covering;
  }

  /** Whether a held task names a conflict that is not stored yet. That one's arrival frees it, with no change to the task. */
  #awaitsFixer(conflict_id: string, tasks: TaskSet): boolean {
    return this.store.blocks.find({ conflict_id }).some(({ wp_id, via }) => !via && tasks.get(wp_id)?.resolves.length);
  }

  #isFixer(repo: string, { resolves }: Task): boolean {
    return resolves.some((id) => this.store.conflicts.get(id)?.repo === repo);
  }

  #remove(blocks: Block[], reason: string, actor: Actor): void {
    if (!blocks[0]) return;
    const { repo, blocking_conflict_id: conflict_id } = blocks[0];
    const task_ids = blocks.map(({ wp_id }) => wp_id).sort();
    for (const id of task_ids) this.store.blocks.remove(conflict_id, id);
    const held = new Set(task_ids.filter((wp_id) => this.store.blocks.page({ repo, wp_id }, 0, 1).length > 0));
    const freed_wp_ids = task_ids.filter((id) => !held.has(id));
    const data = { unblocked_wp_ids: task_ids, freed_wp_ids, still_blocked_wp_ids: [...held], reason };
    this.store.events.append({ repo, type: "task.unblocked", actor, task_ids, conflict_id, data });
  }
}

function sideTasks({ subject }: StoredConflict, tasks: TaskSet): string[] {
  return everySide(subject).flatMap(({ task_id }) => (task_id === undefined ? [] : tasks.idOf(task_id)));
}

/** A task that is named by both of its ids comes once. */
function tasksAmong(ids: string[], tasks: TaskSet): Task[] {
  return [...new Set(ids.flatMap((id) => tasks.get(id) ?? []))];
}

function coversFile(path: string, { conflict_id }: StoredConflict): string {
  return `its claim covers ${path}, a file of conflict ${conflict_id}`;
}

/** Whether a change to a task can add or lift a block, whatever files it claims. */
function rewires(before: Task | undefined, now: Task): boolean {
  const linksOf = (task?: Task) => [task?.blocked_by ?? [], task?.resolves ?? []];
  return !isDeepStrictEqual(linksOf(before), linksOf(now)) || (!!before && isFinished(before) && !isFinished(now));
}

/** What the tasks in progress claim now and did not before. */
function claimsBegunSince(previous: TaskSet, changed: Task[]): Pick<Task, "id" | "files">[] {
  return changed.flatMap(({ id, former_id = id, status, files }) => {
    const before = previous.get(id) ?? previous.get(former_id);
    const held = before && isActive(before) ? before.files : [];
    if (status !== "in_progress" || held === files) return [];
    const known = new Set(held);
    return [{ id, files: files.filter((file) => !known.has(file)) }];
  });
}

/** The tasks that a conflict must hold back, besides those `held`. `covering` gives the claims on its files. */
function reachOf(conflict: StoredConflict, tasks: TaskSet, held: string[], covering: [string, string[]][]) {
  const { conflict_id } = conflict;
  const sides = sideTasks(conflict, tasks);
  const reached: Pick<Block, "wp_id" | "reason" | "via">[] = [];
  const seen = new Set([...sides, ...held]);
  const visit = (task: Task, via: string, reason: string) => {
    if (seen.has(task.id)) return;
    seen.add(task.id);
    if (!isFinished(task) && !task.resolves.includes(conflict_id)) reached.push({ wp_id: task.id, via, reason });
  };
  // A set visits what is added to it meanwhile, which makes this transitive.
  const spread = () => {
    for (const id of seen) {
      const why = sides.includes(id) ? `a side of conflict ${conflict_id}` : `which waits on conflict ${conflict_id}`;
      for (const dependent of tasks.dependentsOf(id)) visit(dependent, id, `depends on task ${id}, ${why}`);
    }
  };

  spread();
  for (const [id, [shared = ""]] of covering) visit(tasks.get(id) as Task, "", coversFile(shared, conflict));
  spread();
  return reached;
}

function blockedFinding(taskId: string, reason: string, { conflict_id, finding }: StoredConflict): Finding {
  return {
    type: "claim",
    rule: "blocked",
    severity: "high",
    description: `task ${taskId} is blocked: ${reason}`,
    files: finding.files,
    refs: [],
    task_ids: [taskId],
    symbol: conflict_id,
    evidence: [],
    recommendation: `Wait until a person resolves conflict ${conflict_id}`,
    actions: [],
  };
}
