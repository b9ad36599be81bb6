import { setImmediate as nextTurn } from "node:timers/promises";
import { sharedClaim } from "../judge/findings/claim-overlap.js";
import type { Policy } from "../judge/policy.js";
import type { Side, Sighting } from "../model/conflict.js";
import { isConflict } from "../model/finding.js";
import type { ClaimPair, Task } from "../model/task.js";
import type { Store } from "../store/store.js";
import type { TaskSet } from "../tasks/task-set.js";
import { claimOf, sideOf } from "../work/work.js";
import { conflictId } from "./identity.js";
import type { ConflictLedger } from "./ledger.js";

/** How many conflicts one transaction changes, so that a set with thousands of pairs stalls no other request. */
const SLICE = 100;

/** What the ledger was last told about a pair. */
interface Recorded {
  a: string;
  b: string;
  signature: string;
  conflictId: string | undefined;
}

/** A change to the ledger. It returns what is recorded afterwards. */
type Step = { key: string; run(): Recorded | undefined };

/** Keeps the stored conflicts between claims equal to a task set's overlaps. */
export class ClaimConflicts {
  readonly #recorded = new Map<string, Recorded>();
  #steps: Step[] = [];

  constructor(
    private readonly repo: string,
    private readonly policy: Policy,
    private readonly store: Store,
    private readonly ledger: ConflictLedger,
  ) {
    for (const { conflict_id, subject } of ledger.openBetweenClaims(repo)) {
      const [a = "", b = ""] = subject.sides.map((side) => side.task_id);
      this.#recorded.set(keyOf(a, b), { a, b, signature: "", conflictId: conflict_id });
    }
  }

  /** Writes the first changes in the caller's transaction. Call the result once that has committed. */
  begin(tasks: TaskSet): () => void {
    const steps = this.#plan(tasks);
    const remember = this.#run(steps.slice(0, SLICE));
    return () => {
      remember();
      this.#steps = steps.slice(SLICE).reverse();
    };
  }

  /** Writes the changes that `begin` left over. */
  async finish(): Promise<void> {
    while (this.#steps.length > 0) {
      await nextTurn();
      const slice = this.#steps.slice(-SLICE).reverse();
      if (slice.length > 0) this.store.transaction(() => this.#run(slice))();
      this.#steps.length -= slice.length;
    }
  }

  /** What is left is planned again at the next start. */
  stop(): void {
    this.#steps = [];
  }

  #run(steps: Step[]): () => void {
    const results = steps.map((step) => [step.key, step.run()] as const);
    return () => {
      for (const [key, recorded] of results) {
        if (recorded) this.#recorded.set(key, recorded);
        else this.#recorded.delete(key);
      }
    };
  }

  #plan(tasks: TaskSet): Step[] {
    const { pairs, truncated } = tasks.overlaps;
    const steps: Step[] = [];
    const present = new Set<string>();
    for (const pair of pairs) {
      const key = keyOf(pair.task_a, pair.task_b);
      const sides = [pair.task_a, pair.task_b].map((id) => tasks.get(id)) as [Task, Task];
      const signature = JSON.stringify([pair.shared_files, sides.map(({ owner, branch }) => [owner, branch])]);
      present.add(key);
      if (this.#recorded.get(key)?.signature !== signature) {
        steps.push({ key, run: () => this.#see(key, pair, sides, signature) });
      }
    }
    for (const [key, recorded] of this.#recorded) {
      const reason = present.has(key) ? undefined : whyEnded(recorded, tasks, truncated);
      if (reason) steps.push({ key, run: () => void this.#clear(key, reason) });
    }
    return steps;
  }

  #see(
    key: string,
    { task_a: a, task_b: b, shared_files }: ClaimPair,
    sides: [Task, Task],
    signature: string,
  ): Recorded {
    const [first, second] = sides;
    const [finding] = this.policy.apply([sharedClaim(first, second, shared_files)]);
    if (!finding || !isConflict(finding)) {
      this.#clear(key, "the rule is low or off for the files that they share");
      return { a, b, signature, conflictId: undefined };
    }
    const sighting: Sighting = { finding, subject: { sides: [claimSide(first), claimSide(second)] } };
    this.ledger.record(this.repo, "tasks", [sighting]);
    return { a, b, signature, conflictId: conflictId(this.repo, sighting) };
  }

  #clear(key: string, reason: string): void {
    const id = this.#recorded.get(key)?.conflictId;
    if (id) this.ledger.clear(id, reason);
  }
}

function keyOf(a: string, b: string): string {
  return JSON.stringify([a, b]);
}

/** Undefined for a pair that still overlaps, and is only missing because the list was cut. */
function whyEnded({ a, b }: Recorded, tasks: TaskSet, truncated: boolean): string | undefined {
  const stopped = [a, b].find((id) => tasks.get(id)?.status !== "in_progress");
  if (stopped !== undefined) return `task ${stopped} is no longer in progress`;
  const holds = truncated && tasks.indexOf([a, b].map((id) => tasks.get(id) as Task)).pairs(1).pairs.length > 0;
  return holds ? undefined : "the claims no longer overlap";
}

function claimSide(task: Task): Side {
  return sideOf(claimOf(task), task.branch ?? "");
}
