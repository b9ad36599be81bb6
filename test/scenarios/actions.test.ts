import { execSync } from "node:child_process";
import { expect, test } from "vitest";
import { GIT_ENV, lines, TestRepo } from "../support/repo.js";
import { startService } from "../support/service.js";

async function twoSides(base, a, b) {
  const repo = TestRepo.create(base);
  repo.branch("a", a);
  repo.branch("b", b);
  const service = await startService(repo);
  const check = async (topic_ref = "b", other = "a") =>
    (await service.post("/predispatch", { topic_ref, in_flight_refs: [other] })).body.findings;
  /** Runs an action's command on its branch, and commits. */
  const act = ({ ref, command }) => {
    repo.git("checkout", "-q", ref);
    execSync(command, { cwd: repo.path, env: GIT_ENV });
    repo.commit({});
    repo.git("checkout", "-q", "main");
  };
  return { repo, service, check, act };
}

const SLEEP = "export function sleep(ms: number) {\n  return ms;\n}\n";
const CALLER = { "use.ts": 'import { sleep } from "./time";\n\nsleep(5);\n' };

test("the caller is told the new name, the renamer whom it breaks, and both the same of who should act", async () => {
  const { check, repo, service } = await twoSides(
    { "time.ts": SLEEP },
    { "time.ts": `export function other() {}\n\n${SLEEP.replace("sleep", "pause")}` },
    CALLER,
  );
  const [{ description, actions }] = await check();
  expect(description).toContain("which a renamed to pause");
  expect(actions).toEqual([
    { ref: "b", text: "Merge a, and at use.ts:1 use pause in place of sleep: `export function pause(ms: number)`" },
    { ref: "a", text: "b should act. If it does not: Keep sleep available beside pause, since b uses it at use.ts:1" },
  ]);
  expect((await check("a", "b"))[0].actions).toEqual(actions);
  expect((await service.get("/conflicts")).body.items[0].actions).toEqual(actions);

  repo.squash("b");
  const { findings } = (await service.post("/merge-gate", { topic_ref: "a" })).body;
  expect(findings[0].actions).toEqual([{ ref: "a", text: expect.stringMatching(/^Keep sleep available/) }]);
});

test.each([
  [
    "a new signature",
    { "time.ts": SLEEP.replace("ms: number", "\n  ms: number,\n  why: string,\n") },
    "`export function sleep( ms: number, why: string, )`",
  ],
  [
    "the file that a name moved to",
    { "time.ts": "export const now = 1;\n", "wait.ts": SLEEP },
    "take sleep from wait.ts",
  ],
  ["the file that a module moved to", { "time.ts": null, "clock.ts": SLEEP }, "from clock.ts"],
  [
    "no name where nothing took its place",
    { "time.ts": "export function fly() {\n  throw 1;\n}\n" },
    "do without sleep",
  ],
])("advice names %s", async (_, change, text) => {
  const { check } = await twoSides({ "time.ts": SLEEP }, change, CALLER);
  expect((await check())[0].actions[0]).toEqual({ ref: "b", text: expect.stringContaining(text) });
});

test("the command that renumbers a migration ends the clash", async () => {
  const migration = (name) => ({
    [`migrations/${name}.up.sql`]: `-- ${name}\n`,
    [`migrations/${name}.down.sql`]: `-- not ${name}\n`,
  });
  const { check, act } = await twoSides(
    migration("001_base"),
    { ...migration("002_a"), ...migration("003_more") },
    migration("002_it's b"),
  );
  const [action] = (await check())[0].actions;
  expect(action.text).toBe("Renumber migrations/002_it's b.up.sql to 004");
  act(action);
  expect(await check()).toEqual([]);
});

test("a changelog gets merge=union, a lock file its tool, and other lines a merge", async () => {
  const files = (edits) => ({
    "CHANGELOG.md": lines(edits),
    "web/package-lock.json": lines(edits),
    "a.txt": lines(edits),
  });
  const { check, act } = await twoSides(files({}), files({ 3: "a" }), files({ 3: "b" }));
  const own = (await check())[0].actions.filter(({ ref }) => ref === "b");
  expect(own.map(({ command }) => command)).toEqual([
    "git merge a",
    "git checkout --theirs -- web/package-lock.json && (cd ./web && npm install --package-lock-only)",
    expect.stringContaining("merge=union"),
  ]);
  act({ ...own[2], ref: "main" });
  expect((await check())[0].files).toEqual(["a.txt", "web/package-lock.json"]);
});
