import type { Change, Commit } from "../git/index.js";
import { WORKTREE } from "../git/index.js";
import type { Side } from "../model/conflict.js";
import type { DeconflictError } from "../model/errors.js";
import type { Warning } from "../model/finding.js";
import type { Signal } from "../model/scan.js";
import type { Task } from "../model/task.js";
import type { TaskSet } from "../tasks/task-set.js";

/** One piece of work, from its source to the verdict. The base is one too. */
export interface Work<Head extends Commit | undefined = Commit> {
  /** What answers call it: a ref as the caller wrote it, or `task:ID` for a claim. */
  name: string;
  commit: Head;
  /** Its last commit, when `commit` also holds uncommitted changes. */
  head?: Commit;
  /** The plain name of the branch, tag or worktree that it stands at, by which it can be followed. */
  label?: string;
  /** The branch that a worktree has checked out. */
  branch?: string;
  /** The full name of the ref, when a pattern found it. */
  matched?: string;
  taskId?: string;
  agent?: string;

  /** Why it has no commit. */
  error?: DeconflictError;
  warnings?: Warning[];
  /** Its task named the branch, so the task's claim stands in where that name is of no use. */
  hasClaim?: boolean;
  /** No active task, completion or request asks for it, so failing to read it is only a gap. */
  isOptional?: boolean;
  landed?: boolean;
  /** Why it will never land. */
  gone?: string;

  /** Its own change, once measured: the commit that it starts from, which may be a scratch commit, and the files. */
  start?: string;
  changes?: Change[];

  /** Set for a completion, as are the next three. */
  signal?: Signal;
  /** Completions with one `line` share a branch. */
  line?: string;
  /** Its commit also holds work that other tasks completed. */
  stacked?: boolean;
  /** The files that it declares and git cannot show. */
  unseen?: string[];
}

/** Work that may be only a claim, a signal, or a name that did not resolve. */
export type AnyWork = Work<Commit | undefined>;
export type MeasuredWork = Work & { start: string; changes: Change[] };

export function hasCommit(work: AnyWork): work is Work {
  return work.commit !== undefined;
}

export function isMeasured(work: AnyWork): work is MeasuredWork {
  return work.changes !== undefined;
}

/** The same work without its uncommitted changes. */
export function committedPart<Some extends AnyWork>(work: Some): Some {
  return work.head ? { ...work, commit: work.head, head: undefined } : work;
}

export function commitsOf(works: Work[]): Commit[] {
  return works.map(({ commit }) => commit);
}

export function pathsOf({ changes = [] }: AnyWork): string[] {
  return changes.map(({ path }) => path);
}

export function taskIdsOf(...works: AnyWork[]): string[] {
  return [...new Set(works.flatMap(({ taskId }) => taskId ?? []))];
}

export function taskRef(taskId: string): string {
  return `task:${taskId}`;
}

/** A task's claim, as work that has no commit. */
export function claimOf({ id, branch, owner }: Task): AnyWork {
  return { name: branch ?? taskRef(id), commit: undefined, taskId: id, agent: owner };
}

export function withTask<Some extends AnyWork>(work: Some, task: Task | undefined): Some {
  return task ? Object.assign({}, work, { taskId: task.id, agent: task.owner }) : work;
}

export function isWorktree({ label }: AnyWork): boolean {
  return label?.startsWith(WORKTREE) ?? false;
}

/** The branch that it is, or that it has checked out. */
export function branchOf(work: AnyWork): string | undefined {
  return isWorktree(work) ? work.branch : work.label;
}

/** A worktree and its own branch are one piece of work. Two worktrees on one branch are not. */
export function isSameWork(a: AnyWork, b: AnyWork): boolean {
  return isWorktree(a) !== isWorktree(b) && branchOf(a) !== undefined && branchOf(a) === branchOf(b);
}

/** The task whose work a ref holds. The base branch holds everyone's. */
export function taskOf(work: AnyWork, tasks: TaskSet, base?: Work): Task | undefined {
  const branch = branchOf(work);
  const onBranch = branch === base?.label ? undefined : tasks.onBranch(branch);
  return onBranch ?? (isWorktree(work) ? tasks.onBranch(work.label) : undefined);
}

/** What a conflict keeps of it. */
export function sideOf({ name, label, commit, taskId, agent, landed }: AnyWork, ref = label ?? name): Side {
  return {
    ref,
    sha: commit?.sha ?? "",
    ...(taskId && { task_id: taskId }),
    ...(agent && { agent }),
    ...(landed && { landed }),
  };
}
