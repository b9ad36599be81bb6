import type { RefRequest, View } from "../git/index.js";
import { WORKTREE } from "../git/index.js";
import type { CompletionRecord } from "../model/completion.js";
import { DeconflictError, failed } from "../model/errors.js";
import type { Warning } from "../model/finding.js";
import { LIMITS } from "../model/limits.js";
import type { TaskBranch, WorkRecord } from "../model/work.js";
import type { TaskSet } from "../tasks/task-set.js";
import type { ServedRepo } from "./served-repo.js";
import type { AnyWork, Work } from "./work.js";

/** What work reads of the stored completions. */
export interface CompletionLog {
  live(repo: string): CompletionRecord[];
  ofTask(repo: string, taskId: string): CompletionRecord[];
  hasLater(repo: string, taskId: string, timestamp: string): boolean;
  atCommits(repo: string, shas: string[]): CompletionRecord[];
  finishedBetween(repo: string, from: string, to: string): CompletionRecord[];
  landedLater(repo: string, limit: number): CompletionRecord[];
}

/** A work record, with what tells whether its landing still holds, and whose it was. */
export interface KeptWork extends WorkRecord {
  /** The base commit in which it was first seen to have landed. */
  landed_in?: string;
  /** The tasks that had landed before another took the branch over, and its last own commit then. They are not in `task_ids`. */
  handed_over?: { task_ids: string[]; own?: string };
}

/** What the service remembers of work from before this moment. */
export interface WorkMemory {
  /** By work id. */
  records: ReadonlyMap<string, KeptWork>;
  /** By task id. */
  branches: ReadonlyMap<string, TaskBranch>;
  now: number;
}

/** A repository's refs at one moment, and where work lands. */
export interface BaseView {
  view: View;
  base: Work;
}

/** All that is known of one repository's work at one moment. Reading it changes nothing. */
export interface Survey {
  repo: ServedRepo;
  tasks: TaskSet;
  /** Set when a request gives its own `tasks`. What became of a completion is still a matter of the stored ones. */
  storedTasks?: TaskSet;
  completions: CompletionLog;
  memory: WorkMemory;
  /** Absent when no repository is served, and only declared files can be compared. */
  git?: BaseView;
}

export function noMemory(): WorkMemory {
  return { records: new Map(), branches: new Map(), now: Date.now() };
}

/** For checks that run without a service. */
export const NO_COMPLETIONS: CompletionLog = {
  live: () => [],
  ofTask: () => [],
  hasLater: () => false,
  atCommits: () => [],
  finishedBetween: () => [],
  landedLater: () => [],
};

/** A name that does not resolve gives work with an `error`. */
export async function resolveWork(view: View, requests: RefRequest[]): Promise<AnyWork[]> {
  return (await view.resolve(requests)).map((found, index) => {
    const { name, fullName } = requests[index] as RefRequest;
    if (failed(found)) return { name, commit: undefined, error: found };
    return fullName === undefined ? found : { matched: fullName, ...found };
  });
}

/** The work that a request's names and patterns stand for, each once, in order. */
export async function namedWork(view: View, names: string[]): Promise<{ works: AnyWork[]; warnings: Warning[] }> {
  const requests = new Map<string, RefRequest>();
  const warnings: Warning[] = [];
  for (const name of new Set(names)) {
    const matches = name.includes("*") ? view.expand(name) : [{ name }];
    const kind = name.startsWith(WORKTREE) ? "worktree" : "branch";
    if (matches.length === 0) warnings.push({ code: "no_match", message: `no ${kind} matches '${name}'` });
    for (const match of matches)
      if (!requests.has(match.name)) requests.set(match.name, { role: "in-flight", ...match });
    if (requests.size > LIMITS.refs) {
      throw new DeconflictError("too_large", `in_flight_refs expands to more than the limit of ${LIMITS.refs} refs`, {
        field: "in_flight_refs",
      });
    }
  }
  const outright = new Set(names);
  const works = (await resolveWork(view, [...requests.values()])).map(async (work) => {
    if (!work.error || !work.name.startsWith(WORKTREE) || outright.has(work.name)) return work;
    const { head, label, branch } = await view.worktrees.find(work.name);
    const [commit] = head ? await view.engine.objects.commits([head]) : [];
    if (!commit || failed(commit)) return work;
    return { name: work.name, commit, label, branch, warnings: [unreadWorktree(work.error)] };
  });
  return { works: await Promise.all(works), warnings };
}

/** For a worktree that stands as its last commit. */
export function unreadWorktree({ code, message }: DeconflictError): Warning {
  return {
    code: code.startsWith("worktree_") ? code : "worktree_unreadable",
    message: `${message}, so only its commits were compared`,
  };
}
