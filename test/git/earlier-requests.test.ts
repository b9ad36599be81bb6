import fc from "fast-check";
import { expect, test } from "vitest";
import { hasLanded } from "../../src/git/landed.js";
import { orThrow } from "../../src/model/errors.js";
import { openRepository, partiesOf, runGit } from "../support/engine.js";
import { buildHistories, history } from "../support/histories.js";
import { lines, TestRepo } from "../support/repo.js";
import { startService } from "../support/service.js";

// A longer hunt: HISTORIES=100 SEED=7 npm test -- test/git/earlier-requests
const numRuns = Number(process.env.HISTORIES ?? 2);
const seed = Number(process.env.SEED ?? 1);

test("the attributes of one request's base do not decide a merge onto another", async () => {
  const repo = TestRepo.create();
  repo.branch("first", { "a.txt": lines({ 5: "first" }) });
  repo.branch("later", { "a.txt": lines({ 5: "later" }) });
  repo.commit({ "a.txt": lines({ 5: "main" }), ".gitattributes": "a.txt merge=union\n", "b.txt": "main\n" });
  // Conflicts with main that cannot be marked make predispatch merge the two branches directly.
  repo.branch("first", { "b.txt": "\0" });
  repo.branch("later", { "b.txt": "\0" });
  const service = await startService(repo);
  await service.post("/predispatch", { topic_ref: "later", in_flight_refs: ["first"] });
  const { body } = await service.post("/merge-gate", { base_ref: "first", topic_ref: "later" });
  expect(body).toMatchObject({ outcome: "conflict", conflicted_files: ["a.txt"] });
});

test("a clash is quoted from the commit that the answer names", async () => {
  const repo = TestRepo.create();
  const moved = (text) => `one\ntwo\n${lines({ 15: text })}`;
  repo.branch("first", { "a.txt": lines({ 15: "first" }) });
  repo.branch("later", { "a.txt": lines({ 15: "later" }) });
  repo.commit({ "a.txt": moved("line 15") });
  const service = await startService(repo);
  const lineOf = ({ body }) => body.findings[0].evidence.find(({ ref }) => ref === "first").line;
  await service.post("/merge-train", { refs: ["first", "later"] });
  expect(lineOf(await service.post("/predispatch", { topic_ref: "later", in_flight_refs: ["first"] }))).toBe(15);
});

test("a merge that failed once does not hide a squash from later requests", async () => {
  const repo = TestRepo.create();
  repo.branch("work", { "a.txt": lines({ 5: "work" }) });
  repo.commit({ "a.txt": lines({ 5: "work" }), "b.txt": "squashed\n" });
  repo.commit({ "a.txt": lines({ 5: "later" }) });
  let slow = false;
  const timedOut = { stdout: Buffer.alloc(0), stderr: "", exitCode: null, timedOut: true };
  const run = async (call) => (slow && call.args.includes("merge-tree") ? timedOut : runGit(call));
  await (await openRepository(repo, { run })).view(async (view) => {
    const [main, work] = await partiesOf(view, ["main", "work"]);
    const landings = (await view.engine.projector.land(main.commit, [work.commit])).map(orThrow);
    slow = true;
    expect(await hasLanded(view.engine, landings)).toEqual([false]);
    slow = false;
    expect(await hasLanded(view.engine, landings)).toEqual([true]);
  });
});

const pick = fc.nat(99);
const request = fc.record({
  route: fc.constantFrom("/merge-gate", "/predispatch", "/matrix", "/merge-train"),
  logical: fc.constantFrom("off", "warn", "block"),
  base: fc.oneof(fc.constant(0), pick),
  topic: pick,
  /** A branch that gets a new commit with the same tree first. */
  amended: fc.option(pick, { freq: 2 }),
});
const requests = fc.array(request, { minLength: 4, maxLength: 4 });

/** Gives each answer of one long-lived service, with that of a service that has seen no request. */
async function expectNoMemory(repo, service, branches, steps) {
  const at = (n) => branches[n % branches.length];
  for (const { route, logical, base, topic, amended } of steps) {
    if (amended !== null) amend(repo, at(amended));
    const base_ref = at(base);
    const refs = branches.filter((name) => name !== base_ref);
    const topic_ref = refs[topic % refs.length];
    const fields = { "/merge-gate": { topic_ref }, "/predispatch": { topic_ref, in_flight_refs: refs } }[route];
    const body = { base_ref, logical, ...(fields ?? { refs }) };
    const fresh = await startService(repo, { config: { parser_threads: 1 } });
    const [expected, answer] = await Promise.all([fresh, service].map((each) => each.post(route, body)));
    await fresh.stop();
    expect(expected.status).toBe(200);
    expect({ ...answer.body, check_id: "" }, `${route} ${JSON.stringify(body)}`).toEqual({
      ...expected.body,
      check_id: "",
    });
  }
}

function amend(repo, branch) {
  const [tree, ...parents] = repo.git("log", "-1", "--format=%T %P", branch).split(" ");
  const sha = repo.git("commit-tree", "-m", "amended", ...parents.flatMap((parent) => ["-p", parent]), tree);
  repo.git("update-ref", `refs/heads/${branch}`, sha);
}

test("no answer about random histories depends on earlier requests", { timeout: numRuns * 60_000 }, async () => {
  const { repo, names } = buildHistories(fc.sample(history, { seed, numRuns }));
  const service = await startService(repo, { config: { parser_threads: 1 } });
  for (const [index, steps] of fc.sample(requests, { seed, numRuns }).entries()) {
    if (names[index].length > 1) await expectNoMemory(repo, service, names[index], steps);
  }
});

test("no answer about renames and their callers depends on earlier requests", {
  timeout: numRuns * 60_000,
}, async () => {
  const library = (name) => `export function ${name}() {\n  return 1;\n}\n`;
  const caller = (name, from) => `import { ${name} } from "./${from}";\n${name}();\n`;
  const repo = TestRepo.create({ "lib.ts": library("load"), "a.txt": lines() });
  repo.branch("renames", { "lib.ts": library("read"), "a.txt": lines({ 5: "renames" }) });
  repo.branch("calls", { "app.ts": caller("load", "lib") });
  repo.branch("moves", { "lib.ts": null, "core.ts": library("load") });
  repo.branch("follows", { "cli.ts": caller("read", "lib"), "a.txt": lines({ 9: "follows" }) }, "renames");
  repo.commit({ "a.txt": lines({ 5: "main" }), ".gitattributes": "a.txt merge=union\n" });
  const service = await startService(repo, { config: { parser_threads: 1 } });
  const branches = ["main", "renames", "calls", "moves", "follows"];
  const again = { route: "/predispatch", logical: "block", base: 0, topic: 1 };
  const steps = [null, 1].map((amended) => ({ ...again, amended }));
  await expectNoMemory(repo, service, branches, [...steps, ...fc.sample(request, { seed, numRuns: numRuns * 2 })]);
});

test("a conflict that a rebase would have ended is high once the base makes the rebase clash", async () => {
  const repo = TestRepo.create({ "a.txt": lines(), "x.txt": lines() });
  repo.branch("parent", { "a.txt": lines({ 5: "parent" }), "x.txt": lines({ 5: "parent" }) });
  repo.branch("child", { "a.txt": lines({ 5: "child" }), "x.txt": lines() }, "parent");
  repo.squash("parent");
  const service = await startService(repo);
  const findings = async () => (await service.post("/merge-gate", { topic_ref: "child" })).body.findings;
  expect(await findings()).toMatchObject([{ severity: "medium" }]);
  repo.commit({ "x.txt": lines({ 5: "main" }) });
  expect(await findings()).toMatchObject([{ severity: "high" }]);
});
