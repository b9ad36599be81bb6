import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { planLines } from "../../src/adapters/cli/plan-text.js";
import { render } from "../../src/adapters/cli/terminal.js";
import { predictedOverlaps, predictFiles } from "../../src/app/predictions.js";
import { createGitRunner } from "../../src/git/index.js";
import { Policy } from "../../src/judge/policy.js";
import { TaskSet } from "../../src/tasks/task-set.js";
import { openRepo } from "../../src/work/open-repo.js";
import { GIT_ENV, TestRepo, tempDir } from "../support/repo.js";
import { startService } from "../support/service.js";

const task = (id, title, more = {}) => ({
  id,
  title,
  status: "pending",
  files: [],
  blocked_by: [],
  resolves: [],
  ...more,
});

const shop = () =>
  TestRepo.create({
    "README.md": "# Shop\n",
    "docs/retry.md": "# Retries\n",
    "src/retry.ts": "export function withBackoff() {}\n",
    "src/retry.test.ts": "withBackoff();\n",
    "src/cart/total.py": "def sum_prices(items):\n    pass\n",
    "src/cart/store.go": "package cart\n\nfunc (s *Store) SaveBasket() {}\n",
    "src/app/[id]/page.tsx": "export default 1;\n",
    "src/mail.ts": "export const smtp = 1;\n",
  });

function commit(repo: TestRepo, subject: string, files: object) {
  repo.write(files);
  repo.git("add", "-A");
  repo.git("commit", "-qm", subject);
}

async function contextOf(path?: string, tasks = [], overrides = []) {
  const run = createGitRunner({ gitPath: "git", env: GIT_ENV });
  const repo = await openRepo({ name: "app", path }, run, join(tempDir(), "scratch"));
  onTestFinished(() => repo.git?.close());
  return { repo, tasks: new TaskSet(tasks, new Set()), policy: new Policy(overrides) };
}

const predicted = async (context, title, more = {}) => (await predictFiles(context, [task("t", title, more)])).get("t");
const pathsOf = (files) => files?.map(({ path }) => path);

test("named paths come first, then symbols, then source files before tests and docs", async () => {
  const context = await contextOf(shop().path);
  const firstOf = {
    "Fix ./src/mail.ts:12.": ["src/mail.ts", "named in the task"],
    "Retry in `store.go`": ["src/cart/store.go", "named in the task"],
    "See [src/mail.ts](https://example.invalid/src/retry.ts)": ["src/mail.ts", "named in the task"],
    "Restyle src/app/[id]/page.tsx": ["src/app/[id]/page.tsx", "named in the task"],
    "Explain retries in the README": ["README.md", "named in the task"],
    "Move retries to src/net/again.ts": ["src/net/again.ts", "named in the task, and new"],
    "Create CHANGELOG.md": ["CHANGELOG.md", "named in the task, and new"],
    "Round prices in src/cart/": ["src/cart/total.py", "in src/cart/, which the task names"],
    "Retry SaveBasket": ["src/cart/store.go", "defines SaveBasket"],
    "sum_prices is slow": ["src/cart/total.py", "defines sum_prices"],
  };
  for (const [title, [path, why]] of Object.entries(firstOf))
    expect((await predicted(context, title))[0], title).toEqual({ path, why });
  const described = await predicted(context, "Speed up withBackoff", { description: "As in src/mail.ts" });
  expect(pathsOf(described).slice(0, 2)).toEqual(["src/mail.ts", "src/retry.ts"]);
  const guessed = pathsOf(await predicted(context, "Limit retries"));
  expect(guessed[0]).toBe("src/retry.ts");
  expect(guessed.indexOf("docs/retry.md")).toBeGreaterThan(guessed.indexOf("src/mail.ts"));
  expect(await predicted(context, Array.from({ length: 30 }, (_, n) => `lib/f${n}.ts`).join(" "))).toHaveLength(10);
});

test("nothing is predicted without a telling text, a need or a repository", async () => {
  const context = await contextOf(shop().path);
  for (const title of [undefined, "Fix the bug", "Upgrade to Node.js, e.g. by github.com/a/b.go", "../up/x.ts"])
    expect(await predicted(context, title), title).toBeUndefined();
  expect(await predicted(context, "Limit retries", { files: ["a"] })).toBeUndefined();
  expect(await predicted(context, "Limit retries", { status: "completed" })).toBeUndefined();
  expect(await predicted(await contextOf(), "Fix src/mail.ts")).toBeUndefined();
  const empty = new TestRepo(tempDir());
  empty.git("init", "-q");
  expect(await predicted(await contextOf(empty.path), "Fix src/mail.ts")).toBeUndefined();
});

test("predictions follow the base forwards and backwards", async () => {
  const repo = shop();
  const context = await contextOf(repo.path);
  expect(await predicted(context, "Shorten the newsletter")).toBeUndefined();
  commit(repo, "Send the newsletter", { "src/mail.ts": "export const smtp = 2;\n" });
  commit(repo, "Rename", { "src/retry.ts": null, "src/again.ts": "export function withBackoff() {}\n" });
  const moved = await predicted(context, "Shorten the newsletter");
  expect(moved[0]).toEqual({ path: "src/mail.ts", why: 'changed by "Send the newsletter"' });
  expect(moved).toEqual(await predicted(await contextOf(repo.path), "Shorten the newsletter"));
  expect(pathsOf(await predicted(context, "Cap withBackoff"))).not.toContain("src/retry.ts");
  repo.git("reset", "-q", "--hard", "HEAD~2");
  expect(await predicted(context, "Shorten the newsletter")).toBeUndefined();
  expect((await predicted(context, "Cap withBackoff"))[0].path).toBe("src/retry.ts");
});

test("history follows a file into another folder, in a new index and in one that advances", async () => {
  const repo = shop();
  commit(repo, "Send the newsletter", { "src/mail.ts": "export const smtp = 2;\n" });
  const context = await contextOf(repo.path);
  expect((await predicted(context, "Shorten the newsletter"))[0].path).toBe("src/mail.ts");
  commit(repo, "Split", { "src/mail.ts": null, "lib/post/mail.ts": "export const smtp = 3;\n" });
  const moved = await predicted(context, "Shorten the newsletter");
  expect(moved[0]).toEqual({ path: "lib/post/mail.ts", why: 'changed by "Send the newsletter"' });
  expect(moved).toEqual(await predicted(await contextOf(repo.path), "Shorten the newsletter"));
});

test("a predicted overlap is a low finding in both directions, whatever the overrides raise", async () => {
  const { path } = shop();
  const tasks = [
    task("new", "Fix src/mail.ts and README.md"),
    task("claimer", "", { status: "in_progress", files: ["src/m*"] }),
    task("vague", "Cap withBackoff", { status: "in_progress" }),
  ];
  const inFlight = [{ work: { name: "agent/x" }, paths: ["README.md"] }];
  const context = await contextOf(path, tasks, [{ rule: "claim_overlap", severity: "high" }]);
  expect(await predictedOverlaps(context, { taskId: "new", paths: [] }, inFlight)).toMatchObject([
    { severity: "low", description: "task new may change README.md, which agent/x has changed" },
    { severity: "low", rule: "claim_overlap", files: ["src/mail.ts"], task_ids: ["claimer", "new"] },
  ]);
  expect(await predictedOverlaps(context, { paths: ["src/retry.ts"] }, [])).toMatchObject([
    { severity: "low", files: ["src/retry.ts"], task_ids: ["vague"] },
  ]);
  expect(await predictedOverlaps(context, { taskId: "vague", paths: ["src/retry.ts"] }, [])).not.toContainEqual(
    expect.objectContaining({ files: ["src/retry.ts"] }),
  );
  const off = { ...context, policy: new Policy([{ rule: "claim_overlap", severity: "off" }]) };
  expect(await predictedOverlaps(off, { taskId: "new", paths: [] }, inFlight)).toEqual([]);
});

test("the plan parts likely collisions, explains each later task, and makes none wait", async () => {
  const service = await startService(shop());
  const plan = async (tasks, more = {}) => (await service.post("/plan", { tasks, ...more })).body;
  const tasks = [
    task("a", "Cap withBackoff"),
    task("b", "Log in src/retry.ts"),
    task("c", "Fix the bug"),
    task("d", "Polish", { blocked_by: ["c"] }),
    task("e", "Fix README.md"),
    task("run", "", { status: "in_progress", files: ["README.md"] }),
  ];
  const answer = await plan(tasks);
  expect(answer).toMatchObject({ waiting: [], unchecked: ["c", "d"], predicted: ["a", "b", "e"] });
  expect(answer.deferred).toEqual([
    { task_id: "b", wave: 1, reason: "is likely to change src/retry.ts, as task a is" },
    { task_id: "d", wave: 1, reason: "depends on task c" },
  ]);
  expect(answer.warnings.map(({ code }) => code)).toEqual(["no_files", "likely_overlap"]);
  expect(render(planLines(answer), false)).toMatch(/Start now, by predicted files +a, e\nWave 1, unchecked +c\n/);
  expect(await plan(tasks.toReversed())).toEqual(answer);
  expect(await plan(tasks, { predict: false })).toMatchObject({
    deferred: [{ task_id: "d" }],
    unchecked: ["a", "b", "c", "d", "e"],
  });

  const reasons = async (some, more = {}) => (await plan(some, more)).deferred.map(({ reason }) => reason);
  const claim = (id, file) => task(id, "", { files: [file] });
  expect(await reasons([task("a", "Cap withBackoff", { priority: 1 }), claim("b", "src/r*")])).toEqual([
    "claims src/retry.ts, which task a is likely to change",
  ]);
  expect(await reasons([claim("a", "x/*"), claim("b", "x/y")])).toEqual(["claims x/y, and task a claims x/*"]);
  expect(await reasons([claim("a", "x"), claim("b", "y")], { max_parallel: 1 })).toEqual([
    expect.stringContaining("full"),
  ]);

  const many = (title) => Array.from({ length: 20 }, (_, n) => task(`t${n}`, title));
  expect((await plan(many("Fix src/mail.ts"))).waves).toHaveLength(20);
  expect((await plan(many("Limit retries"))).waves).toHaveLength(3);
  expect((await plan(many("Limit retries"), { max_parallel: 5 })).waves).toHaveLength(6);
});
