import { ofForks, WORKTREE } from "../../git/index.js";
import type { Warning } from "../../model/finding.js";
import type { Work } from "../../work/work.js";
import type { GitInquiry } from "../inquiry.js";

export const FORK_NOT_VERIFIED: Warning = {
  code: "fork_not_verified",
  message: "it runs no code from a fork, unless forge.verify_forks is true",
};

/** The work on which no command may run: all of it where the base is a fork's. A commit counts under any name. */
export async function barredAmong({ repo, git: { view, base } }: GitInquiry, works: Work[]): Promise<Set<Work>> {
  if (!repo.settings.forge || repo.settings.forge.verifyForks || !view.refs.forge) return new Set();
  // A worktree is what someone here chose to check out.
  const shaOf = ({ label, commit, head }: Work) => (head || label?.startsWith(WORKTREE) ? [] : [commit.sha]);
  const foreign = await ofForks({ refs: view.refs, shadow: view.engine.shadow }, [base, ...works].flatMap(shaOf));
  const isForeign = (work: Work) => shaOf(work).some((sha) => foreign.has(sha));
  return new Set(isForeign(base) ? works : works.filter(isForeign));
}
