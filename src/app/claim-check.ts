import { type Claimant, claimOverlap, taskRef } from "../judge/claim-overlap.js";
import type { Finding } from "../model/finding.js";
import type { Task } from "../model/task.js";
import { claimMatcher } from "../tasks/claims/matcher.js";
import { plainBranch } from "../tasks/task-set.js";
import type { BranchCheck, CheckedBranch } from "./branch-check.js";
import type { Candidate } from "./candidate.js";

/** A finding, and what `conflicting_ref` calls its other side. */
export interface Blamed {
  ref: string;
  finding: Finding;
}

/**
 * The candidate's claim against active claims and against what branches changed, one finding for each other side.
 * With `standIns`, the claim of a task that has no commits also stands in for its branch against the candidate's commits.
 */
export function checkClaims(
  candidate: Candidate,
  branches: BranchCheck,
  standIns: boolean,
): { byBranch: Map<CheckedBranch, Finding>; rest: Blamed[] } {
  const { tasks, files } = candidate;
  const { own } = branches;
  const taskId = own?.party.taskId ?? candidate.taskId;
  const claimed = files.length > 0 ? tasks.claims.against(files) : new Map<string, string[]>();
  const touched = standIns && own?.changed.length ? tasks.claims.covering(own.changed) : new Map<string, string[]>();
  const covers = claimMatcher(files);
  const self = { ref: own?.party.name ?? (taskId ? taskRef(taskId) : ""), sha: own?.party.commit.sha, taskId };

  const sharesBranch = (id: string) => plainBranch(tasks.get(id)?.branch ?? "") === own?.party.label;

  const overlap = (other: Omit<Claimant, "claimed" | "changed">, changed: string[]): Finding | undefined => {
    const id = other.taskId === taskId ? undefined : other.taskId;
    const bothClaim = (id && claimed.get(id)) || [];
    const theyChanged = files.length > 0 ? changed.filter(covers) : [];
    // Once a task has commits, git can say exactly how they meet the candidate's.
    const weChanged = (id && changed.length === 0 && !sharesBranch(id) && touched.get(id)) || [];
    if (bothClaim.length + theyChanged.length + weChanged.length === 0) return undefined;
    return claimOverlap(
      { ...other, claimed: [...bothClaim, ...weChanged], changed: theyChanged },
      { ...self, claimed: [...bothClaim, ...theyChanged], changed: weChanged },
    );
  };

  const byBranch = new Map<CheckedBranch, Finding>();
  for (const branch of branches.others) {
    const { name, commit, taskId: id, agent } = branch.party;
    const finding = overlap({ ref: name, sha: commit.sha, taskId: id, agent }, branch.changed);
    if (finding) byBranch.set(branch, finding);
  }
  const covered = new Set(branches.others.map(({ party }) => party.taskId));
  const rest = [...new Set([...claimed.keys(), ...touched.keys()])]
    .filter((id) => !covered.has(id))
    .sort()
    .flatMap((id) => {
      const { branch, owner } = tasks.get(id) as Task;
      const ref = branch && branches.hasOwnBranch(branch) ? branch : taskRef(id);
      const finding = overlap({ ref, taskId: id, agent: owner }, []);
      return finding ? [{ ref, finding }] : [];
    });
  return { byBranch, rest };
}
