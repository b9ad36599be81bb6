import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { tempDir } from "../support/repo.js";
import { eventually } from "../support/service.js";
import { rulesOf, startSwarm } from "../support/swarm.js";

const CALLER = 'import { greet } from "./lib";\ngreet();\n';
const LIB = { "lib.ts": "export function greet() {}\nexport function other() {}\n" };
const WITHOUT_GREET = { "lib.ts": "export function other() {}\n" };

/** The text of all that was written for people, once there is some. */
function writtenTo(folder: string) {
  return eventually(() => {
    const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter(({ name }) =>
      name.endsWith(".md"),
    );
    expect(files).not.toEqual([]);
    return files.map(({ parentPath, name }) => readFileSync(join(parentPath, name), "utf8")).join("\n");
  });
}

test("the remover is still the remover after its commit is amended", async () => {
  const inbox = tempDir();
  const { repo, service, complete } = await startSwarm({ files: LIB, args: ["--inbox-dir", inbox] });
  repo.branch("renamer", WITHOUT_GREET);
  const caller = repo.branch("caller", { "app.ts": CALLER });
  const check = async () =>
    (await service.post("/predispatch", { topic_ref: "caller", in_flight_refs: ["renamer"] })).body.findings[0];
  const before = await check();
  repo.git("checkout", "-q", "renamer");
  repo.git("commit", "-q", "--amend", "-m", "reworded");
  repo.git("checkout", "-q", "main");
  const renamer = repo.sha("renamer");

  const evidence = expect.arrayContaining([
    expect.objectContaining({ ref: "renamer", sha: renamer, path: "lib.ts" }),
    expect.objectContaining({ ref: "caller", sha: caller, path: "app.ts" }),
  ]);
  const expected = { description: before.description, evidence };
  expect(await check()).toMatchObject(expected);
  await complete("A", renamer, "14:00", { branch: "renamer" });
  expect((await complete("B", caller, "14:05", { branch: "caller" })).findings).toMatchObject([expected]);
  expect(await writtenTo(inbox)).toContain(before.description);
});

test.each(["shared", "main"])(
  "on %s, a removal in TypeScript breaks a much later call from JavaScript",
  async (branch) => {
    const { finish } = await startSwarm({ files: LIB, tasks: [] });
    await finish("first", branch, WITHOUT_GREET, "14:00");
    for (const n of [1, 2, 3, 4]) await finish(`between-${n}`, branch, { [`part${n}.js`]: "export {};\n" }, `14:0${n}`);
    const scan = await finish("last", branch, { "app.js": CALLER }, "14:10");
    expect(scan.findings).toMatchObject([{ rule: "missing_symbol", task_ids: ["first", "last"] }]);
  },
);

test("on a shared branch, a break is seen, or is a gap, when the later task also edits the earlier one's lines", async () => {
  const { finish } = await startSwarm({ files: LIB, tasks: [] });
  const renamed = LIB["lib.ts"].replace("greet", "welcome");
  await finish("A", "shared", { "lib.ts": renamed }, "10:00");
  const changes = { "lib.ts": renamed.replace("welcome()", "welcome(name?: string)"), "app.ts": CALLER };
  const { outcome, coverage } = await finish("B", "shared", changes, "14:00");
  expect([outcome, coverage.complete]).not.toEqual(["clean", true]);
});

describe.each([
  ["a config key", "app.yaml", (key: string, value: number) => `${key}: ${value}\n`],
  ["a Python constant", "settings.py", (key: string, value: number) => `${key} = ${value}\n`],
])("%s that is added twice", (_, path, entry) => {
  const middle = ["A", "B", "C", "D"].map((key) => entry(key, 0)).join("");
  const [top, bottom] = [entry("CACHE_TTL", 1), entry("CACHE_TTL", 2)];

  async function addTwice(where: string) {
    const swarm = await startSwarm({ files: { [path]: middle } });
    const isShared = where === "a shared branch";
    swarm.repo.git("branch", "b");
    await swarm.finish("A", isShared ? "b" : "a", { [path]: top + middle }, "14:00");
    if (where === "a branch and the base") swarm.repo.git("merge", "-q", "a");
    await swarm.finish("B", "b", { [path]: (isShared ? top : "") + middle + bottom }, "14:05");
    return swarm;
  }

  test.each(["two branches", "a branch and the base", "a shared branch"])("by %s is one conflict", async (where) => {
    const { service, items } = await addTwice(where);
    await service.post("/scans");
    expect((await items("/conflicts")).map(({ rule }) => rule)).toHaveLength(1);
  });

  test("does not block under another rule once a person has accepted it", async () => {
    const { service, items, resolve, blocked } = await addTwice("two branches");
    await resolve((await items("/conflicts"))[0].conflict_id, "accepted");
    await service.post("/scans");
    expect((await items("/conflicts")).map(({ rule }) => rule)).toEqual([]);
    expect(await blocked()).toEqual([]);
  });
});

test.each([
  ["merge_conflict", "agent/b"],
  ["concurrent_edit", "agent/a"],
])("a secret in the lines of a %s is shown nowhere", async (rule, branch) => {
  const secrets = (value: string) => ({
    ".env": `DB_PASSWORD=${value}\n`,
    "app.json": `{\n  "db": { "password": "${value}" }\n}\n`,
    "client.py": `def connect():\n    return login(api_key="${value}")\n`,
    "deploy.sh": `curl https://app:${value}@db.example/x\n`,
  });
  const inbox = tempDir();
  const { service, finish } = await startSwarm({ files: secrets("old"), args: ["--inbox-dir", inbox] });
  await finish("A", "agent/a", secrets("hunter1"), "14:00");
  const scan = await finish("B", branch, secrets("hunter2"), "14:05");
  expect(rulesOf(scan)).toContain(`high ${rule}`);
  const answers = await Promise.all([service.get("/conflicts"), service.get("/history"), service.post("/matrix", {})]);
  const shown = JSON.stringify([scan, answers, service.logs, await writtenTo(inbox)]);
  expect(shown).toContain("***");
  expect(shown.match(/.{0,40}hunter/g)).toBeNull();
});
