import { expect, test } from "vitest";
import { lines, TestRepo } from "../support/repo.js";
import { eventually, startService } from "../support/service.js";

async function twoInConflict() {
  const repo = TestRepo.create();
  repo.branch("one", { "a.txt": lines({ 5: "one" }) });
  repo.branch("two", { "a.txt": lines({ 5: "two" }) });
  const service = await startService(repo);
  const check = (topic_ref, other) => service.post("/predispatch", { topic_ref, in_flight_refs: [other] });
  const list = async (query = "") => (await service.get(`/conflicts${query}`)).body.items;
  await check("one", "two");
  const [conflict] = await list();
  return { repo, service, check, list, conflict };
}

test("a pair is one conflict, in either order and under any spelling", async () => {
  const { check, list, conflict } = await twoInConflict();
  expect(conflict).toMatchObject({
    rule: "merge_conflict",
    source: "predispatch",
    status: "open",
    blocking: false,
    files: ["a.txt"],
  });
  await check("refs/heads/two", "one");
  expect(await list("?status=all")).toEqual([conflict]);
});

test("a commit id is not a named ref, so its conflict is not stored", async () => {
  const { repo, check, list } = await twoInConflict();
  expect((await check(repo.sha("one"), "two")).body.would_conflict).toBe(true);
  expect(await list()).toHaveLength(1);
});

test.each([
  ["is fixed", (repo) => repo.branch("two", { "a.txt": lines({ 15: "two" }) }), "no longer conflict"],
  ["is merged", (repo) => repo.git("merge", "-q", "two"), "two has landed"],
  ["is deleted", (repo) => repo.git("branch", "-D", "two"), "two is gone"],
  [
    "is squashed and then rewritten",
    (repo) => repo.squash("two") && repo.commit({ "a.txt": lines({ 5: "later" }) }),
    "two has landed",
  ],
])("it clears by itself when a side %s", async (_name, change, reason) => {
  const { repo, service, list, conflict } = await twoInConflict();
  change(repo);
  await eventually(async () =>
    expect(await list("?status=cleared")).toMatchObject([{ conflict_id: conflict.conflict_id }]),
  );
  expect((await service.get("/history?type=conflict.cleared")).body.items).toMatchObject([
    { data: { reason: expect.stringContaining(reason) } },
  ]);
});

test("a check that finds it fixed clears it at once, and it reopens with the same id", async () => {
  const { repo, check, list, conflict } = await twoInConflict();
  repo.branch("one", { "a.txt": lines() });
  await check("one", "two");
  expect(await list()).toEqual([]);
  repo.branch("one", { "a.txt": lines({ 5: "again" }) });
  await check("one", "two");
  expect(await list()).toMatchObject([{ conflict_id: conflict.conflict_id, first_seen: conflict.first_seen }]);
});

test("it follows a side that moves and still conflicts, over a restart too", async () => {
  const { repo, service, conflict } = await twoInConflict();
  await service.stop();
  repo.branch("two", { "a.txt": lines({ 5: "still" }) });
  const restarted = await startService(repo, { dataDir: service.dataDir });
  await eventually(async () => {
    const { body } = await restarted.get(`/conflicts/${conflict.conflict_id}`);
    expect(body).toMatchObject({ status: "open", evidence: [{ text: "still" }, { text: "one" }] });
  });
});

test("a conflict with the base clears after a rebase", async () => {
  const repo = TestRepo.create();
  repo.branch("topic", { "a.txt": lines({ 5: "topic" }) });
  repo.commit({ "a.txt": lines({ 5: "main" }) });
  const service = await startService(repo);
  await service.post("/merge-gate", { base_ref: "main", topic_ref: "topic" });
  expect((await service.get("/conflicts")).body.items).toMatchObject([
    { source: "merge_gate", refs: ["main", "topic"] },
  ]);
  repo.git("rebase", "-q", "-Xtheirs", "main", "topic");
  await eventually(async () => expect((await service.get("/conflicts")).body.items).toEqual([]));
});

test("a tag that takes a side's name makes no second conflict", async () => {
  const { repo, check, list, conflict } = await twoInConflict();
  repo.git("tag", "two", "two");
  await check("one", "two");
  expect(await list("?status=all")).toEqual([conflict]);
});

test("a damaged ref is an error, and is not gone", async () => {
  const { repo, check, list, conflict } = await twoInConflict();
  repo.write({ ".git/refs/heads/two": "junk\n" });
  expect((await check("one", "t*")).body).toMatchObject({
    outcome: "unknown",
    error_code: "broken_ref",
    conflicting_ref: "two",
  });
  expect(await list()).toEqual([conflict]);
});

test("polling against two bases keeps the conflict as it is, and it outlives the deletion of its base", async () => {
  const { repo, service, list, conflict } = await twoInConflict();
  const against = (base_ref) => service.post("/predispatch", { base_ref, topic_ref: "one", in_flight_refs: ["two"] });
  repo.branch("release", { b: "b\n" });
  await against("release");
  expect(await list()).toEqual([conflict]);
  repo.branch("two", { c: "c\n" });
  await against("release");
  repo.git("branch", "-D", "release");
  repo.git("merge", "-q", "one");
  await eventually(async () => expect(await list()).toEqual([]));
});
