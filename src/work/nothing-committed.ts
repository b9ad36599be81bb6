import { requestFor } from "../git/index.js";
import type { Completion } from "../model/completion.js";
import { failed, orThrow } from "../model/errors.js";
import { claimMatcher } from "../tasks/claims/matcher.js";
import { plainBranch } from "../tasks/task-set.js";
import type { BaseView, Survey } from "./survey.js";
import type { Work } from "./work.js";

/** Whether a completion adds no change of its own, although it declares files or its worktree is dirty. */
export async function hasNothingCommitted(
  survey: Survey & { git: BaseView },
  completion: Completion,
  work: Work,
): Promise<boolean> {
  const { view, base } = survey.git;
  const { signal, place, taskBranch, claim } = completion;
  const { sha } = work.commit;
  const isEmpty = work.changes?.length === 0;
  if (!isEmpty && place?.basis !== "first_parent") return false;

  const isAtCommit = (name: string) => view.refs.oid(requestFor(view.refs, name, "in-flight").fullName ?? "") === sha;
  const branch = [signal.branch ?? taskBranch ?? []]
    .flat()
    .map(plainBranch)
    .find((name) => name !== base.label && isAtCommit(name));
  const checkouts = (await view.worktrees.checkouts()).filter((checkout) =>
    branch ? checkout.branch === branch : checkout.head === sha,
  );
  const isDeclared = claimMatcher([...signal.files, ...claim]);
  const isUnshown = !!work.unseen?.length;
  let isDirty = false;
  for (const checkout of checkouts) {
    const snapshot = await view.worktrees.snapshot(checkout);
    if (failed(snapshot) || !snapshot.head) continue;
    const changes = orThrow(await view.engine.diffs.one({ from: snapshot.head.sha, to: snapshot.commit.sha }));
    // With no branch to tell whose worktree it is, the declared files must. The main one may be everybody's.
    const isOwn =
      branch ||
      (isEmpty && !checkout.isMain) ||
      ((isUnshown || isEmpty || !checkout.isMain) && changes.some(({ path }) => isDeclared(path)));
    isDirty ||= Boolean(isOwn);
  }
  if (!isDirty && signal.files.length === 0) return false;
  if (isEmpty) return true;
  if (!branch) return isDirty;

  // The commit is in the base: the branch was merged before the signal came, or has never left its fork point.
  const wasSeenAhead = [...survey.memory.records.values()].some(
    ({ refs, own }) => refs.at(-1) === branch && own === sha,
  );
  const made = view.activity.lastCommitOn(branch);
  if (wasSeenAhead || made === sha) return false;
  return made === "" || isDirty || work.unseen?.length === signal.files.length;
}
