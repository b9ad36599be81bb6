import { execFileSync } from "node:child_process";
import { lstatSync, mkdirSync, readdirSync, renameSync, rmSync, utimesSync, watch as watchFolder } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { MAX_UNTRACKED_BYTES } from "../../src/git/worktree-tree.js";
import { GIT_ENV, lines, type TestRepo, tempDir } from "../support/repo.js";
import { addWorktree, createProject, DAY, edit, watch } from "../support/watching.js";

/** `a` and `b` have one line dirty, and so have `x` and `y`, whom no fault of the first two may cost anything. */
async function twoPairs() {
  const repo = createProject();
  const [a, b, x, y] = ["a", "b", "x", "y"].map((name) => addWorktree(repo, name));
  for (const tree of [a, b]) tree.write(edit({ 5: tree.path }));
  for (const tree of [x, y]) tree.write(edit({ 5: tree.path }, "b.txt"));
  const service = await watch(repo);
  const conflicts = await service.open("a b", "x y");
  async function expectUntouched(...which: object[]) {
    await service.looked();
    await service.looked();
    for (const conflict of which) expect(await service.eventsOf(conflict)).toEqual(["detected"]);
    expect(service.problems()).toEqual([]);
  }
  const gaps = async () => (await service.ask("/matrix")).coverage.gaps.filter(({ level }) => level === "merge");
  return { repo, a, b, service, conflicts, expectUntouched, gaps };
}

describe("a fault in one piece of work", () => {
  it("costs a gap when a worktree is moved, locked away or deleted", async () => {
    const { repo, a, b, service, conflicts, expectUntouched, gaps } = await twoPairs();
    const moved = join(tempDir(), "moved");
    repo.git("worktree", "move", a.path, moved);
    expect(await service.work("a")).toMatchObject({ worktree: moved, uncommitted: true });
    repo.git("worktree", "lock", b.path);
    renameSync(dirname(b.path), `${dirname(b.path)}-away`);
    const whileAway = await gaps();
    await service.looked();
    renameSync(`${dirname(b.path)}-away`, dirname(b.path));
    expect(whileAway).toMatchObject([{ ref: "b", code: "worktree_unreadable" }]);
    await expectUntouched(...conflicts);

    renameSync(dirname(moved), `${dirname(moved)}-away`);
    await service.looked();
    renameSync(`${dirname(moved)}-away`, dirname(moved));
    await expectUntouched(...conflicts);

    rmSync(moved, { recursive: true });
    await service.open("x y");
    expect(await gaps()).toMatchObject([{ ref: "a", code: "worktree_missing" }]);
    expect((await service.ask("/predispatch", { topic_ref: "b" })).outcome).toBe("clean");
  });

  it("costs a gap when a worktree is huge, in the middle of a rebase, or has a history of its own", async () => {
    const { repo, a, service, conflicts, expectUntouched, gaps } = await twoPairs();
    a.write({ "huge.bin": Buffer.alloc(MAX_UNTRACKED_BYTES + 1) });
    const c = addWorktree(repo, "c");
    const sha = c.commit(edit({ 5: "c" }, "c.txt"));
    repo.branch("rival", edit({ 5: "rival" }, "c.txt"));
    expect(c.tryGit("rebase", "rival").status).toBe(1);
    expect(await gaps()).toMatchObject([{ ref: "a" }, { ref: "c", code: "worktree_busy" }]);
    expect(await service.work("c")).toMatchObject({ sha, state: "in_flight", uncommitted: false });
    const outcome = async (topic_ref: string, in_flight_refs?: string[]) =>
      (await service.ask("/predispatch", { topic_ref, in_flight_refs })).outcome;
    expect(await outcome("b", ["worktree:*"])).toBe("clean");
    expect(await outcome("b", ["worktree:c"])).toBe("unknown");
    expect(await outcome("rival", ["worktree:*"])).toBe("conflict");
    addWorktree(repo, "pages", repo.git("commit-tree", "-m", "unrelated", "rival^{tree}"));
    expect(await outcome("rival")).toBe("conflict");
    expect(await service.complete("X", { branch: "main", commit_hash: repo.sha("main") })).toMatchObject({
      outcome: "clean",
    });
    await expectUntouched(...conflicts);
  });

  it("does not let work pass as landed while its uncommitted lines cannot be read", async () => {
    const repo = createProject();
    const [a, b] = ["a", "b"].map((name) => addWorktree(repo, name));
    a.commit({ "done.txt": "done\n" });
    for (const tree of [a, b]) tree.write(edit({ 5: tree.path }));
    const service = await watch(repo);
    const [conflict] = await service.open("a b");
    repo.write({ ".git/worktrees/a/MERGE_HEAD": `${repo.sha("main")}\n` });
    repo.squash("a");
    await service.looked();
    repo.write({ ".git/worktrees/a/MERGE_HEAD": null });
    await service.looked();
    expect(await service.work("a")).toMatchObject({ state: "in_flight", conflict_ids: [conflict.conflict_id] });
    expect(await service.eventsOf(conflict)).toEqual(["detected"]);
  });

  it("costs nothing lasting when a ref flickers or the clock jumps", async () => {
    const { repo, a, service, conflicts, expectUntouched } = await twoPairs();
    const sha = a.commit({});
    await service.looked();
    const { work_id } = await service.work("a");
    repo.git("update-ref", "-d", "refs/heads/a");
    service.moveClock(-400 * DAY);
    await service.looked();
    repo.git("update-ref", "refs/heads/a", sha);
    service.moveClock(400 * DAY);
    await expectUntouched(conflicts[1]);
    expect(await service.open("a b", "x y")).toMatchObject(conflicts.map(({ conflict_id }) => ({ conflict_id })));
    expect(await service.work("a")).toMatchObject({ work_id, state: "in_flight" });
  });

  it("is no alarm in fifty worktrees that were abandoned long ago", async () => {
    const repo = createProject();
    repo.git("config", "core.logAllRefUpdates", "false");
    const longAgo = new Date(Date.now() - 30 * DAY);
    for (let n = 0; n < 50; n++) {
      const tree = addWorktree(repo, `w${n}`);
      tree.write(edit({ 5: `w${n}` }));
      const records = [`refs/heads/w${n}`, `worktrees/w${n}/HEAD`].map((path) => join(repo.path, ".git", path));
      for (const path of [...records, join(tree.path, "a.txt")]) utimesSync(path, longAgo, longAgo);
    }
    addWorktree(repo, "fresh").write(edit({ 5: "fresh" }));
    const service = await watch(repo);
    await service.looked();
    expect(await service.items("/work?state=idle")).toHaveLength(50);
    expect(await service.ask("/matrix")).toMatchObject({ outcome: "clean", refs: ["fresh"] });
    expect(await service.items("/conflicts?status=all")).toEqual([]);
  });
});

describe("watching", () => {
  it("takes no lock and changes no file", async () => {
    const repo = createProject();
    const [a, b] = ["a", "b"].map((name) => addWorktree(repo, name));
    a.commit(edit({ 5: "a" }));
    b.write({ ...edit({ 5: "b" }), "new/file.txt": "new\n", "c.txt": lines() });
    const paths = () =>
      [repo, a, b].flatMap(({ path }) => [
        path,
        ...readdirSync(path, { recursive: true }).map((name) => `${path}/${name}`),
      ]);
    const contents = () =>
      paths().map((path) => [path, lstatSync(path).size, lstatSync(path).isFile() || lstatSync(path).mtimeMs]);
    const before = contents();
    const written: string[] = [];
    for (const folder of paths().filter((path) => lstatSync(path).isDirectory())) {
      const watcher = watchFolder(folder, (kind, name) => written.push(`${kind} ${folder}/${name}`));
      onTestFinished(() => watcher.close());
    }
    const service = await watch(repo);
    await service.open("a b");
    await service.complete("A");
    await service.ask("/merge-train");
    // git refreshes the time of an object that it finds it has no need to write.
    expect(written.filter((event) => !/^change .*\/\.git\/objects\//.test(event))).toEqual([]);
    expect(contents()).toEqual(before);
  });

  it("never answers from a snapshot that is older than the last save", async () => {
    const repo = createProject({ ".gitignore": "build/\n", "src/deep/kept.txt": "kept\n" });
    const a = addWorktree(repo, "a");
    const service = await watch(repo);
    const move = (from: string, to: string) => renameSync(join(a.path, from), join(a.path, to));
    const saves = [
      () => a.write({ "src/deep/kept.txt": "KEPT\n" }),
      () => a.write({ "new/er/est/file.txt": "one\n" }),
      () => a.write({ "new/er/est/file.txt": "two\n" }),
      () => mkdirSync(join(a.path, "empty/inside"), { recursive: true }),
      () => a.write({ "empty/inside/file.txt": "one\n" }),
      () => move("new", "renamed"),
      () => a.write({ "renamed/er/est/file.txt": "six\n" }),
      () => a.write({ src: null, "src/deep/kept.txt": "made again\n" }),
      () => a.write({ "src/deep/kept.txt": "and changed\n" }),
      () => a.write({ "build/out/file.txt": "one\n" }),
      () => a.write({ ".gitignore": "" }),
      () => a.write({ "build/out/file.txt": "two\n" }),
      () => a.write({ "a/file.txt": "in a folder with the worktree's name\n" }),
      () => a.write({ "a/file.txt": null }),
      () => {
        repo.git("worktree", "remove", "--force", a.path);
        repo.git("worktree", "add", "-q", a.path, "a");
      },
      () => a.write({ "src/deep/kept.txt": "in a worktree that was made again\n" }),
    ];
    const index = join(tempDir(), "index");
    for (const save of saves) {
      save();
      const { merged_tree_sha } = await service.ask("/merge-gate", { topic_ref: "worktree:a", logical: "off" });
      expect(merged_tree_sha, String(save)).toBe(treeByGit(a, index));
    }
  });
});

/** With an index of its own, so that asking raises no event in the worktree. */
function treeByGit({ path }: TestRepo, index: string) {
  const options = { cwd: path, env: { ...GIT_ENV, GIT_INDEX_FILE: index }, encoding: "utf8" } as const;
  rmSync(index, { force: true });
  execFileSync("git", ["add", "-A"], options);
  return execFileSync("git", ["write-tree"], options).trim();
}
