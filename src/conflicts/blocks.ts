import { SERVICE_ACTOR } from "../model/access.js";
import type { Block, BlockQuery } from "../model/block.js";
import { DeconflictError } from "../model/errors.js";
import type { Finding } from "../model/finding.js";
import { LIMITS } from "../model/limits.js";
import { type Page, toPage } from "../model/page.js";
import type { Clock } from "../model/settings.js";
import type { Task } from "../model/task.js";
import type { StoredConflict } from "../store/conflict-row.js";
import type { Store } from "../store/store.js";
import type { TaskSet } from "../tasks/task-set.js";
import { reachOf } from "./block-reach.js";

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
    return this.on(repo, taskId).map(({ blocking_conflict_id: id, reason }) => ({
      type: "claim",
      rule: "blocked",
      severity: "high",
      description: `task ${taskId} is blocked: ${reason}`,
      files: this.store.conflicts.get(id)?.finding.files ?? [],
      refs: [],
      task_ids: [taskId],
      symbol: id,
      evidence: [],
      recommendation: `Wait until a person resolves conflict ${id}`,
    }));
  }

  /** Brings every blocking conflict's blocks up to a changed task set. */
  follow(repo: string, tasks: TaskSet): void {
    for (const conflict of this.store.conflicts.blocking(repo)) this.extend(conflict, tasks);
  }

  extend({ conflict_id, repo, subject, finding }: StoredConflict, tasks: TaskSet): void {
    const isFixer = ({ resolves }: Task) => resolves.some((id) => this.store.conflicts.get(id)?.repo === repo);
    const isFree = ({ wp_id, via }: Block) => {
      const task = tasks.get(wp_id);
      return task !== undefined && (task.resolves.includes(conflict_id) || (via === "" && isFixer(task)));
    };
    const current = this.store.blocks.find({ conflict_id });
    const freed = current.filter(isFree);
    this.#remove(freed, "the task is meant to fix a conflict", SERVICE_ACTOR);

    const held = current.filter((block) => !freed.includes(block)).map(({ wp_id }) => wp_id);
    const sides = subject.sides.flatMap((side) => side.task_id ?? []);
    const reached = reachOf({ conflictId: conflict_id, sides, files: finding.files, held }, tasks, isFixer);
    if (reached.length === 0) return;
    const timestamp = this.clock().toISOString();
    for (const block of reached)
      this.store.blocks.add({ ...block, blocking_conflict_id: conflict_id, timestamp, repo });
    const task_ids = reached.map(({ wp_id }) => wp_id).sort();
    const data = { blocked_wp_ids: task_ids, reason: finding.description };
    this.store.events.append({ repo, type: "task.blocked", actor: SERVICE_ACTOR, task_ids, conflict_id, data });
  }

  lift(conflictId: string, reason: string, actor: string): void {
    this.#remove(this.store.blocks.find({ conflict_id: conflictId }), reason, actor);
  }

  #remove(blocks: Block[], reason: string, actor: string): void {
    if (!blocks[0]) return;
    const { repo, blocking_conflict_id: conflict_id } = blocks[0];
    const task_ids = blocks.map(({ wp_id }) => wp_id).sort();
    for (const id of task_ids) this.store.blocks.remove(conflict_id, id);
    const data = { unblocked_wp_ids: task_ids, reason };
    this.store.events.append({ repo, type: "task.unblocked", actor, task_ids, conflict_id, data });
  }
}
