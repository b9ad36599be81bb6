import { createHash } from "node:crypto";
import { chmodSync, existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { lines, TestRepo, tempDir } from "../support/repo.js";
import { startService } from "../support/service.js";

function diverged(options = {}, files = {}) {
  const repo = TestRepo.create({ "a.txt": lines(), ...files }, options);
  repo.git("config", "uploadpack.allowFilter", "true");
  repo.branch("apart", { "b.txt": "b\n" });
  repo.branch("fits", { "a.txt": lines({ 15: "fits" }) });
  repo.branch("rival", { "a.txt": lines({ 15: "rival" }) });
  repo.branch("clashes", { "a.txt": lines({ 5: "clashes" }) });
  repo.commit({ "a.txt": lines({ 5: "main" }) });
  return repo;
}

function linkedWorktree(repo, branch = "apart") {
  const path = join(tempDir(), "linked");
  repo.git("worktree", "add", "-q", path, branch);
  return new TestRepo(path);
}

function contentsOf(dir) {
  const hash = (path) =>
    statSync(path).isFile() ? createHash("sha1").update(readFileSync(path)).digest("hex") : "folder";
  return Object.fromEntries(readdirSync(dir, { recursive: true }).map((name) => [name, hash(join(dir, name))]));
}

async function outcomes(service) {
  const gate = async (topic_ref) => (await service.post("/merge-gate", { base_ref: "main", topic_ref })).body;
  const pair = (
    await service.post("/predispatch", { topic_ref: "fits", in_flight_refs: ["apart", "rival", "clashes"] })
  ).body;
  return [await gate("apart"), await gate("fits"), await gate("clashes"), pair].map(
    ({ outcome, error_code }) => error_code || outcome,
  );
}

const RIGHT = ["clean", "clean", "conflict", "conflict"];
const NEEDS_BLOBS = ["clean", "missing_objects", "missing_objects", "missing_objects"];

test.each([
  ["a work tree", () => diverged(), RIGHT],
  ["a linked worktree", () => linkedWorktree(diverged()), RIGHT],
  ["a bare repository", () => diverged().clone("--bare"), RIGHT],
  ["a SHA-256 repository", () => diverged({ init: ["--object-format=sha256"] }), RIGHT],
  ["a folder with an odd name", () => ({ app: diverged({ name: 'my "app": é' }) }), RIGHT],
  ["a shallow clone that is deep enough", () => diverged().clone("--depth=2", "--no-single-branch"), RIGHT],
  [
    "a clone that is too shallow",
    () => diverged().clone("--depth=1", "--no-single-branch"),
    Array(4).fill("shallow_history"),
  ],
  ["a clone without blobs", () => diverged().clone("--bare", "--filter=blob:none"), NEEDS_BLOBS],
  [
    "a clone without its attributes",
    () => diverged({}, { ".gitattributes": "x -text\n" }).clone("--bare", "--filter=blob:none"),
    NEEDS_BLOBS,
  ],
  ["a clone without trees", () => diverged().clone("--bare", "--filter=tree:0"), Array(4).fill("missing_objects")],
])("%s is served and keeps every file's content", async (_name, make, expected) => {
  const served = make();
  const repo = served.app ?? served;
  const dirs = [repo.path, repo.git("rev-parse", "--path-format=absolute", "--git-common-dir")];
  const before = dirs.map(contentsOf);
  const service = await startService(served);
  expect(await outcomes(service)).toEqual(expected);
  await service.stop();
  expect(dirs.map(contentsOf)).toEqual(before);
});

test("deepening a shallow clone takes effect without a restart", async () => {
  const clone = diverged().clone("--depth=1", "--no-single-branch");
  const service = await startService(clone);
  expect((await service.post("/merge-gate", { base_ref: "main", topic_ref: "fits" })).body.error).toContain(
    "git fetch --unshallow",
  );
  clone.git("fetch", "-q", "--unshallow");
  expect(await outcomes(service)).toEqual(RIGHT);
});

test("no hook, filter, merge driver or monitor of the repository runs", async () => {
  const repo = diverged({}, { ".gitattributes": "* merge=spy filter=spy diff=spy\n" });
  const ran = join(tempDir(), "ran");
  const hooks = [
    "reference-transaction",
    "post-index-change",
    "pre-merge-commit",
    "post-merge",
    "post-checkout",
    "pre-auto-gc",
    "spy",
  ];
  for (const hook of hooks) {
    repo.write({ [`.git/hooks/${hook}`]: `#!/bin/sh\ntouch '${ran}'\n` });
    chmodSync(join(repo.path, ".git/hooks", hook), 0o755);
  }
  const programs = [
    "merge.spy.driver",
    "filter.spy.clean",
    "filter.spy.smudge",
    "diff.spy.textconv",
    "diff.external",
    "core.fsmonitor",
    "core.pager",
  ];
  for (const key of programs) repo.git("config", key, join(repo.path, ".git/hooks/spy"));
  repo.git("config", "merge.default", "spy");

  const service = await startService(repo);
  expect(await outcomes(service)).toEqual(RIGHT);
  await service.post("/merge-gate", { base_ref: "main", topic_ref: "HEAD", repo_dir: repo.path });
  expect(existsSync(ran)).toBe(false);
  // The trap works: plain git springs it.
  repo.tryGit("merge-tree", "--write-tree", "main", "fits");
  expect(existsSync(ran)).toBe(true);
});

describe("the base branch", () => {
  const baseOf = async (repo, options = {}) =>
    (await (await startService(repo, options)).get("/repos")).body.items[0].base_branch;

  test("is main or master, never what is checked out", async () => {
    const repo = diverged();
    repo.git("checkout", "-q", "fits");
    expect(await baseOf(repo)).toBe("main");
    repo.git("branch", "-m", "main", "master");
    expect(await baseOf(repo)).toBe("master");
  });

  test("is what origin/HEAD names, or HEAD in a bare repository, unless it is set", async () => {
    const origin = diverged();
    origin.git("checkout", "-q", "fits");
    expect(await baseOf(origin.clone())).toBe("fits");
    expect(await baseOf(origin.clone("--bare"))).toBe("fits");
    expect(await baseOf(origin.clone(), { config: { base_branch: "apart" } })).toBe("apart");
  });

  test("is not guessed", async () => {
    const repo = diverged();
    repo.git("branch", "-m", "main", "trunk");
    const { body } = await (await startService(repo)).post("/predispatch", { topic_ref: "fits" });
    expect(body).toMatchObject({ outcome: "unknown", error_code: "no_base_branch" });
  });
});

test("repo_dir reaches a served repository or its worktree, and nothing else", async () => {
  const [repo, unserved] = [diverged(), diverged()];
  const service = await startService({ app: repo, other: TestRepo.create() });
  const gate = (repo_dir) => service.post("/merge-gate", { repo_dir, base_ref: "main", topic_ref: "HEAD" });
  expect((await gate(`${repo.path}/`)).body.topic_sha).toBe(repo.sha("main"));
  expect((await gate(linkedWorktree(repo, "clashes").path)).body).toMatchObject({
    topic_sha: repo.sha("clashes"),
    outcome: "conflict",
  });
  for (const dir of [unserved.path, join(repo.path, ".."), ""]) expect((await gate(dir)).status).toBe(404);
  expect((await gate(undefined)).status).toBe(400);
});
