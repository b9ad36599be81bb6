import { describe, expect, test } from "vitest";
import { eventually } from "../support/service.js";
import { startSwarm } from "../support/swarm.js";

const BLOCKED = ["child", "grandchild"];
const LIB = "export function greet() {}\n\n\n\n\nexport function other() {}\n";
const RENAMED = LIB.replace("greet", "welcome");
const CALLER = 'import { greet } from "./lib";\ngreet();\n';
const padding = (comment: string) => `${comment} ${"x".repeat(1000)}\n`.repeat(1100);

const SETTINGS = "a: 0\nb: 0\nc: 0\nd: 0\n";

/** A's and B's changes merge without a word, and break each other. */
const MISSING_SYMBOL = { files: { "lib.ts": LIB }, a: { "lib.ts": RENAMED }, b: { "app.ts": CALLER } };
const KEY_TWICE = {
  files: { "app.yaml": SETTINGS },
  a: { "app.yaml": `ttl: 1\n${SETTINGS}` },
  b: { "app.yaml": `${SETTINGS}ttl: 2\n` },
};

async function broken({ files, a, b }, where = "two branches") {
  const swarm = await startSwarm({ files, config: { auto_clear: true } });
  const [first, second] = where === "a shared branch" ? ["shared", "shared"] : ["agent/a", "agent/b"];
  swarm.repo.git("branch", second);
  await swarm.finish("A", first, a, "14:00");
  if (where === "a branch and the base") swarm.repo.git("merge", "-q", first);
  const scan = await swarm.finish("B", second, b, "14:15");
  expect(await swarm.blocked()).toEqual(BLOCKED);
  return { ...swarm, first, second, id: scan.conflict_ids[0] };
}

async function expectStillBlocking(swarm) {
  expect(await swarm.conflict(swarm.id)).toMatchObject({ status: "open", still_present: true });
  expect(await swarm.events("task.unblocked")).toEqual([]);
}

describe.each(["two branches", "a branch and the base", "a shared branch"])("a break between %s", (where) => {
  test("keeps its blocks while the caller is too large or does not parse, and loses them once it is fixed", async () => {
    const swarm = await broken(MISSING_SYMBOL, where);
    await swarm.finish("B", swarm.second, { "app.ts": CALLER + padding("//") }, "14:20");
    await expectStillBlocking(swarm);
    await swarm.finish("B", swarm.second, { "app.ts": `class {{ ( \`\n${CALLER}` }, "14:25");
    await expectStillBlocking(swarm);
    await swarm.finish("B", swarm.second, { "app.ts": CALLER.replaceAll("greet", "welcome") }, "14:30");
    await eventually(async () => expect(await swarm.blocked()).toEqual([]));
  });

  test("keeps its blocks when the call moves into a file that is too large", async () => {
    const swarm = await broken(MISSING_SYMBOL, where);
    await swarm.finish("B", swarm.second, { "app.ts": null, "big.ts": CALLER + padding("//") }, "14:20");
    await expectStillBlocking(swarm);
  });
});

describe.each(["two branches", "a branch and the base"])("a key that is set twice by %s", (where) => {
  test.each([
    ["grows too large", padding("#")],
    ["stops parsing", "oops: [\n"],
  ])("keeps its blocks when the file %s", async (_, tail) => {
    const swarm = await broken(KEY_TWICE, where);
    await swarm.finish("B", swarm.second, { "app.yaml": KEY_TWICE.b["app.yaml"] + tail }, "14:20");
    await expectStillBlocking(swarm);
  });
});

test("the blocks stay when the file that lost the name grows too large", async () => {
  const swarm = await broken(MISSING_SYMBOL);
  await swarm.finish("A", swarm.first, { "lib.ts": RENAMED + padding("//") }, "14:20");
  await expectStillBlocking(swarm);
});

test("on a shared branch, the blocks stay when the caller's task also edits the renamed line", async () => {
  const swarm = await broken(MISSING_SYMBOL, "a shared branch");
  await swarm.finish("B", "shared", { "lib.ts": RENAMED.replace("welcome()", "welcome(name?: string)") }, "14:50");
  await expectStillBlocking(swarm);
});

test("on a shared branch, the blocks stay when the renamer completes again and mends nothing", async () => {
  const swarm = await broken(MISSING_SYMBOL, "a shared branch");
  await swarm.finish("A", "shared", { "notes.md": "done\n" }, "14:20");
  await expectStillBlocking(swarm);
});

test("the blocks stay when both sides land, and the base is broken", async () => {
  const swarm = await broken(MISSING_SYMBOL);
  swarm.repo.git("merge", "-q", "-m", "land", "agent/a", "agent/b");
  await swarm.finish("B", "main", { "notes.md": "done\n" }, "14:20");
  await expectStillBlocking(swarm);
});

test("a conflict that a check saw stays open while its file is too large, with no signal at all", async () => {
  const { repo, service, items } = await startSwarm({ files: MISSING_SYMBOL.files, tasks: [] });
  repo.branch("a", MISSING_SYMBOL.a);
  repo.branch("b", MISSING_SYMBOL.b);
  const check = () => service.post("/predispatch", { topic_ref: "b", in_flight_refs: ["a"] });
  await check();
  repo.branch("b", { "app.ts": CALLER + padding("//") });
  expect((await check()).body.findings).toEqual([]);
  expect(await items("/conflicts")).toMatchObject([{ rule: "missing_symbol" }]);
});
