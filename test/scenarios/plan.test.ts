import fc from "fast-check";
import { expect, test } from "vitest";
import { lines, TestRepo } from "../support/repo.js";
import { startService } from "../support/service.js";

const task = (id, files, more = {}) => ({ id, status: "pending", files, ...more });
const reasonsOf = ({ waiting }) => Object.fromEntries(waiting.map(({ task_id, reason }) => [task_id, reason]));

async function planner(repo?, options?) {
  const service = await startService(repo, options);
  return async (tasks, max_parallel?) => (await service.post("/plan", { tasks, max_parallel })).body;
}

test("an empty body plans the stored set, and a bad one is refused", async () => {
  const service = await startService();
  expect((await service.post("/plan")).body).toEqual({
    waves: [[]],
    waiting: [],
    deferred: [],
    unchecked: [],
    predicted: [],
    warnings: [],
    coverage: { levels: [], complete: true, gaps: [] },
  });
  await service.put("/tasks", [task("a", ["x"]), task("b", ["x"], { priority: 1 }), task("c", [])]);
  const { body } = await service.post("/plan");
  expect(body.waves).toEqual([["b", "c"], ["a"]]);
  expect(body.warnings).toContainEqual({ code: "no_files", message: expect.stringContaining("'c'") });
  expect((await service.post("/plan", { max_parallel: 0 })).body).toMatchObject({ status: 400, field: "max_parallel" });
});

test("each waiting task names what it waits for", async () => {
  const repo = TestRepo.create();
  repo.branch("agent/run", { "a.txt": lines({ 1: "new" }) });
  const plan = await (await planner(repo))([
    task("run", ["src/"], { status: "in_progress", branch: "agent/run" }),
    task("soon", [], { status: "in_progress", branch: "agent/soon" }),
    task("lost", [], { status: "failed" }),
    task("done", ["free"], { status: "completed" }),
    task("held", [], { status: "blocked" }),
    task("claim", ["src/x.ts"]),
    task("change", ["*.txt"]),
    task("orphan", [], { blocked_by: ["lost"] }),
    task("later", [], { blocked_by: ["claim"] }),
    task("p", [], { blocked_by: ["q"] }),
    task("q", [], { blocked_by: ["p"] }),
    task("go", ["free"], { blocked_by: ["done", "nobody"] }),
  ]);
  expect(plan.waves).toEqual([["go"]]);
  expect(reasonsOf(plan)).toEqual({
    held: "its status is blocked",
    claim: "claims src/x.ts, which active task run claims too",
    change: "claims a.txt, which agent/run (task run) has changed",
    orphan: "depends on task lost (failed)",
    later: "depends on task claim (waiting)",
    p: "is in a dependency cycle of tasks p and q",
    q: "is in a dependency cycle of tasks p and q",
  });
  expect(plan.warnings.map(({ code }) => code)).toEqual(
    expect.arrayContaining(["branch_not_found", "unknown_dependency"]),
  );
});

test("unlanded completions and blocking conflicts hold tasks back", async () => {
  const repo = TestRepo.create({ "a.txt": lines(), "b.txt": lines() });
  const service = await startService(repo);
  await service.put("/tasks", [task("next", ["c.txt"], { blocked_by: ["x"] }), task("near", ["b.txt"])]);
  for (const id of ["x", "y"]) {
    const commit_hash = repo.branch(id, { "a.txt": lines({ 1: id }), "b.txt": lines({ 1: "same" }) });
    await service.post("/completions", { wp_id: id, agent: id, branch: id, commit_hash });
  }
  const [block] = (await service.get("/blocks")).body.items;
  expect(reasonsOf((await service.post("/plan")).body)).toEqual({
    next: expect.stringContaining(block.blocking_conflict_id),
    near: expect.stringMatching(/^claims b.txt, which .* has changed$/),
  });
});

test("an overlap that the operator made low separates nothing", async () => {
  const plan = await planner(undefined, {
    config: { rules: [{ rule: "claim_overlap", severity: "low", paths: ["*.lock"] }] },
  });
  const tasks = [task("a", ["x.lock"]), task("b", ["x.lock"]), task("c", ["x.lock"], { status: "in_progress" })];
  expect((await plan(tasks)).waves).toEqual([["a", "b"]]);
});

test("the longest chain starts first, and a dependency is as urgent as what waits for it", async () => {
  const plan = await planner();
  const tasks = [task("a", []), task("b", []), task("y", []), task("z", [], { blocked_by: ["y"] })];
  expect((await plan(tasks, 2)).waves).toEqual([
    ["y", "a"],
    ["b", "z"],
  ]);
  const urgent = [task("a", [], { priority: 2 }), task("b", []), task("c", [], { priority: 1, blocked_by: ["b"] })];
  expect((await plan(urgent, 1)).waves).toEqual([["b"], ["c"], ["a"]]);
});

test("10,000 tasks on one file, or in one chain, take a wave each", async () => {
  const plan = await planner();
  const many = (make) => Array.from({ length: 10_000 }, (_, at) => make(at));
  expect((await plan(many((at) => task(`t${at}`, ["one", `own${at}`])))).waves).toHaveLength(10_000);
  expect((await plan(many((at) => task(`t${at}`, [`own${at}`], { blocked_by: [`t${at + 1}`] })))).waves).toHaveLength(
    10_000,
  );
});

const COVERS = { "a/1": [1], "a/2": [2], "b/3": [3], "b/4": [4], c: [5], "a/": [1, 2], "b/*": [3, 4] };
const overlap = (a, b) => a.files.some((x) => b.files.some((y) => COVERS[x].some((file) => COVERS[y].includes(file))));
const anyTask = fc.record({
  status: fc.constantFrom(...Array(12).fill("pending"), "in_progress", "completed", "failed"),
  files: fc.subarray(Object.keys(COVERS), { maxLength: 2 }),
  blocked_by: fc.uniqueArray(fc.nat(30).map(String), { maxLength: 2 }),
  priority: fc.option(fc.nat(2), { nil: undefined }),
});

test("no wave holds an overlap, precedes a dependency or starts a task late, in any order of input", async () => {
  const plan = await planner();
  const sets = fc
    .array(anyTask, { maxLength: 16, size: "max" })
    .map((all) => all.map((each, at) => ({ ...each, id: `${at}` })));
  const holds = async (tasks, limit) => {
    const { waves, waiting } = await plan(tasks, limit);
    expect(await plan(tasks.toReversed(), limit)).toMatchObject({ waves, waiting });
    const pending = tasks.filter(({ status }) => status === "pending").map(({ id }) => id);
    expect([...waves.flat(), ...waiting.map(({ task_id }) => task_id)].sort()).toEqual(pending.sort());
    const active = tasks.filter(({ status }) => status === "in_progress");
    const fits = (id, at) => {
      const others = waves[at].filter((other) => other !== id).map((other) => tasks[other]);
      const met = (awaited) =>
        !tasks[awaited] || tasks[awaited].status === "completed" || waves.slice(0, at).flat().includes(awaited);
      return (
        others.length < limit &&
        tasks[id].blocked_by.every(met) &&
        ![...active, ...others].some((other) => overlap(tasks[id], other))
      );
    };
    for (const [at, wave] of waves.entries())
      for (const id of wave) expect(waves.findIndex((_, first) => fits(id, first))).toBe(at);
  };
  await fc.assert(fc.asyncProperty(sets, fc.integer({ min: 1, max: 8 }), holds), { seed: 7, numRuns: 100 });
});
