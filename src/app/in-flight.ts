import { zip } from "../base/collections.js";
import { ORIGIN } from "../git/refs.js";
import type { View } from "../git/repository.js";
import type { RefRequest } from "../git/resolve.js";
import { WORKTREE } from "../git/worktree-list.js";
import type { Party } from "../judge/party.js";
import { type Attempt, DeconflictError, failed } from "../model/errors.js";
import type { Warning } from "../model/finding.js";
import { LIMITS } from "../model/limits.js";
import type { Task } from "../model/task.js";
import type { TaskSet } from "../tasks/task-set.js";
import type { Inspection } from "./inspection.js";
import { branchOf, isWorktree, sameWork } from "./worktree-party.js";

/** One piece of work that is expected to land. */
export interface InFlight {
  request: RefRequest;
  party: Attempt<Party>;
  /** Set when the task set, and not the request, put it in flight. */
  task?: Task;
}

/** The refs that a request's names and patterns stand for, each once, in order. */
export function expandRefs(view: View, names: string[]): { requests: RefRequest[]; warnings: Warning[] } {
  const requests = new Map<string, RefRequest>();
  const warnings: Warning[] = [];
  for (const name of new Set(names)) {
    const matches = name.includes("*") ? view.expand(name) : [{ name }];
    const kind = name.startsWith(WORKTREE) ? "worktree" : "branch";
    if (matches.length === 0) warnings.push({ code: "no_match", message: `no ${kind} matches '${name}'` });
    for (const match of matches)
      if (!requests.has(match.name)) requests.set(match.name, { ...match, role: "in-flight" });
    if (requests.size > LIMITS.refs) {
      throw new DeconflictError("too_large", `in_flight_refs expands to more than the limit of ${LIMITS.refs} refs`, {
        field: "in_flight_refs",
      });
    }
  }
  return { requests: [...requests.values()], warnings };
}

/** What is in flight unless a request says otherwise. */
export interface KnownWork {
  tasks: TaskSet;
  /** Completed work that has neither landed nor gone. */
  completed?(): Promise<Party[]>;
}

/** The work that `names` stand for, or without them all that is known to be in flight. */
export async function findInFlight(
  view: View,
  inspection: Inspection,
  names: string[] | undefined,
  { tasks, completed }: KnownWork,
): Promise<InFlight[]> {
  const expanded = expandRefs(view, names ?? []);
  inspection.warnings.push(...expanded.warnings);
  const wanted: Omit<InFlight, "party">[] = names
    ? expanded.requests.map((request) => ({ request }))
    : tasks.active.flatMap((task) =>
        task.branch ? [{ request: { name: task.branch, role: "in-flight" }, task }] : [],
      );
  const parties = await inspection.resolve(
    view,
    wanted.map(({ request }) => request),
  );
  const branches = zip(wanted, parties).map(([entry, party]) => ({
    ...entry,
    party: failed(party) ? party : withTask(party, taskOf(party, undefined, tasks)),
  }));
  const finished = names ? [] : ((await completed?.()) ?? []);
  for (const party of finished) inspection.note(party);
  return [
    ...branches,
    ...finished.map((party): InFlight => ({ request: { name: party.name, role: "in-flight" }, party })),
  ];
}

/** The task whose work a ref holds. The base branch holds everyone's. */
export function taskOf(party: Party, base: Party | undefined, tasks: TaskSet): Task | undefined {
  const branch = branchOf(party);
  const onBranch = branch === base?.label ? undefined : tasks.onBranch(branch);
  return onBranch ?? (isWorktree(party) ? tasks.onBranch(party.label) : undefined);
}

function withTask(party: Party, task: Task | undefined): Party {
  return task ? { ...party, taskId: task.id, agent: task.owner } : party;
}

/** Leaves out the base, the candidate itself, and every second name for one ref. */
export function othersThan(base: Party, candidate: Party | undefined, entries: InFlight[]): InFlight[] {
  const seen = new Set([candidate?.label, base.label].flatMap((label) => label ?? []));
  // A pattern can pick up the pushed copy of the candidate's own branch.
  const branch = candidate && branchOf(candidate);
  const remoteCopy = branch === undefined ? undefined : ORIGIN + branch;
  return entries.filter(({ request, party }) => {
    if (failed(party)) return true;
    const identity = party.label ?? party.commit.sha;
    const itself =
      (party.commit.sha === candidate?.commit.sha && !(party.label && candidate.label)) ||
      (candidate && sameWork(party, candidate)) ||
      (remoteCopy && request.fullName === remoteCopy);
    const skipped = seen.has(identity) || itself;
    seen.add(identity);
    return !skipped;
  });
}

/** Causes that lie in a task's own `branch` field. Any other means that work which exists went uninspected. */
const FAULTS_OF_THE_TASK = ["unresolved_ref", "ambiguous_ref", "unrelated_histories"];

export function reportFailure(
  inspection: Inspection,
  { request, task }: Omit<InFlight, "party">,
  error: DeconflictError,
) {
  if (!task || !FAULTS_OF_THE_TASK.includes(error.code)) return inspection.fail(error, request.name);
  const missing = error.code === "unresolved_ref";
  const problem = missing ? "does not exist yet" : `cannot be used (${error.message})`;
  inspection.warn(
    missing ? "branch_not_found" : error.code,
    `the branch '${request.name}' of task ${task.id} ${problem}, so its claim stands in`,
  );
}
