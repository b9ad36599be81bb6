import { zip } from "../base/collections.js";
import type { Attempt } from "../model/errors.js";
import { failed } from "../model/errors.js";
import type { Finding } from "../model/finding.js";
import { isConflict } from "../model/finding.js";
import type { Task } from "../model/task.js";
import { claimMatcher } from "../tasks/claims/matcher.js";
import { plainBranch } from "../tasks/task-set.js";
import { changedPaths } from "../work/landing.js";
import type { AnyWork, Work } from "../work/work.js";
import { claimOf, hasCommit } from "../work/work.js";
import { claimOverlap } from "./findings/claim-overlap.js";
import type { GitInquiry, RepoContext } from "./inquiry.js";
import type { Policy } from "./policy.js";

/** Work in flight, and the files that it would change by landing. */
export interface WorkPaths {
  work: Work;
  paths: string[];
}

/** What a dispatcher means to start: a claim, commits, or both. */
export interface ClaimQuestion {
  candidate: AnyWork;
  files: string[];
  /** What the candidate's commits changed, where a task with no commits is to be tested against them. */
  changed: string[];
  inFlight: WorkPaths[];
  /** Whether a task's branch exists, and is not just the base. */
  isOwnBranch(name: string): boolean;
}

/** The candidate against active claims and against what branches changed: one finding for each other side, branches first. */
export function compareClaims(
  { tasks, policy }: Pick<RepoContext, "tasks" | "policy">,
  question: ClaimQuestion,
): Map<AnyWork, Finding> {
  const { candidate, files, changed, inFlight } = question;
  const claimed = files.length > 0 ? tasks.claims.against(files) : new Map<string, string[]>();
  const touched = changed.length > 0 ? tasks.claims.covering(changed) : new Map<string, string[]>();
  const covers = claimMatcher(files);
  const sharesBranch = (id: string) => plainBranch(tasks.get(id)?.branch ?? "") === candidate.label;
  const findings = new Map<AnyWork, Finding>();

  const meet = (other: AnyWork, paths: string[]) => {
    const id = other.taskId === candidate.taskId ? undefined : other.taskId;
    const bothClaim = (id && claimed.get(id)) || [];
    const theyChanged = files.length > 0 ? paths.filter(covers) : [];
    // Once a task has commits, git can say exactly how they meet the candidate's.
    const weChanged = (id && paths.length === 0 && !sharesBranch(id) && touched.get(id)) || [];
    if (bothClaim.length + theyChanged.length + weChanged.length === 0) return;
    const overlap = claimOverlap(
      { ...other, claimed: [...bothClaim, ...weChanged], changed: theyChanged },
      { ...candidate, agent: undefined, claimed: [...bothClaim, ...theyChanged], changed: weChanged },
    );
    for (const finding of policy.apply([overlap])) findings.set(other, finding);
  };

  for (const { work, paths } of inFlight) meet(work, paths);
  const met = new Set(inFlight.map(({ work }) => work.taskId));
  for (const id of [...new Set([...claimed.keys(), ...touched.keys()])].filter((each) => !met.has(each)).sort()) {
    const task = tasks.get(id) as Task;
    meet(claimOf(task.branch && question.isOwnBranch(task.branch) ? task : { ...task, branch: undefined }), []);
  }
  return findings;
}

/** What each piece of work would change by landing. Those that cannot be read are skipped. */
export async function pathsInFlight({ git, inspection }: GitInquiry, works: AnyWork[]): Promise<WorkPaths[]> {
  const committed = works.filter(hasCommit);
  const changed = new Map<AnyWork, Attempt<string[]>>(zip(committed, await changedPaths(git, committed)));
  return works.flatMap((work) => {
    const paths = work.error ?? changed.get(work) ?? [];
    if (failed(paths)) inspection.skip(work, paths);
    return hasCommit(work) && !failed(paths) ? [{ work, paths }] : [];
  });
}

/** False for a file where the operator has made an overlap of claims low, or turned it off. */
export function overlapCounts(policy: Policy, path: string): boolean {
  const side = { name: "", commit: undefined, claimed: [path], changed: [] };
  return policy.apply([claimOverlap(side, side)]).some(isConflict);
}
