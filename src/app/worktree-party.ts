import type { Resolved } from "../git/resolve.js";
import { WORKTREE } from "../git/worktree-list.js";
import type { Party } from "../judge/party.js";

export function isWorktree({ label }: Party): boolean {
  return label?.startsWith(WORKTREE) ?? false;
}

/** The branch that a party is, or that it has checked out. */
export function branchOf(party: Party & Pick<Resolved, "branch">): string | undefined {
  return isWorktree(party) ? party.branch : party.label;
}

/** A worktree and its own branch are one piece of work. Two worktrees on one branch are not. */
export function sameWork(a: Party, b: Party): boolean {
  return isWorktree(a) !== isWorktree(b) && branchOf(a) !== undefined && branchOf(a) === branchOf(b);
}
