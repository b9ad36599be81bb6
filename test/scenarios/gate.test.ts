import { chmodSync, mkdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { lines, TestRepo, tempDir } from "../support/repo.js";
import { startService } from "../support/service.js";

async function gateOn(repo, options = {}) {
  const service = await startService(repo, options);
  const gate = async (base_ref, topic_ref, extra = {}) => {
    const { status, body } = await service.post("/merge-gate", { base_ref, topic_ref, logical: "off", ...extra });
    expect(status).toBe(200);
    return body;
  };
  return Object.assign(gate, { service });
}

const UNKNOWN = { clean: false, outcome: "unknown", conflicted_files: [], merged_tree_sha: "", findings: [] };

describe("verdicts", () => {
  test("a clean merge gives the tree that git would make", async () => {
    const repo = TestRepo.create();
    const topic = repo.branch("topic", { "a.txt": lines({ 2: "topic" }) });
    const base = repo.commit({ "a.txt": lines({ 18: "main" }) });
    const verdict = await (await gateOn(repo))("main", "topic");
    repo.git("merge", "-q", "--no-edit", "topic");
    expect(verdict).toEqual({
      schema: "mac.merge_gate.v1",
      coverage: { levels: ["merge"], complete: true, gaps: [] },
      clean: true,
      outcome: "clean",
      base_sha: base,
      topic_sha: topic,
      merged_tree_sha: repo.sha("HEAD^{tree}"),
      conflicted_files: [],
      error: "",
      error_code: "",
      findings: [],
      warnings: [],
      check_id: expect.any(String),
    });
  });

  test("the same commit and merged work are clean", async () => {
    const repo = TestRepo.create();
    repo.git("branch", "old");
    repo.commit({ "b.txt": "b\n" });
    const gate = await gateOn(repo);
    for (const topic of ["main", "old"]) {
      expect(await gate("main", topic)).toMatchObject({ clean: true, merged_tree_sha: repo.sha("main^{tree}") });
    }
  });

  test("a conflict shows each side's lines where they stand in its own commit", async () => {
    const repo = TestRepo.create();
    const topic = repo.branch("topic", { "a.txt": `new 1\nnew 2\n${lines({ 10: "topic says" })}` });
    const base = repo.commit({ "a.txt": lines({ 10: "main says\nand more" }) });
    const verdict = await (await gateOn(repo))("main", "topic", { task_id: 7 });
    expect(verdict).toMatchObject({
      clean: false,
      outcome: "conflict",
      conflicted_files: ["a.txt"],
      error: "",
      merged_tree_sha: "",
    });
    expect(verdict.findings).toMatchObject([
      { type: "file", rule: "merge_conflict", severity: "high", refs: ["main", "topic"], task_ids: ["7"] },
    ]);
    expect(verdict.findings[0].evidence).toEqual([
      { ref: "main", sha: base, path: "a.txt", line: 10, text: "main says\nand more" },
      { ref: "topic", sha: topic, path: "a.txt", line: 12, text: "topic says" },
    ]);
  });

  test("lines that look like markers, and a rename, do not confuse the evidence", async () => {
    const text = (word) => lines({ 3: "<<<<<<< HEAD", 4: "=======", 5: ">>>>>>> x", 12: word });
    const repo = TestRepo.create({ "a.txt": text("old") });
    repo.branch("topic", { "a.txt": text("topic") });
    repo.commit({ "a.txt": null, "moved.txt": text("main") });
    const { findings } = await (await gateOn(repo))("main", "topic");
    expect(findings[0].evidence).toMatchObject([
      { path: "moved.txt", line: 12, text: "main" },
      { path: "a.txt", line: 12, text: "topic" },
    ]);
  });

  test.each([
    ["a deletion and an edit", { "d/a": null }, { "d/a": lines({ 1: "x" }) }, ["d/a"]],
    ["a file and a directory", { x: "file\n" }, { "x/y": "inner\n" }, ["x"]],
    ["binary files", { bin: "\0one" }, { bin: "\0two" }, ["bin"]],
    ["a directory renamed two ways", { d: null, "p/a": lines(), "q/b": "b\n" }, { "d/new": "new\n" }, ["d"]],
    ["two renames of one file", { "d/a": null, one: lines() }, { "d/a": null, two: lines() }, ["d/a", "one", "two"]],
  ])("%s conflict on real paths", async (_name, topic, main, files) => {
    const repo = TestRepo.create({ "d/a": lines(), "d/b": "b\n" });
    repo.branch("topic", topic);
    repo.commit(main);
    const verdict = await (await gateOn(repo))("main", "topic");
    expect(verdict).toMatchObject({ outcome: "conflict", conflicted_files: files });
    expect(new Set(verdict.findings[0].evidence.map(({ ref }) => ref))).toEqual(new Set(["main", "topic"]));
  });

  test("odd paths come back as they are", async () => {
    const names = ['a "b".txt', "café ☕.txt", "line\nbreak", "tab\there", "-n"];
    const repo = TestRepo.create();
    const write = (text) => {
      writeFileSync(Buffer.concat([Buffer.from(`${repo.path}/caf`), Buffer.of(0xe9)]), text);
      return Object.fromEntries(names.map((name) => [name, text]));
    };
    repo.branch("topic", write("topic\n"));
    repo.commit(write("main\n"));
    const { conflicted_files, findings } = await (await gateOn(repo))("main", "topic");
    expect(conflicted_files).toEqual([...names, "caf\udce9"].sort());
    expect(findings[0].evidence.map(({ text }) => text)).toEqual(conflicted_files.flatMap(() => ["main", "topic"]));
  });

  test("two submodule pointers are a conflict that says it was not judged", async () => {
    const repo = TestRepo.create();
    const point = (digit) => {
      repo.git("update-index", "--add", "--cacheinfo", `160000,${digit.repeat(40)},sub`);
      repo.git("commit", "-qm", digit);
    };
    point("1");
    repo.git("checkout", "-qb", "topic");
    point("2");
    repo.git("checkout", "-q", "main");
    point("3");
    const verdict = await (await gateOn(repo))("main", "topic");
    expect(verdict).toMatchObject({
      clean: false,
      conflicted_files: ["sub"],
      warnings: [{ code: "submodule_not_judged" }],
    });
  });
});

describe("the repository's own merge rules", () => {
  const bothAppend = (files) => {
    const repo = TestRepo.create({ "docs/log": "start\n", ...files });
    repo.branch("topic", { "docs/log": "start\ntopic\n" });
    repo.commit({ "docs/log": "start\nmain\n" });
    return repo;
  };

  test("merge=union applies, in a bare repository too", async () => {
    const repo = bothAppend({ "docs/.gitattributes": "log merge=union\n" });
    expect(await (await gateOn(repo.clone("--bare")))("main", "topic")).toMatchObject({ clean: true });
  });

  test("a change to info/attributes applies to the next check", async () => {
    const repo = bothAppend({});
    const gate = await gateOn(repo);
    expect((await gate("main", "topic")).clean).toBe(false);
    repo.write({ ".git/info/attributes": "log merge=union" });
    expect((await gate("main", "topic")).clean).toBe(true);
  });

  test("the user's personal attributes do not apply", async () => {
    const home = tempDir();
    mkdirSync(join(home, "git"));
    writeFileSync(join(home, "git/attributes"), "* merge=union\n");
    const gate = await gateOn(bothAppend({}), { env: { XDG_CONFIG_HOME: home, GIT_DIR: "/nowhere" } });
    expect((await gate("main", "topic")).outcome).toBe("conflict");
  });

  test("a change to merge.directoryRenames applies to the next check", async () => {
    const repo = TestRepo.create({ "old/a": lines() });
    repo.branch("topic", { "old/b": "b\n" });
    repo.commit({ old: null, "new/a": lines() });
    const gate = await gateOn(repo);
    expect((await gate("main", "topic")).conflicted_files).toEqual(["new/b"]);
    repo.git("config", "merge.directoryRenames", "true");
    expect((await gate("main", "topic")).clean).toBe(true);
  });

  test("a file with a custom driver is named", async () => {
    const { warnings } = await (await gateOn(bothAppend({ ".gitattributes": "log merge=mine\n" })))("main", "topic");
    expect(warnings).toEqual([{ code: "custom_merge_driver", message: expect.stringContaining("docs/log") }]);
  });
});

describe("refs", () => {
  test("a bad base is reported first, and what resolved is kept", async () => {
    const repo = TestRepo.create();
    const gate = await gateOn(repo);
    expect(await gate("x", "y")).toMatchObject({
      ...UNKNOWN,
      error: "cannot resolve base ref 'x'",
      base_sha: "",
      topic_sha: "",
    });
    expect(await gate("main", "y")).toMatchObject({
      ...UNKNOWN,
      error: "cannot resolve topic ref 'y'",
      base_sha: repo.sha("main"),
    });
  });

  test("a ref is never an option, a range or a search", async () => {
    const repo = TestRepo.create();
    repo.branch("topic", { b: "b\n" });
    const gate = await gateOn(repo);
    const odd = [
      "--all",
      "-h",
      "^main",
      "main..topic",
      "main...topic",
      "main\ntopic",
      "main topic",
      "main\0",
      "",
      ":/change",
      "main:a.txt",
    ];
    for (const ref of [
      ...odd,
      "main@{upstream}",
      "main^!",
      "main^{tree}",
      "top*",
      "main~9",
      repo.sha("main^{tree}"),
      "__proto__",
    ]) {
      expect(await gate("main", ref), ref).toMatchObject({ ...UNKNOWN, error: `cannot resolve topic ref '${ref}'` });
    }
  });

  test("ids, tags, HEAD and steps to an ancestor resolve", async () => {
    const repo = TestRepo.create();
    const first = repo.sha("main");
    repo.git("tag", "-a", "-m", "one", "v1");
    const second = repo.commit({ b: "b\n" });
    const gate = await gateOn(repo);
    const expected = {
      v1: first,
      "main~1": first,
      "HEAD^": first,
      HEAD: second,
      [first]: first,
      [first.slice(0, 8)]: first,
      "refs/heads/main": second,
    };
    for (const [ref, sha] of Object.entries(expected)) expect((await gate("main", ref)).topic_sha, ref).toBe(sha);
  });

  test("a name that is a branch and a tag is an error only on different commits", async () => {
    const repo = TestRepo.create();
    repo.git("tag", "-a", "-m", "same", "x");
    repo.git("branch", "x");
    const gate = await gateOn(repo);
    expect((await gate("main", "x")).clean).toBe(true);
    repo.git("branch", "-f", "x", repo.commit({ b: "b\n" }));
    const verdict = await gate("main", "x");
    expect(verdict).toMatchObject({ ...UNKNOWN, error_code: "ambiguous_ref" });
    expect(verdict.error).toMatch(/refs\/heads\/x.*refs\/tags\/x/);
    expect((await gate("main", "refs/heads/x")).clean).toBe(true);
  });

  test("a name found only on origin resolves with a warning", async () => {
    const origin = TestRepo.create();
    const topic = origin.branch("topic", { b: "b\n" });
    expect(await (await gateOn(origin.clone()))("main", "topic")).toMatchObject({
      clean: true,
      topic_sha: topic,
      warnings: [{ code: "remote_ref" }],
    });
  });

  test("a moved branch is seen at once, and only then is it a new check", async () => {
    const repo = TestRepo.create();
    repo.branch("topic", { b: "b\n" });
    repo.commit({ "a.txt": lines({ 1: "main" }) });
    const gate = await gateOn(repo);
    const first = await gate("main", "topic");
    expect(await gate("main", "topic")).toEqual(first);
    repo.branch("topic", { "a.txt": lines({ 1: "topic" }) });
    repo.git("gc", "-q", "--prune=now");
    const second = await gate("main", "topic");
    expect([first.clean, second.clean]).toEqual([true, false]);
    expect((await gate.service.get(`/checks/${second.check_id}`)).body).toMatchObject({
      resolved: { main: repo.sha("main"), topic: repo.sha("topic") },
      verdict: second,
    });
  });
});

describe("what cannot be inspected is unknown", () => {
  const diverged = () => {
    const repo = TestRepo.create();
    repo.branch("topic", { "a.txt": lines({ 1: "topic" }), "d/b": "b\n" });
    repo.commit({ "a.txt": lines({ 20: "main" }) });
    return repo;
  };

  test("unrelated histories", async () => {
    const repo = TestRepo.create();
    repo.git("branch", "orphan", repo.git("commit-tree", "-m", "orphan", "main^{tree}"));
    expect(await (await gateOn(repo))("main", "orphan")).toMatchObject({
      ...UNKNOWN,
      error_code: "unrelated_histories",
    });
  });

  test.each(["topic^{tree}", "topic:a.txt", "main~1^{tree}", "main~1"])("the missing object %s", async (name) => {
    const repo = diverged();
    const oid = repo.sha(name);
    rmSync(join(repo.path, ".git/objects", oid.slice(0, 2), oid.slice(2)));
    expect(await (await gateOn(repo))("main", "topic")).toMatchObject({ ...UNKNOWN, error_code: "missing_objects" });
  });

  test.each([
    ["hangs", "exec sleep 60", "timeout"],
    ["crashes", "kill -ABRT $$", "git_failed"],
    ["prints nothing", "exit 0", "git_failed"],
  ])("a git that %s, until it recovers", async (_name, fault, code) => {
    const dir = tempDir();
    const git = join(dir, "git-wrapper");
    writeFileSync(
      git,
      `#!/bin/sh\ncase "$*" in *merge-tree*) [ -e '${dir}/broken' ] && ${fault};; esac\nexec git "$@"\n`,
    );
    chmodSync(git, 0o755);
    symlinkSync(git, join(dir, "broken"));
    const gate = await gateOn(diverged(), { config: { git_path: git, git_timeout: 2 } });
    expect(await gate("main", "topic")).toMatchObject({ ...UNKNOWN, error_code: code });
    rmSync(join(dir, "broken"));
    expect((await gate("main", "topic")).clean).toBe(true);
  });

  test("a repository that was removed", async () => {
    const repo = diverged();
    const gate = await gateOn(repo);
    expect((await gate("main", "topic")).clean).toBe(true);
    rmSync(repo.path, { recursive: true });
    expect(await gate("main", "topic")).toMatchObject({ ...UNKNOWN, error_code: "git_failed" });
    expect((await gate.service.get("/ready")).status).toBe(503);
  });

  test("no repository at all", async () => {
    expect(await (await gateOn(undefined))("main", "topic")).toMatchObject({ ...UNKNOWN, error_code: "no_repository" });
  });
});
