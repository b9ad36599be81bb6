import { join } from "node:path";
import { beforeEach, describe, expect, test } from "vitest";
import { needGit } from "../support/git-version.js";
import { lines, TestRepo, tempDir } from "../support/repo.js";
import { startService } from "../support/service.js";

describe.each([
  ["files", []],
  ["reftable", ["--ref-format=reftable"]],
])("with refs in %s", (format, init) => {
  if (format === "reftable") beforeEach((context) => needGit(context, 2, 45));

  test("a worktree is busy until an operation is over", async () => {
    const repo = TestRepo.create(undefined, { init });
    repo.branch("other", { "a.txt": lines({ 5: "other" }) });
    repo.branch("work", { "a.txt": lines({ 5: "work" }) });
    // A branch of this name is not the state.
    repo.git("update-ref", "refs/heads/REVERT_HEAD", "main");
    const worktree = new TestRepo(join(tempDir(), "one"));
    repo.git("worktree", "add", "-q", worktree.path, "work");
    const service = await startService(repo);
    const gate = async () => (await service.post("/merge-gate", { base_ref: "main", topic_ref: "worktree:one" })).body;
    for (const operation of ["cherry-pick", "revert", "merge", "rebase"]) {
      expect(worktree.tryGit(operation, "other").status).toBe(1);
      worktree.git("add", "-A");
      expect(await gate(), operation).toMatchObject({ outcome: "unknown", error_code: "worktree_busy" });
      worktree.git(operation, "--abort");
    }
    expect(await gate()).toMatchObject({ outcome: "clean" });
  });

  test("a settled worktree is read with its own HEAD", async () => {
    const repo = TestRepo.create(undefined, { init });
    repo.branch("work", { "b.txt": "b\n" });
    const worktree = new TestRepo(join(tempDir(), "one"));
    repo.git("worktree", "add", "-q", worktree.path, "work");
    repo.branch("other", { "a.txt": lines({ 5: "other" }) });
    repo.commit({ "a.txt": lines({ 5: "main" }) });
    // An operation in another work tree is not this one's.
    expect(repo.tryGit("cherry-pick", "other").status).toBe(1);
    const service = await startService(repo);
    const gate = async () => (await service.post("/merge-gate", { base_ref: "main", topic_ref: "worktree:one" })).body;
    expect(await gate()).toMatchObject({ outcome: "clean", topic_sha: repo.sha("work") });
    worktree.git("checkout", "-q", "--detach", "other");
    expect(await gate()).toMatchObject({ outcome: "conflict", topic_sha: repo.sha("other") });
    worktree.git("checkout", "-q", "--orphan", "unborn");
    expect(await gate()).toMatchObject({ error_code: "unrelated_histories" });
  });
});
