import type { Actor } from "../model/access.js";
import { SERVICE_ACTOR } from "../model/access.js";
import type { Block, BlockQuery } from "../model/block.js";
import { DeconflictError } from "../model/errors.js";
import type { Finding } from "../model/finding.js";
import { LIMITS } from "../model/limits.js";
import { type Page, toPage } from "../model/page.js";
import type { Clock } from "../model/settings.js";
import type { Task } from "../model/task.js";
import { isActive, isFinished } from "../model/task.js";
import type { StoredConflict } from "../store/conflict-row.js";
import type { Store } from "../store/store.js";
import type { ClaimIndex } from "../tasks/claims/claim-index.js";
import type { TaskSet } from "../tasks/task-set.js";

/** Holds tasks back and lets them go. Every change is made in its caller's transaction. */
export class Blocks {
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
      if (shared === undefined || sideTasks(conflict).includes(task.id)) return [];
      return [blockedFinding(task.id, coversFile(shared, conflict), conflict)];
    });
  }

  /** Brings every blocking conflict's blocks up to a changed task set. */
  follow(repo: string, tasks: TaskSet, previous: TaskSet): void {
    const conflicts = this.store.conflicts.blocking(repo);
    const started = conflicts.length > 0 ? tasks.indexOf(claimsBegunSince(previous, tasks)) : undefined;
    for (const conflict of conflicts) this.extend(conflict, tasks, started);
  }

  /** Work that was under way before a conflict is not held back by its files; the claims in `started` are. */
  extend(conflict: StoredConflict, tasks: TaskSet, started?: ClaimIndex): void {
    const { conflict_id, repo, finding } = conflict;
    const isFixer = (task: Task) => this.#isFixer(repo, task);
    const isFree = ({ wp_id, via }: Block) => {
      const task = tasks.get(wp_id);
      return task !== undefined && (task.resolves.includes(conflict_id) || (via === "" && isFixer(task)));
    };
    const current = this.store.blocks.find({ conflict_id });
    const freed = current.filter(isFree);
    this.#remove(freed, "the task is meant to fix a conflict", SERVICE_ACTOR);

    const held = current.filter((block) => !freed.includes(block)).map(({ wp_id }) => wp_id);
    const covering = [tasks.unstartedClaims, started].flatMap((claims) => [...(claims?.covering(finding.files) ?? [])]);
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

  lift(conflictId: string, reason: string, actor: Actor): void {
    this.#remove(this.store.blocks.find({ conflict_id: conflictId }), reason, actor);
  }

  #isFixer(repo: string, { resolves }: Task): boolean {
    return resolves.some((id) => this.store.conflicts.get(id)?.repo === repo);
  }

  #remove(blocks: Block[], reason: string, actor: Actor): void {
    if (!blocks[0]) return;
    const { repo, blocking_conflict_id: conflict_id } = blocks[0];
    const task_ids = blocks.map(({ wp_id }) => wp_id).sort();
    for (const id of task_ids) this.store.blocks.remove(conflict_id, id);
    const data = { unblocked_wp_ids: task_ids, reason };
    this.store.events.append({ repo, type: "task.unblocked", actor, task_ids, conflict_id, data });
  }
}

function sideTasks({ subject }: StoredConflict): string[] {
  return subject.sides.flatMap((side) => side.task_id ?? []);
}

function coversFile(path: string, { conflict_id }: StoredConflict): string {
  return `its claim covers ${path}, a file of conflict ${conflict_id}`;
}

/** What the tasks in progress claim now and did not before. */
function claimsBegunSince(previous: TaskSet, tasks: TaskSet): Pick<Task, "id" | "files">[] {
  return tasks.active.flatMap(({ id, status, files }) => {
    const before = previous.get(id);
    const held = before && isActive(before) ? before.files : [];
    if (status !== "in_progress" || held === files) return [];
    const known = new Set(held);
    return [{ id, files: files.filter((file) => !known.has(file)) }];
  });
}

/** The tasks that a conflict must hold back, besides those `held`. `covering` gives the claims on its files. */
function reachOf(conflict: StoredConflict, tasks: TaskSet, held: string[], covering: [string, string[]][]) {
  const { conflict_id } = conflict;
  const sides = sideTasks(conflict);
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
  };
}
