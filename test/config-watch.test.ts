import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { tempDir } from "./support/repo.js";
import { configFrom } from "./support/service.js";

const [HOUR, DAY] = [3_600_000, 86_400_000];

async function watching(yaml: string, args: string[] = [], env = {}) {
  const cwd = tempDir();
  writeFileSync(join(cwd, "config.yaml"), yaml);
  const { repos } = await configFrom(["--config=config.yaml", ...args], env, cwd);
  return repos.map(({ watch, idleAfterMs }) => [watch, idleAfterMs]);
}

test("every worktree is watched by default, and is idle after a week", async () => {
  expect(await watching("repo: a")).toEqual([[["worktree:*"], 7 * DAY]]);
  expect(await watching("repos: [{path: a, watch: , idle_after: }]")).toEqual([[["worktree:*"], 7 * DAY]]);
});

test("a flag beats a variable, which beats the repository's entry, which beats the top level", async () => {
  const yaml = "watch: top/*\nidle_after: 36h\nrepos: [a, {path: b, watch: [own/*, 'worktree:x'], idle-after: 1.5d}]";
  const env = { DECONFLICT_WATCH: "env/*, worktree:*", DECONFLICT_IDLE_AFTER: "90" };
  expect(await watching(yaml)).toEqual([
    [["top/*"], 36 * HOUR],
    [["own/*", "worktree:x"], 1.5 * DAY],
  ]);
  expect(await watching(yaml, [], env)).toEqual(Array(2).fill([["env/*", "worktree:*"], 90_000]));
  const flags = ["--watch=one/*", "--watch=two", "--idle-after=30d"];
  expect(await watching(yaml, flags, env)).toEqual(Array(2).fill([["one/*", "two"], 30 * DAY]));
});

test.each([
  ["repo: a", ["--watch=none"], {}],
  ["repo: a", [], { DECONFLICT_WATCH: "none" }],
  ["repo: a\nwatch: none", [], {}],
  ["repo: a\nwatch: []", [], {}],
  ["watch: agent/*\nrepos: [{path: a, watch: none}]", [], {}],
])("nothing is watched with %j %j %j", async (yaml, args, env) => {
  expect(await watching(yaml, args, env)).toEqual([[[], 7 * DAY]]);
});

test.each([
  ["repo: a", ["--watch=none", "--watch=agent/*"], /--watch: expected `none` alone/],
  ["repo: a", ["--watch=two words"], /--watch: expected a branch pattern/],
  ["repo: a", ["--watch=worktree:"], /--watch: expected a branch pattern/],
  ["repo: a", ["--watch=worktrees:*"], /--watch: expected a branch pattern/],
  ["repo: a\nwatch: {agent: true}", [], /watch.*expected/],
  ["repo: a\nwatch: false", [], /watch.*expected.*none/],
  ["repo: a\nwatch: true", [], /watch.*expected.*none/],
  ["repo: a", ["--watch=off"], /--watch: expected.*none/],
  ["repos: [{path: a, watch: main~1}]", [], /expected a branch pattern/],
  ["repo: a", ["--idle-after=0"], /--idle-after: expected a time/],
  ["repo: a", ["--idle-after=3651d"], /--idle-after: expected a time/],
  ["repo: a\nidle_after: 2w", [], /idle_after.*expected a time/],
  ["repos: [{path: a, idle_after: -1d}]", [], /expected a time/],
])("%j %j stops start-up", async (yaml, args, message) => {
  await expect(watching(yaml, args)).rejects.toThrow(message);
});
