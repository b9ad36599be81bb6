import { expect, test } from "vitest";
import { TestRepo } from "../support/repo.js";
import { eventually, startService } from "../support/service.js";
import { BASE, brokenPair, NEEDS, startVerifying } from "../support/verifiers.js";

const ON_REQUEST = { config: { verify_after: "never" } };

/** Makes the conflict between `agent/remover` and `agent/user` a blocking one. */
async function block(service) {
  await service.put("/tasks", [
    { id: "R", status: "in_progress", branch: "agent/remover" },
    { id: "U", status: "in_progress", branch: "agent/user" },
  ]);
  await service.post("/completions", { wp_id: "U", agent: "u", branch: "agent/user", files: [] });
  const { conflict_ids } = (await service.post("/verifications", {})).body;
  return async () => (await service.get(`/conflicts/${conflict_ids[0]}`)).body;
}

test("work outside `paths` that fails alone is not blamed on the others, nor verified when it does not merge", async () => {
  const repo = TestRepo.create(BASE);
  repo.branch("agent/bad", { "lib/core": null });
  repo.branch("agent/sound", { "needs/sound": "lib/old" });
  repo.branch("stale", { "lib/spare": "ours" });
  repo.commit({ "lib/spare": "theirs" });
  const service = await startVerifying(repo, { paths: ["needs/**"] });
  expect(await service.search()).toMatchObject({
    verified: ["agent/sound"],
    broken_alone: [{ ref: "agent/bad" }],
    culprits: [],
  });
  expect(await service.search({ refs: ["stale"] })).toMatchObject({
    outcome: "unknown",
    verified: [],
    unverified: [{ ref: "stale", code: "merge_conflict" }],
  });
});

test("a conflict goes on when the only side inside `paths` has landed", async () => {
  const repo = brokenPair();
  const service = await startVerifying(repo, { paths: ["needs/**"] }, { config: { verify_after: "0s" } });
  await service.search();
  repo.squash("agent/user");
  await eventually(async () => expect(await service.conflicts()).toMatchObject([{ refs: ["main", "agent/remover"] }]));
});

test("three refs are one conflict in any order and spelling, which follows the third", async () => {
  const repo = TestRepo.create(BASE);
  for (const name of ["a", "b", "c"]) repo.branch(`agent/${name}`, { [name]: "" });
  const config = { verify_after: "never", watch: "agent/*" };
  const service = await startVerifying(repo, { run: "! ls a b c" }, { config });
  const { conflict_ids } = await service.search();
  await service.search({ refs: ["refs/heads/agent/c", "agent/b", "agent/a"] });
  expect(await service.conflicts()).toHaveLength(1);

  repo.branch("agent/c", {});
  await service.search();
  expect((await service.post("/predispatch", { topic_ref: "agent/c" })).body.findings).toHaveLength(1);
  expect((await service.get("/work")).body.items).toMatchObject([{ conflict_ids }, { conflict_ids }, { conflict_ids }]);
});

const TYPED = { "tsconfig.json": "{}", "f.ts": "export const f = () => 1;\n" };
const typedPair = () => {
  const repo = TestRepo.create(TYPED);
  repo.branch("agent/remover", { "f.ts": "export const f = () => 'one';\n" });
  repo.branch("agent/user", { "g.ts": "import { f } from './f';\nexport const n: number = f();\n" });
  return repo;
};

test.each([
  ["a command", brokenPair, startVerifying, { "needs/user": "lib/never\n" }, { "needs/user": "lib/core\n" }],
  [
    "the compiler",
    typedPair,
    (repo, _verifier, options) => startService(repo, options),
    { "f.ts": "export const f = () => true;\n" },
    { "f.ts": TYPED["f.ts"] },
  ],
])(
  "once both sides have landed, a blocking conflict lasts until %s passes the base",
  async (_, make, start, stillBroken, mended) => {
    const repo = make();
    const service = await start(repo, {}, { config: { verify_after: "0s", auto_clear: true } });
    const conflict = await block(service);
    repo.git("merge", "-q", "agent/remover", "agent/user");
    repo.commit(stillBroken);
    await service.post("/verify", { topic_ref: "main" });
    expect(await conflict()).toMatchObject({ status: "open", blocking: true });
    repo.commit(mended);
    await eventually(async () => expect((await conflict()).status).toBe("cleared"));
  },
  30_000,
);

test("an accepted conflict stays so when only the numbers in its failure differ", async () => {
  const repo = brokenPair();
  const run = NEEDS.replace("is missing", "is missing at 0x$(od -An -N6 -tx1 /dev/urandom | tr -d ' ') after $$ ms");
  const service = await startVerifying(repo, { run }, ON_REQUEST);
  const [id] = (await service.search()).conflict_ids;
  await service.post(`/conflicts/${id}/resolve`, { actor: "lead", resolution: "accepted" });
  repo.commit({ "lib/other": "" });
  await service.search();
  expect(await service.conflicts()).toEqual([]);
});

test("a worktree whose changes were left out is not named as verified", async () => {
  const repo = brokenPair();
  repo.git("worktree", "add", "-q", `${repo.path}-user`, "agent/user");
  new TestRepo(`${repo.path}-user`).write({ "lib/core": null });
  const service = await startVerifying(repo, {}, ON_REQUEST);
  expect((await service.search({ refs: ["worktree:*"] })).outcome).toBe("conflict");
  expect((await service.search({})).verified).toEqual(["agent/user"]);
});

test("a search in a mirror sees what has just been pushed", async () => {
  const repo = brokenPair();
  const config = { verifiers: { tests: NEEDS }, sandbox: "none" };
  const service = await startService(undefined, { args: ["--repo", `app=file://${repo.path}`], config });
  const outcome = async () => (await service.post("/verifications", { refs: ["agent/user"] })).body.outcome;
  expect(await outcome()).toBe("clean");
  repo.branch("agent/user", { "needs/user": "lib/never\n" });
  expect(await outcome()).toBe("conflict");
});

test("a verdict masks a secret in the command, and another sandbox gets new runs", async () => {
  const repo = brokenPair();
  const verifier = { run: `TOKEN=ghp_${"a1".repeat(18)} test -n "$TOOLS"` };
  const service = await startVerifying(repo, verifier);
  const red = await service.verify("agent/user");
  expect(red.passed).toBe(false);
  expect(red.test_command).not.toContain("ghp_");
  await service.stop();
  const { dataDir, dir } = service;
  const restarted = await startVerifying(repo, verifier, { dataDir, dir, config: { sandbox: "env TOOLS=1" } });
  expect((await restarted.verify("agent/user")).passed).toBe(true);
});
