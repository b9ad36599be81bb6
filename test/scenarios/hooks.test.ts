import { join } from "node:path";
import { expect, test } from "vitest";
import { lines, tempDir } from "../support/repo.js";
import { startService } from "../support/service.js";
import { dirtyWorktrees } from "../support/worktrees.js";

/** Claude Code in a folder. Each hook gives the text that the agent is told. */
function agentIn(service, cwd, session_id = "one") {
  const send = async (hook_event_name, more = {}) =>
    (await service.post("/hooks/claude-code", { session_id, cwd, hook_event_name, ...more })).body;
  const told = async (...args) => {
    const answer = await send(...args);
    return answer.hookSpecificOutput?.additionalContext ?? answer.reason ?? answer;
  };
  const edit = (old_string, new_string, file = "a.txt") => ({
    tool_name: "Edit",
    tool_input: { file_path: join(cwd, file), old_string, new_string },
  });
  return {
    decision: async (...args) => (await send("PreToolUse", edit(...args))).hookSpecificOutput?.permissionDecision,
    before: (...args) => told("PreToolUse", edit(...args)),
    after: () => told("PostToolUse", edit("", "")),
    start: () => told("SessionStart", { source: "startup" }),
    stop: () => told("Stop", { stop_hook_active: false }),
  };
}

test("an agent hears of the very lines that collide, the other side at its next hook, and each of them once", async () => {
  const { repo, trees } = dirtyWorktrees("a", "b");
  trees.a.write({ "a.txt": lines() });
  trees.b.write({ "a.txt": lines({ 3: "from b", 15: "more from b" }) });
  let service = await startService(repo);
  const [a, b] = [agentIn(service, trees.a.path), agentIn(service, trees.b.path, "two")];
  expect(await a.start()).toEqual({});
  expect(await a.before("line 9\n", "mine\n")).toEqual({});
  expect(await a.before("no such text", "mine")).toEqual({});
  expect(await a.before("line 3\n", "mine\n")).toMatch(
    /your work conflicts with agent\/b in a.txt\n {2}agent\/b a.txt:3\n {2}\| from b\n {2}Next: /,
  );
  expect(await a.before("line 3\n", "mine\n")).toEqual({});

  trees.a.write({ "a.txt": lines({ 3: "mine" }) });
  expect(await a.after()).toEqual({});
  expect(await b.after()).toContain("| mine");
  expect(await b.after()).toEqual({});
  expect(await agentIn(service, join(trees.b.path, "src"), "three").start()).toContain("| mine");
  const further = await a.before("line 15\n", "mine too\n");
  expect([further.includes("| more from b"), further.includes("| from b")]).toEqual([true, false]);
  expect(await a.stop()).toContain("high merge_conflict");

  await service.stop();
  service = await startService(repo, { dataDir: service.dataDir });
  const again = agentIn(service, trees.a.path);
  expect([await again.start(), await again.stop()]).toEqual([{}, {}]);
  trees.b.write({ "a.txt": lines() });
  expect(await again.after()).toEqual({});
  trees.b.write({ "a.txt": lines({ 3: "back" }) });
  expect(await again.after()).toContain("| back");
  expect(await agentIn(service, tempDir()).start()).toEqual({});
});

test("no edit within a clash is discouraged, whether it mends all of it or part", async () => {
  const { repo, trees } = dirtyWorktrees("a", "b");
  for (const name of ["a", "b"]) trees[name].write({ "a.txt": lines({ 3: `${name} one`, 4: `${name} two` }) });
  const a = agentIn(await startService(repo), trees.a.path);
  expect(await a.before("a one\na two", "line 3\nline 4")).toEqual({});
  expect(await a.before("a one", "b one")).toEqual({});
  expect(await a.before("line 12", "elsewhere")).toEqual({});
});

test("an edit that git would merge is told of the name that it breaks", async () => {
  const { repo } = dirtyWorktrees();
  repo.commit({ "clock.py": "def sleep(ms):\n    return ms\n", "use.py": "import clock\n" });
  repo.branch("agent/rename", { "clock.py": "def pause(ms):\n    return ms\n" });
  const a = agentIn(await startService(repo, { config: { watch: "agent/*" } }), repo.path);
  expect(await a.before("import clock\n", "from clock import sleep\n", "use.py")).toContain("renamed to pause");
});

test("only hook_mode deny refuses an edit, and only of a file that another task has leased", async () => {
  const { repo, trees } = dirtyWorktrees("a", "b");
  const decisions = async (config) => {
    const service = await startService(repo, { config });
    await service.put("/tasks", [{ id: "B", files: ["src/"] }]);
    await service.post("/tasks/B/claim", { owner: "bo", branch: "agent/b" });
    const [a, b] = [agentIn(service, trees.a.path), agentIn(service, trees.b.path)];
    const edit = ["line 1\n", "mine\n"];
    return [await a.decision(...edit, "src/b.txt"), await a.decision(...edit), await b.decision(...edit, "src/b.txt")];
  };
  expect(await decisions({})).toEqual([undefined, undefined, undefined]);
  expect(await decisions({ hook_mode: "deny" })).toEqual(["deny", undefined, undefined]);
});

test("what a hook was too late to say is not counted as told", async () => {
  const { repo, trees } = dirtyWorktrees("a", "b");
  const hurried = await startService(repo, { config: { hook_timeout: "1ms" } });
  expect(await agentIn(hurried, trees.a.path).start()).toEqual({});
  await hurried.stop();
  expect(await agentIn(await startService(repo, { dataDir: hurried.dataDir }), trees.a.path).start()).toContain(
    "| from b",
  );
});
