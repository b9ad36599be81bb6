import { chmodSync, existsSync, readdirSync, readFileSync, rmSync, statSync, symlinkSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { MAX_UNTRACKED_BYTES } from "../../src/git/worktree-tree.js";
import { lines, TestRepo, tempDir } from "../support/repo.js";
import { startService } from "../support/service.js";

function addWorktree(repo: TestRepo, name: string, folder = name) {
  const path = join(tempDir(), folder);
  repo.git("worktree", "add", "-q", "-b", `agent/${name}`, path, "main");
  return new TestRepo(path);
}

async function setUp(files: object = {}, env = {}) {
  const repo = TestRepo.create({ "a.txt": lines(), "in/b.txt": "b\n", "out/c.txt": "c\n", ...files });
  const one = addWorktree(repo, "one");
  const service = await startService(repo, { env });
  const ask = async (path: string, body: object) => (await service.post(path, body)).body;
  const gate = (topic_ref = "worktree:one") => ask("/merge-gate", { base_ref: "main", topic_ref, logical: "off" });
  return { repo, one, service, ask, gate };
}

function treeByGit(worktree: TestRepo) {
  worktree.git("add", "-A");
  return worktree.git("write-tree");
}

function contents(dir: string) {
  const files = readdirSync(dir, { recursive: true, encoding: "utf8" }).sort();
  return files
    .filter((file) => statSync(join(dir, file)).isFile())
    .map((file) => [file, readFileSync(join(dir, file), "hex")]);
}

const codes = (verdict) => verdict.warnings.map(({ code }) => code);

describe("a worktree as a ref", () => {
  it("is its HEAD when clean, and otherwise what git would commit, with nothing touched", async () => {
    const { repo, one, gate } = await setUp({ ".gitignore": "*.log\n" });
    expect((await gate()).topic_sha).toBe(repo.sha("main"));
    one.write({ "staged.txt": "s\n" });
    one.git("add", "staged.txt");
    one.write({ "a.txt": lines({ 1: "LINE 1" }), in: null, "out/c.txt": null, "x.log": "x", "x.tmp": "x" });
    one.write({ in: "now a file\n", "out/c.txt/d": "now a folder\n", "né w\n.txt": "new\n" });
    repo.write({ ".git/info/exclude": "*.tmp\n", ".git/worktrees/one/index.lock": "" });
    const before = [contents(repo.path), contents(one.path)];
    const verdict = await gate();
    expect((await gate(`worktree:${one.path}`)).topic_sha).toBe(verdict.topic_sha);
    expect([contents(repo.path), contents(one.path)]).toEqual(before);
    repo.write({ ".git/worktrees/one/index.lock": null });
    expect(verdict).toMatchObject({ clean: true, warnings: [], merged_tree_sha: treeByGit(one) });
  });

  const setups: Record<string, (one: TestRepo) => void> = {
    "a split index": (one) => one.git("update-index", "--split-index"),
    "a sparse checkout": (one) => one.git("sparse-checkout", "set", "in"),
    "a sparse index": (one) => one.git("sparse-checkout", "set", "--sparse-index", "in"),
    autocrlf: (one) => {
      one.git("config", "core.autocrlf", "true");
      one.write({ "a.txt": "x\r\ny\r\n" });
    },
    "fileMode off": (one) => {
      one.git("config", "core.fileMode", "false");
      chmodSync(join(one.path, "a.txt"), 0o755);
    },
    "a link in place of a folder": (one) => {
      one.write({ out: null });
      symlinkSync("in", join(one.path, "out"));
    },
    "a file that is only announced": (one) => {
      one.write({ "later.txt": "later\n" });
      one.git("add", "-N", "later.txt");
    },
    "a submodule that moved": (one) => {
      one.git("init", "-q", "sub");
      const sub = new TestRepo(join(one.path, "sub"));
      sub.commit({ s: "1" });
      one.git("add", "sub");
      sub.commit({ s: "2" });
    },
  };
  it.each(Object.keys(setups))("agrees with git given %s", async (name) => {
    const { one, gate } = await setUp();
    setups[name](one);
    one.write({ "in/b.txt": "B\n", "in/new.txt": "new\n" });
    expect(await gate()).toMatchObject({ error: "", merged_tree_sha: treeByGit(one) });
  });

  it("follows the user's own ignore file, unless the repository names another", async () => {
    const home = new TestRepo(tempDir());
    home.write({ ".gitconfig": "[core]\nexcludesFile = ~/ignored\n", ignored: "*.swp\n" });
    const { repo, one, gate } = await setUp({}, { HOME: home.path });
    one.write({ "a.swp": "x" });
    expect((await gate()).topic_sha).toBe(repo.sha("main"));
    repo.git("config", "core.excludesFile", "/dev/null");
    expect((await gate()).merged_tree_sha).toBe(treeByGit(one));
  });

  it("runs no filter, keeps the blobs of untouched files, and warns of changed ones", async () => {
    const { repo, gate } = await setUp({ ".gitattributes": "*.up filter=up\n", "f.up": "quiet\n" });
    const mark = join(tempDir(), "ran");
    repo.git("config", "filter.up.smudge", "tr a-z A-Z");
    const two = addWorktree(repo, "two");
    for (const key of ["filter.up.clean", "core.fsmonitor"]) repo.git("config", key, `touch ${mark}; cat`);
    expect(await gate("worktree:two")).toMatchObject({ topic_sha: repo.sha("main"), warnings: [] });
    two.write({ "f.up": "NOISY\n" });
    utimesSync(join(two.path, "f.up"), 1, 1);
    expect(codes(await gate("worktree:two"))).toEqual(["worktree_filter_skipped"]);
    expect(existsSync(mark)).toBe(false);
  });

  it("leaves out huge files and nested repositories, and says so", async () => {
    const { repo, one, gate } = await setUp();
    one.write({ "dump.bin": Buffer.alloc(MAX_UNTRACKED_BYTES + 1) });
    one.git("init", "-q", "nested");
    const verdict = await gate();
    expect(verdict.topic_sha).toBe(repo.sha("main"));
    expect(codes(verdict)).toEqual(["worktree_file_too_large", "worktree_nested_repository"]);
  });

  it("sees an edit while other files come and go", async () => {
    const { repo, one, gate } = await setUp();
    repo.commit({ "a.txt": lines({ 3: "main" }) });
    one.write({ "a.txt": lines({ 3: "mine" }) });
    const writer = setInterval(() => one.write({ brief: existsSync(join(one.path, "brief")) ? null : "x" }), 2);
    try {
      for (let round = 0; round < 5; round++) expect((await gate()).conflicted_files).toEqual(["a.txt"]);
    } finally {
      clearInterval(writer);
    }
  });

  it("takes its branch's task, skips that branch, stores no conflict, and is not hidden by a bad one", async () => {
    const { repo, one, ask, service } = await setUp();
    one.commit({ "a.txt": lines({ 3: "draft" }) });
    one.write({ "a.txt": lines({ 3: "one" }) });
    addWorktree(repo, "two").write({ "a.txt": lines({ 3: "two" }) });
    rmSync(addWorktree(repo, "gone").path, { recursive: true });
    const verdict = await ask("/predispatch", {
      topic_ref: "worktree:one",
      in_flight_refs: ["worktree:*", "agent/*"],
      tasks: [{ id: "T2", status: "in_progress", branch: "agent/two" }],
    });
    expect(verdict).toMatchObject({ conflicting_ref: "worktree:two", error_code: "" });
    expect(verdict.coverage.gaps).toMatchObject([{ ref: "worktree:gone", code: "worktree_missing" }]);
    expect(verdict.findings).toMatchObject([{ rule: "merge_conflict", task_ids: ["T2"] }]);
    expect((await service.get("/conflicts?source=predispatch")).body.items).toEqual([]);
  });

  it("takes part in the matrix and the train, where a bad one is unchecked only if it is named outright", async () => {
    const { repo, one, ask } = await setUp();
    one.commit({ "a.txt": lines({ 3: "draft" }) });
    one.write({ "a.txt": lines({ 3: "one" }) });
    addWorktree(repo, "two").write({ "a.txt": lines({ 3: "two" }) });
    rmSync(addWorktree(repo, "gone").path, { recursive: true });
    const unchecked = ["worktree:gone"];
    const refs = ["worktree:*", "worktree:gone"];
    expect(await ask("/merge-train", { refs })).toMatchObject({ landable: ["worktree:one"], unchecked });
    expect(await ask("/matrix", { refs })).toMatchObject({ outcome: "conflict", unchecked });
    expect(await ask("/matrix", { refs: ["worktree:*"] })).toMatchObject({
      unchecked: [],
      coverage: { gaps: [{ ref: "worktree:gone", code: "worktree_missing" }] },
    });
    expect(await ask("/matrix", { refs: ["worktree:one", "agent/one"] })).toMatchObject({
      outcome: "clean",
      pairs: [],
    });
  });

  it.each(["merge", "rebase", "cherry-pick"])("is unknown during a %s", async (operation) => {
    const { repo, one, gate } = await setUp();
    repo.commit({ "a.txt": lines({ 3: "main" }) });
    one.commit({ "a.txt": lines({ 3: "one" }) });
    one.tryGit(operation, "main");
    expect(await gate()).toMatchObject({ outcome: "unknown", error_code: "worktree_busy" });
  });

  it("is unknown when it does not exist or its branch is unborn", async () => {
    const { repo, one, gate } = await setUp();
    for (const name of ["", "nobody", "../one", repo.path]) {
      expect(await gate(`worktree:${name}`)).toMatchObject({ outcome: "unknown", error_code: "worktree_missing" });
    }
    one.git("checkout", "-q", "--orphan", "fresh");
    expect(await gate()).toMatchObject({ outcome: "unknown", error_code: "unrelated_histories" });
  });
});
