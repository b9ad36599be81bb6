import { describe, expect, test } from "vitest";
import { A_EDIT, B_EDIT, ORDERS, orders, rulesOf, startSwarm, TASKS, USERS, users } from "../support/swarm.js";

const SETTINGS = {
  "app.json": '{"retries": 3, "timeout": 30}\n',
  "app.yaml": "limits: {retries: 3, timeout: 30}\n",
  "app.toml": "limits = { retries = 3, timeout = 30 }\n",
};
const setting = (path, retries, timeout) => ({ [path]: SETTINGS[path].replace("30", timeout).replace("3", retries) });
const script = (indent) => ({ "run.js": `if (ready) {\n${indent}start(5);\n}\n` });
const loop = (indent) => ({ "run.py": `for job in jobs:\n    job.run()\n${indent}report(5)\n` });
const FILES = { ...SETTINGS, "run.js": "if (ready) {\n  start();\n}\n", "run.py": "for job in jobs:\n    job.run()\n" };

const withB = (fields) => TASKS.map((task) => (task.id === "B" ? { ...task, ...fields } : task));

/** A finishes at 14:00 and B after it. By default they rewrite the same line, and nothing excuses it. */
async function play(branches: string[], story) {
  const { first = users(A_EDIT), second = users(B_EDIT), time = "14:15", handoff, tasks, config } = story;
  const swarm = await startSwarm({ files: FILES, tasks, config });
  if (handoff) expect((await swarm.service.post("/handoffs", handoff)).status).toBe(200);
  await swarm.finish("A", branches[0], first, "14:00", story.firstSignal);
  const scan = await swarm.finish("B", branches[1], second, time, story.signal);
  return { rules: rulesOf(scan), blocked: await swarm.blocked() };
}

const DEPENDENTS = ["child", "grandchild"];

/** Each row is a name, a story that is coordinated, and its twin that is not. */
const COORDINATION = [
  ["coordinated_with a task", { signal: { coordinated_with: ["A"] } }, { signal: { coordinated_with: ["child"] } }],
  [
    "coordinated_with an agent, said by the earlier side",
    { firstSignal: { coordinated_with: ["agent-b"] } },
    { firstSignal: { coordinated_with: ["agent-c"] } },
  ],
  ["a blocked_by edge", { tasks: withB({ blocked_by: ["A"] }) }, { tasks: withB({ blocked_by: ["bystander"] }) }],
  ["a handoff of tasks", { handoff: { from: "A", to: "B" } }, { handoff: { from: "A", to: "child" } }],
  [
    "a handoff of agents, the other way round",
    { handoff: { from: "agent-b", to: "agent-a" } },
    { handoff: { from: "agent-b", to: "agent-c" } },
  ],
  [
    "a handoff of files",
    { handoff: { from: "A", to: "B", files: ["src/api/u*.py"] } },
    { handoff: { from: "A", to: "B", files: [ORDERS] } },
  ],
];

describe("on a shared branch", () => {
  const shared = (story) => play(["team", "team"], story);
  const CLASH = { rules: ["high concurrent_edit"], blocked: DEPENDENTS };

  test.each([
    ["one agent's own work", { signal: { agent: "agent-a" } }, {}],
    ["the window's end", { time: "14:31" }, { time: "14:30" }],
    [
      "a configured window",
      { config: { completion_window: "10m" } },
      { config: { completion_window: "2h" }, time: "15:30" },
    ],
    ...COORDINATION,
  ])("%s excuses an edit, and its twin blocks", async (_name, excused, twin) => {
    expect(await shared(excused)).toEqual({ rules: [], blocked: [] });
    expect(await shared(twin)).toEqual(CLASH);
  });

  test.each([
    ["other lines", { second: users({ ...A_EDIT, 6: "limit = 9" }) }, { second: users({ ...B_EDIT, 6: "limit = 9" }) }],
    ["spacing", { second: users({ 5: "page_size=50" }) }, { second: users({ 5: "page_size=5" }) }],
    [
      "indentation, except in Python",
      { first: script("  "), second: script("    ") },
      { first: loop(""), second: loop("    ") },
    ],
    ...Object.keys(SETTINGS).map((path) => [
      `another key on the same line of ${path}`,
      { first: setting(path, 5, 30), second: setting(path, 5, 60) },
      { first: setting(path, 5, 30), second: setting(path, 7, 30) },
    ]),
  ])("a change of %s is only a note, and its twin blocks", async (_name, harmless, twin) => {
    expect(await shared(harmless)).toEqual({ rules: ["low same_file"], blocked: [] });
    expect(await shared(twin)).toEqual(CLASH);
  });

  test("work on a branch of its own, forked from the other change, built on it", async () => {
    const { repo, finish, complete, blocked } = await startSwarm();
    await finish("A", "agent/a", users(A_EDIT), "14:00");
    const scan = await complete("B", repo.branch("agent/b", users(B_EDIT), "agent/a"), "14:15", { branch: "agent/b" });
    expect(scan).toMatchObject({ outcome: "clean", findings: [] });
    expect(await blocked()).toEqual([]);
  });

  test("signals that name no branch share the base branch only if their commits are on it", async () => {
    for (const [branch, rules] of [
      ["main", CLASH.rules],
      ["team", []],
    ]) {
      const { repo, complete } = await startSwarm();
      await complete("A", repo.branch(branch, users(A_EDIT)), "14:00");
      expect(rulesOf(await complete("B", repo.branch(branch, users(B_EDIT)), "14:15"))).toEqual(rules);
    }
  });

  test("a commit between the two, which moves the lines, hides nothing", async () => {
    const { repo, finish } = await startSwarm();
    const header = { 1: "import os\nimport sys\nfield_1 = 1" };
    await finish("A", "team", users(A_EDIT), "14:00");
    const base_commit = repo.branch("team", users({ ...header, ...A_EDIT }));
    const scan = await finish("B", "team", users({ ...header, ...B_EDIT }), "14:15", { base_commit });
    expect(scan.findings).toMatchObject([{ rule: "concurrent_edit", evidence: [{ line: 5 }, { line: 7 }] }]);
  });
});

describe("on branches of their own", () => {
  const diverged = (story) => play(["agent/a", "agent/b"], story);
  const CLASH = { rules: ["high merge_conflict"], blocked: DEPENDENTS };

  test.each([
    ["white space alone", { second: users({ 5: "page_size  =  50" }) }, { second: users({ 5: "page_size  =  5" }) }],
    ...COORDINATION,
  ])("%s lowers a merge conflict, and its twin blocks", async (_name, lowered, twin) => {
    expect(await diverged(lowered)).toEqual({ rules: ["medium merge_conflict"], blocked: [] });
    expect(await diverged(twin)).toEqual(CLASH);
  });

  test.each([
    ["one agent did both", { signal: { agent: "agent-a" } }],
    ["they are hours apart", { time: "19:00" }],
  ])("a merge conflict blocks even if %s", async (_name, story) => {
    expect(await diverged(story)).toEqual(CLASH);
  });

  test.each([
    ["other lines", users({ 15: "limit = 9" }), ["low same_file"]],
    ["an identical change", users(A_EDIT), ["low same_file"]],
    ["another file", orders(B_EDIT), []],
  ])("%s blocks nothing", async (_name, second, rules) => {
    expect(await diverged({ second })).toEqual({ rules, blocked: [] });
  });

  test("one config key, added in two places, clashes though git merges it", async () => {
    const keys = Array.from({ length: 10 }, (_, index) => `key_${index}: ${index}\n`).join("");
    for (const [added, rules] of [
      ["workers: 8\n", ["high config_contradiction"]],
      ["threads: 8\n", ["low same_file"]],
    ]) {
      const { finish } = await startSwarm({ files: { "app.yaml": keys } });
      await finish("A", "agent/a", { "app.yaml": `workers: 2\n${keys}` }, "14:00");
      expect(rulesOf(await finish("B", "agent/b", { "app.yaml": keys + added }, "14:15"))).toEqual(rules);
    }
  });

  test("an override by path keeps a merge conflict from blocking", async () => {
    const config = { rules: [{ rule: "merge_conflict", paths: [USERS], severity: "low" }] };
    expect(await diverged({ config })).toEqual({ rules: ["low merge_conflict"], blocked: [] });
  });
});
