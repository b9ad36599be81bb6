import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { GIT_ENV } from "../support/git.mjs";

// A shell starts processes more cheaply than Node does, so the baseline is not charged for Node's overhead.
// merge-tree exits with 1 for a conflict.
const SCRIPT = `
candidate=$1; shift
for branch; do
  ours=$(git rev-parse --verify "$branch^{commit}") || exit
  theirs=$(git rev-parse --verify "$candidate^{commit}") || exit
  git merge-tree --write-tree --name-only "$ours" "$theirs" >/dev/null || [ $? -eq 1 ] || exit
done`;

/** What a dispatcher does without the service: two `rev-parse` and one `merge-tree` process for each pair. */
export async function baseline(fleet, candidate) {
  const args = ["-c", SCRIPT, "baseline", candidate, ...fleet.branches];
  await promisify(execFile)("sh", args, { cwd: fleet.path, env: GIT_ENV });
}

const TRAIN_SCRIPT = `
head=$(git rev-parse main)
for branch; do
  tree=$(git merge-tree --write-tree "$head" "$branch") || exit
  head=$(git commit-tree -p "$head" -p "$branch" -m land "$tree") || exit
done`;

/** Lands every branch with one `merge-tree` and one `commit-tree` process. */
export async function trainBaseline({ path, branches }) {
  await promisify(execFile)("sh", ["-c", TRAIN_SCRIPT, "baseline", ...branches], { cwd: path, env: GIT_ENV });
}
