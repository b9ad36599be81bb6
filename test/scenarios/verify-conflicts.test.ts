import { expect, test } from "vitest";
import { TestRepo } from "../support/repo.js";
import { eventually } from "../support/service.js";
import { BASE, brokenPair, NEEDS, startVerifying } from "../support/verifiers.js";

const AT_ONCE = { config: { verify_after: "0s", watch: "agent/*" } };
const PAIR = ["agent/remover", "agent/user"];

const TASKS = [
  { id: "R", status: "in_progress", branch: "agent/remover", owner: "r" },
  { id: "U", status: "in_progress", branch: "agent/user", owner: "u" },
  { id: "NEXT", status: "pending", blocked_by: ["U"] },
];

async function complete(service, repo, wp_id, branch, more = {}) {
  return (
    await service.post("/completions", {
      wp_id,
      agent: wp_id.toLowerCase(),
      branch,
      commit_hash: repo.sha(branch),
      files: [],
      ...more,
    })
  ).body;
}

test("the service finds a pair unasked, lists it without a run, and clears it once it is mended", async () => {
  const repo = brokenPair();
  const service = await startVerifying(repo, {}, AT_ONCE);
  const open = { rule: "verification_failed", source: "verify", refs: PAIR, blocking: false };
  await eventually(async () => expect(await service.conflicts()).toMatchObject([open]));

  const runs = service.runCount();
  const early = async (logical) => (await service.post("/predispatch", { topic_ref: "agent/user", logical })).body;
  expect(await early("block")).toMatchObject({ would_conflict: true, conflicting_ref: "agent/remover" });
  expect(await early("warn")).toMatchObject({ would_conflict: false, findings: [{ rule: open.rule }] });
  expect((await service.post("/matrix")).body.pairs).toMatchObject([
    { ref_a: PAIR[0], ref_b: PAIR[1], findings: [{ rule: open.rule }] },
  ]);
  expect(service.runCount()).toBe(runs);

  repo.branch("agent/user", { "needs/user": "lib/core\n" });
  expect((await early("block")).findings).toEqual([]);
  await eventually(async () => expect(await service.conflicts("?status=all")).toMatchObject([{ status: "cleared" }]));
});

test("it drops a run whose commit has been replaced, and verifies no uncommitted work", async () => {
  const repo = TestRepo.create(BASE);
  repo.branch("agent/slow", { slow: "" });
  repo.git("worktree", "add", "-q", `${repo.path}-slow`, "agent/slow");
  const worktree = new TestRepo(`${repo.path}-slow`);
  const service = await startVerifying(repo, { run: `[ ! -e slow ] || sleep 60\n${NEEDS}` }, AT_ONCE);
  await eventually(() => expect(service.runCount()).toBe(1));
  worktree.commit({ slow: null, quick: "" });
  worktree.write({ "lib/core": null });
  const done = { origin: "background", status: "done", verified: ["agent/slow"], runs: 1 };
  await eventually(async () => expect((await service.get("/verifications")).body.items).toMatchObject([done]));
});

test("a known pair blocks when a side completes, and waits for a person after it is mended", async () => {
  const repo = brokenPair();
  const service = await startVerifying(repo, {}, { config: { verify_after: "never" } });
  await service.put("/tasks", TASKS);
  const { conflict_ids } = await service.search({});
  expect(await service.conflicts()).toMatchObject([{ blocking: false, task_ids: ["R", "U"] }]);
  expect(await complete(service, repo, "U", "agent/user")).toMatchObject({
    outcome: "conflict",
    conflict_ids,
    blocked_wp_ids: ["NEXT"],
  });

  repo.branch("agent/remover", { "lib/old": "old\n", "lib/spare": null });
  expect((await service.search({})).outcome).toBe("clean");
  expect(await service.conflicts()).toMatchObject([{ blocking: true, still_present: false, blocked_wp_ids: ["NEXT"] }]);
});

test("a pair that is found after a completion blocks, unless the two were coordinated or one has no task", async () => {
  const repo = brokenPair();
  const blockingWith = async (tasks, signal) => {
    const service = await startVerifying(repo, {}, { config: { watch: "agent/*" } });
    await service.put("/tasks", tasks);
    await complete(service, repo, "U", "agent/user", signal);
    await service.search({});
    const escalated = (await service.get("/history?type=conflict.escalated")).body.items.length;
    return (await service.conflicts()).map(({ blocking, blocked_wp_ids }) => [blocking, blocked_wp_ids, escalated]);
  };
  expect(await blockingWith(TASKS)).toEqual([[true, ["NEXT"], 1]]);
  expect(await blockingWith(TASKS, { coordinated_with: ["R"] })).toEqual([[false, [], 0]]);
  expect(await blockingWith(TASKS.slice(1))).toEqual([[false, [], 0]]);
});

test("when one side lands the conflict goes on against the base, and one that was accepted stays so", async () => {
  const repo = brokenPair();
  const service = await startVerifying(repo, { run: `date +%N\n${NEEDS}` }, AT_ONCE);
  const [conflict_id] = (await service.search()).conflict_ids;
  repo.squash("agent/remover");
  await eventually(async () =>
    expect(await service.conflicts()).toMatchObject([{ conflict_id, refs: ["main", "agent/user"] }]),
  );

  await service.post(`/conflicts/${conflict_id}/resolve`, { actor: "lead", resolution: "accepted" });
  repo.commit({ "lib/other": "" });
  expect((await service.search()).broken_alone).toMatchObject([{ ref: "agent/user", findings: [{ severity: "low" }] }]);
  expect(await service.conflicts()).toEqual([]);
});

test("three refs that fail only together are one conflict, which ends when the third goes", async () => {
  const repo = TestRepo.create(BASE);
  for (const name of ["a", "b", "c"]) repo.branch(`agent/${name}`, { [name]: "" });
  const service = await startVerifying(repo, { run: "! ls a b c" });
  const refs = ["agent/a", "agent/b", "agent/c"];
  expect((await service.search()).culprits).toMatchObject([{ refs }]);
  expect(await service.conflicts()).toMatchObject([{ refs }]);
  const early = await service.post("/predispatch", { topic_ref: "agent/c", in_flight_refs: ["agent/*"] });
  expect(early.body.findings).toMatchObject([{ refs }]);
  repo.git("branch", "-D", "agent/c");
  await eventually(async () => expect(await service.conflicts()).toEqual([]));
});

test("a conflict stays open while its verifier cannot work", async () => {
  const repo = brokenPair();
  const service = await startVerifying(repo, { run: `[ ! -e "$DIR/down" ] || exit 127\n${NEEDS}` });
  await service.search();
  service.touch("down");
  repo.branch("agent/user", { "needs/user": "lib/core\n" });
  expect((await service.search()).outcome).toBe("unknown");
  expect(await service.conflicts()).toMatchObject([{ status: "open", still_present: true }]);
});
