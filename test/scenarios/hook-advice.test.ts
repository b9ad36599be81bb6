import { execSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { GIT_ENV, lines } from "../support/repo.js";
import { eventually, startService } from "../support/service.js";
import { dirtyWorktrees, openConflicts } from "../support/worktrees.js";

/** Two clean worktrees, and the hooks of an agent in any folder. Each gives what the agent is told. */
async function fleet(files = {}, config = {}) {
  const { repo, trees } = dirtyWorktrees("a", "b");
  repo.commit(files);
  for (const tree of Object.values(trees)) tree.git("reset", "-q", "--hard", "main");
  const service = await startService(repo, { config });
  const hook = async ({ path: cwd }, hook_event_name, more = {}) => {
    const asked = performance.now();
    const { body } = await service.post("/hooks/claude-code", { session_id: cwd, cwd, hook_event_name, ...more });
    // On a busy machine a hook runs out of time, and leaves its news for the next one.
    if (!body.hookSpecificOutput && performance.now() - asked > 2400) return hook({ path: cwd }, hook_event_name, more);
    return body.hookSpecificOutput?.additionalContext ?? "";
  };
  const before = (tree, file, content, from = tree) =>
    hook(from, "PreToolUse", { tool_name: "Write", tool_input: { file_path: join(tree.path, file), content } });
  const after = (tree) => hook(tree, "PostToolUse", { tool_name: "Bash" });
  return { repo, ...trees, service, before, after, stop: (tree) => hook(tree, "Stop") };
}

function follow(told: string, { path: cwd }) {
  execSync(/`(git .*)`/.exec(told)[1], { cwd, env: GIT_ENV, stdio: "pipe" });
}

const CLOCK = { "clock.py": "def sleep(ms):\n    return ms\n" };
const CALL = "from clock import sleep\n\nsleep(1)\n";

test("the other side's commit is no news, and the merge is one that git can make", async () => {
  const { repo, a, b, service, before, after } = await fleet();
  a.write({ "a.txt": lines({ 3: "a" }) });
  b.write({ "a.txt": lines({ 3: "b" }) });
  expect(await after(a)).toContain("wait until that work is committed");
  b.commit({});
  await eventually(async () =>
    expect((await service.get("/work")).body.items).toContainEqual(expect.objectContaining({ sha: b.sha("HEAD") })),
  );
  expect(await after(a)).toBe("");

  a.git("checkout", "a.txt");
  await after(a);
  expect(await before(a, "a.txt", lines({ 3: "a" }))).toContain("commit and build on that work: `git merge agent/b`");
  const onBase = await before(repo, "a.txt", lines({ 3: "main" }));
  expect([onBase.includes("has landed"), onBase.includes("git merge")]).toEqual([true, false]);
});

test("of two detached worktrees, one is told to act", async () => {
  const { a, b, after } = await fleet();
  for (const tree of [a, b]) {
    tree.git("checkout", "-q", "--detach");
    tree.write({ "a.txt": lines({ 3: tree.path }) });
  }
  expect([await after(a), await after(b)].map((told) => told.includes("should act"))).toEqual([true, false]);
});

test("a broken name is told in each file that an edit brings it to, and uncommitted work is not to be merged", async () => {
  const { a, b, before } = await fleet(CLOCK);
  b.write({ "clock.py": CLOCK["clock.py"].replace("sleep", "pause") });
  expect(await before(a, "one.py", CALL)).toContain("Once agent/b is committed, take it in, and at one.py:1 use pause");
  a.write({ "one.py": CALL });
  expect(await before(a, "two.py", CALL)).toContain("missing_symbol");
  expect(await before(a, "one.py", `${CALL}print(1)\n`)).toBe("");
});

test("a migration that git does not track yet can be renumbered", async () => {
  const { a, b, after } = await fleet({ "migrations/001_base.sql": "-- base\n" });
  a.write({ "migrations/002_a.sql": "-- a\n" });
  b.write({ "migrations/002_b.sql": "-- b\n" });
  follow(await after(b), b);
  expect(await after(a)).toBe("");
});

test("an agent that edits a worktree from the main one hears of that worktree", async () => {
  const { repo, a, b, before, stop } = await fleet();
  expect(await before(a, "a.txt", lines({ 3: "a" }), repo)).toBe("");
  a.write({ "a.txt": lines({ 3: "a" }) });
  b.write({ "a.txt": lines({ 3: "b" }) });
  expect(await stop(repo)).toContain("merge_conflict");
});

test("both holders hear once that their claims overlap", async () => {
  const { a, b, service, after } = await fleet();
  const task = (id) => ({ id, status: "in_progress", files: ["a.txt"], branch: `agent/${id}` });
  await service.put("/tasks", [task("a"), task("b")]);
  expect([await after(a), await after(b)]).toEqual(Array(2).fill(expect.stringMatching(/claim_overlap.*\n {2}Next: /)));
  a.write({ "a.txt": lines({ 3: "a" }) });
  expect(await after(a)).toBe("");
});

test("a quoted signature holds no secret from its comments", async () => {
  const { a, b, before } = await fleet(CLOCK);
  b.write({ "clock.py": "def sleep(\n    ms,\n    key,  # password = hunter2hunter2\n):\n    return ms\n" });
  const told = await before(a, "one.py", CALL);
  expect([told.includes("def sleep( ms, key,"), told.includes("hunter2")]).toEqual([true, false]);
});

test("a masked value is not given as the one to set", async () => {
  const { a, b, after } = await fleet(
    { "config/a.env": "API_TOKEN=old\n", "config/b.env": "API_TOKEN=old\n" },
    { config_groups: [["config/*.env"]] },
  );
  a.write({ "config/a.env": "API_TOKEN=one\n" });
  b.write({ "config/b.env": "API_TOKEN=two\n" });
  expect(await after(b)).toContain("Next: Give API_TOKEN in config/b.env the value that agent/a has in config/a.env");
});

test("an accepted clash is told once it is with the base", async () => {
  const { repo, a, b, service, after } = await fleet();
  for (const tree of [a, b]) tree.commit({ "a.txt": lines({ 3: tree.path }) });
  await service.post("/predispatch", { topic_ref: "agent/a" });
  const [{ conflict_id }] = await openConflicts(service, 1);
  await service.post(`/conflicts/${conflict_id}/resolve`, { resolution: "accepted", actor: "ann" });
  expect(await after(a)).toBe("");
  repo.git("merge", "-q", "agent/b");
  expect(await after(a)).toContain("your work conflicts with main");
});
