// Compares the gate with a real `git merge` in a work tree, on a repository's own past merges.
import { isDeepStrictEqual } from "node:util";
import { git } from "./support/git.mjs";
import { scratchDir } from "./support/scratch.mjs";
import { withService } from "./support/service.mjs";

const [source, wanted = "200"] = process.argv.slice(2);
if (!source) throw new Error("Usage: node bench/agreement.mjs REPOSITORY [MERGES]");

const clone = scratchDir("clone");
git(".", ["clone", "--quiet", "--shared", source, clone]);

function succeeds(...args) {
  try {
    git(clone, args);
    return true;
  } catch {
    return false;
  }
}

function reallyMerge(base, topic) {
  git(clone, ["checkout", "--quiet", "--force", "--detach", base]);
  git(clone, ["clean", "-qfdx"]);
  if (succeeds("merge", "--no-commit", "--no-ff", topic))
    return { clean: true, files: [], tree: git(clone, ["write-tree"]) };
  const unmerged = git(clone, ["ls-files", "--unmerged", "-z"]).split("\0").filter(Boolean);
  const paths = unmerged.map((entry) => Buffer.from(entry.slice(entry.indexOf("\t") + 1), "latin1").toString());
  return { clean: false, files: [...new Set(paths)].sort(), tree: "" };
}

const tally = { merges: 0, conflicting: 0, disagreements: 0 };
await withService(source, async (service) => {
  for (const line of git(clone, ["rev-list", "--min-parents=2", "--max-parents=2", "--parents", "HEAD"]).split("\n")) {
    const [merge, base, topic] = line.split(" ");
    if (!merge || tally.merges === Number(wanted)) break;
    const related = succeeds("merge-base", base, topic);
    if (!related || [base, topic].includes(git(clone, ["merge-base", base, topic]))) continue;
    const verdict = await service.post("/merge-gate", { base_ref: base, topic_ref: topic, logical: "off" });
    const ours = { clean: verdict.clean, files: verdict.conflicted_files, tree: verdict.merged_tree_sha };
    const theirs = reallyMerge(base, topic);
    tally.merges += 1;
    if (!theirs.clean) tally.conflicting += 1;
    if (isDeepStrictEqual(ours, theirs)) continue;
    tally.disagreements += 1;
    console.log(merge, { gate: ours, git: theirs, error: verdict.error });
  }
});
console.log(`${git(".", ["version"])}: ${JSON.stringify(tally)}`);
process.exitCode = tally.disagreements > 0 || tally.merges === 0 ? 1 : 0;
