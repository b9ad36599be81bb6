import type { WorkPaths } from "../../judge/claims.js";
import { compareClaims } from "../../judge/claims.js";
import { sharedClaim } from "../../judge/findings/claim-overlap.js";
import { DeconflictError } from "../../model/errors.js";
import type { EventBody } from "../../model/event.js";
import { type Finding, isConflict, type Warning } from "../../model/finding.js";
import { LIMITS } from "../../model/limits.js";
import { type ClaimRequest, isActive, isFinished, type Lease, type Task } from "../../model/task.js";
import { TaskSet } from "../../tasks/task-set.js";
import { claimOf } from "../../work/work.js";
import { releaseEvent, type TaskBoard } from "./board.js";

type Claim = Pick<ClaimRequest, "owner" | "branch" | "ttl_seconds" | "strict"> & { files: string[] };

/** Checks and starts a task. It is synchronous, which is what makes it atomic. `changes` are those of the other work in flight. */
export function takeLease(
  board: TaskBoard,
  task: Task,
  claim: Claim,
  changes: WorkPaths[],
  now: Date,
): { lease: Lease; findings: Finding[]; warnings: Warning[] } {
  const { owner, files } = claim;
  const held = board.state.leases.get(task.id);
  refuseUnavailable(task, owner);
  // An overlap that a later task set brought must not cost the holder its lease, so a renewal answers only for new files.
  const own = new Set(held?.files);
  const added = files.filter((file) => !own.has(file));
  const stored = board.obstaclesOf(task.id).filter(isConflict);
  const blocks =
    stored.length > 0
      ? stored
      : board
          .obstaclesTo(task, isActive(task) ? added.filter((file) => !task.files.includes(file)) : added)
          .filter(isConflict);
  if (blocks[0]) throw new DeconflictError("task_blocked", blocks[0].description, { findings: blocks });
  const claimed = overlapsOf(board, task, owner, added);
  const question = {
    candidate: claimOf({ ...task, owner }),
    files: added,
    changed: [],
    inFlight: changes,
    isOwnBranch: () => true,
  };
  const changed = [...compareClaims({ tasks: TaskSet.EMPTY, policy: board.policy }, question).values()];
  const findings = [...claimed, ...changed].slice(0, LIMITS.claimFindings);
  const obstacles = (claim.strict ? [...claimed, ...changed] : claimed)
    .filter(isConflict)
    .slice(0, LIMITS.claimFindings);
  if (obstacles[0]) {
    const hint = "wait for that task, or narrow the claim";
    throw new DeconflictError("claim_overlap", obstacles[0].description, { hint, findings: obstacles });
  }

  const branch = claim.branch ?? held?.branch;
  const expires_at = new Date(now.getTime() + claim.ttl_seconds * 1000).toISOString();
  const lease: Lease = { owner, files, branch, claimed_at: held?.claimed_at ?? now.toISOString(), expires_at };
  const onlyRenewed = held && added.length === 0 && files.length === own.size && branch === held.branch;
  const event: EventBody = {
    type: "task.claimed",
    actor: owner,
    task_ids: [task.id],
    data: { owner, files, branch, expires_at },
  };
  board.change({ leases: new Map(board.state.leases).set(task.id, lease) }, onlyRenewed ? [] : [event]);
  const notes = findings.map(({ rule, description }) => ({ code: rule, message: description }));
  return { lease, findings, warnings: [...notes, ...caveatsOf(board.tasks, task, files)] };
}

export function dropLease(board: TaskBoard, task: Task, owner: string | undefined): void {
  const leases = new Map(board.state.leases);
  const lease = leases.get(task.id);
  if (!lease) return;
  if (owner !== undefined && owner !== lease.owner) throw heldBy(task);
  leases.delete(task.id);
  board.change({ leases }, [releaseEvent(task.id, lease, "released", owner ?? "")]);
}

function refuseUnavailable(task: Task, owner: string): void {
  if (isFinished(task))
    throw new DeconflictError("task_finished", `task ${task.id} is ${task.status}`, { findings: [] });
  if (isActive(task) && task.owner && task.owner !== owner) throw heldBy(task);
  if (task.status === "blocked") {
    throw new DeconflictError("task_blocked", `the status of task ${task.id} is blocked`, { findings: [] });
  }
}

function heldBy({ id, owner }: Task): DeconflictError {
  return new DeconflictError("task_held", `task ${id} is held by ${owner}`, { findings: [] });
}

function overlapsOf({ tasks, policy }: TaskBoard, task: Task, owner: string, files: string[]): Finding[] {
  const others = [...tasks.claims.against(files)].filter(([id]) => id !== task.id);
  return policy.apply(others.map(([id, shared]) => sharedClaim(tasks.get(id) as Task, { ...task, owner }, shared)));
}

function caveatsOf(tasks: TaskSet, { id, blocked_by }: Task, files: string[]): Warning[] {
  const awaited = blocked_by.filter((other) => tasks.get(other) && tasks.get(other)?.status !== "completed");
  const warnings: Warning[] = [];
  if (files.length === 0)
    warnings.push({ code: "no_files", message: `task ${id} claims no files, so nothing was checked` });
  if (awaited.length > 0) {
    warnings.push({ code: "unmet_dependency", message: `task ${id} still waits for ${awaited.join(", ")}` });
  }
  return warnings;
}
