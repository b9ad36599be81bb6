import { expect, test } from "vitest";
import { A_EDIT, B_EDIT, codesOf, ORDERS, orders, rulesOf, startSwarm, TASKS, USERS, users } from "../support/swarm.js";

const LANDINGS = [
  ["merged", (repo) => repo.git("merge", "-q", "--no-ff", "-m", "land", "agent/a")],
  ["squashed", (repo) => repo.squash("agent/a")],
];

test.each(LANDINGS)("work that was %s, and then rewritten, raises no alarm", async (_name, land) => {
  const { repo, finish, blocked } = await startSwarm();
  await finish("A", "agent/a", users(A_EDIT), "14:00");
  land(repo);
  repo.commit(users({ 5: "page_size = 75" }));
  expect(await finish("B", "agent/b", users(B_EDIT), "14:15")).toMatchObject({ outcome: "clean", findings: [] });
  expect(await blocked()).toEqual([]);
});

test.each(LANDINGS)("a clash with work that was %s is one conflict, with the base", async (_name, land) => {
  const { repo, finish, complete, blocked } = await startSwarm();
  const b = repo.branch("agent/b", users(B_EDIT));
  await finish("A", "agent/a", users(A_EDIT), "14:00");
  land(repo);
  const scan = await complete("B", b, "14:15", { branch: "agent/b" });
  expect(scan.findings).toMatchObject([{ rule: "merge_conflict", severity: "high", refs: ["main", "agent/b"] }]);
  expect(await blocked()).toEqual(["child", "grandchild"]);
});

test.each([
  ["its branch is deleted", ({ repo }) => repo.git("branch", "-D", "agent/a")],
  ["its task failed", ({ service }) => service.patch("/tasks/A", { status: "failed" })],
  ["its task is cancelled", ({ service }) => service.patch("/tasks/A", { status: "cancelled" })],
  ["a later completion replaced it", ({ finish }) => finish("A", "agent/a2", orders(A_EDIT), "14:05")],
])("work is gone, and never compared, once %s", async (_name, remove) => {
  const swarm = await startSwarm();
  await swarm.finish("A", "agent/a", users(A_EDIT), "14:00");
  await remove(swarm);
  expect(await swarm.finish("B", "agent/b", users(B_EDIT), "14:15")).toMatchObject({ outcome: "clean", findings: [] });
});

test("a completion that is already gone is not called clean, and blocks nothing", async () => {
  const { repo, finish, complete, blocked } = await startSwarm();
  await finish("A", "agent/a", users(A_EDIT), "14:00");
  const b = repo.branch("agent/b", users(B_EDIT));
  repo.git("branch", "-D", "agent/b");
  const scan = await complete("B", b, "14:15");
  expect([scan.outcome, codesOf(scan), await blocked()]).toEqual(["unknown", ["work_gone"], []]);
});

test("a completion is compared with the branch of a task that is still at work", async () => {
  const { repo, finish, service } = await startSwarm();
  repo.branch("agent/a", users(A_EDIT));
  await service.patch("/tasks/A", { branch: "agent/a" });
  const scan = await finish("B", "agent/b", users(B_EDIT), "14:15");
  expect(scan.findings).toMatchObject([{ rule: "merge_conflict", severity: "high", task_ids: ["A", "B"] }]);
});

test("a clash is medium where the other work itself conflicts with the base", async () => {
  const { repo, finish, service } = await startSwarm();
  repo.branch("agent/a", users(A_EDIT));
  repo.commit(users({ 5: "page_size = 75" }));
  await service.patch("/tasks/A", { branch: "agent/a" });
  const scan = await finish("B", "agent/b", users(B_EDIT), "14:15");
  expect([rulesOf(scan), codesOf(scan), scan.blocked_wp_ids]).toEqual([["medium merge_conflict"], ["stale_ref"], []]);
});

test("git says what changed, and the declared files are only checked against it", async () => {
  const { finish } = await startSwarm();
  await finish("A", "agent/a", users(A_EDIT), "14:00");
  const scan = await finish("B", "agent/b", users(B_EDIT), "14:15", { files: [ORDERS] });
  expect(rulesOf(scan)).toEqual(["high merge_conflict", "low undeclared_change"]);
  expect(codesOf(scan)).toEqual(["declared_unchanged"]);
});

test("a change outside the task's claim is a note", async () => {
  const { finish, items } = await startSwarm({ tasks: [{ id: "A", status: "in_progress", files: [USERS] }] });
  const scan = await finish("A", "agent/a", { ...users(A_EDIT), ...orders(A_EDIT) }, "14:00");
  expect(scan).toMatchObject({ outcome: "clean", findings: [{ rule: "undeclared_change", files: [ORDERS] }] });
  expect(await items("/conflicts")).toEqual([]);
});

test("completed work is in flight for predispatch until it lands", async () => {
  const { repo, finish, service } = await startSwarm();
  repo.branch("agent/b", users(B_EDIT));
  await finish("A", "agent/a", users(A_EDIT), "14:00");
  const check = async (candidate) => (await service.post("/predispatch", candidate)).body;
  for (const candidate of [{ topic_ref: "agent/b" }, { files: [USERS] }]) {
    expect(await check(candidate)).toMatchObject({ would_conflict: true, conflicting_ref: "agent/a" });
  }
  expect(await check({ topic_ref: "agent/a" })).toMatchObject({ would_conflict: false });
  repo.squash("agent/a");
  expect(await check({ files: [USERS] })).toMatchObject({ would_conflict: false });
});

test("a signal marks its task completed, until a later set changes that task's status", async () => {
  const { finish, service } = await startSwarm();
  const taskA = async () => (await service.get("/tasks/A")).body;
  await service.post("/tasks/A/claim", { owner: "agent-a" });
  await finish("A", "agent/a", users(A_EDIT), "14:00");
  expect(await taskA()).toMatchObject({ status: "completed" });
  expect(await taskA()).not.toHaveProperty("lease");

  await service.put("/tasks", [{ ...TASKS[0], title: "Page the users" }]);
  expect((await taskA()).status).toBe("completed");
  await service.put("/tasks", [{ ...TASKS[0], status: "in_review" }]);
  expect((await taskA()).status).toBe("in_review");
  await service.put("/tasks", TASKS);
  expect((await taskA()).status).toBe("in_progress");
});

test("an audit finds what no signal reported, and a second one escalates nothing twice", async () => {
  const { repo, service, blocked, events } = await startSwarm();
  expect((await service.post("/scans")).body).toMatchObject({ status: "done", findings: [] });
  for (const [id, branch, edit] of [
    ["A", "agent/a", A_EDIT],
    ["B", "agent/b", B_EDIT],
  ]) {
    repo.branch(branch, users(edit));
    await service.patch(`/tasks/${id}`, { branch });
  }
  const audit = (await service.post("/scans")).body;
  expect([audit.outcome, rulesOf(audit), audit.signal]).toEqual(["conflict", ["high merge_conflict"], undefined]);
  expect(await blocked()).toEqual(["child", "grandchild"]);

  const again = (await service.post("/scans")).body;
  expect(again.scan_id).not.toBe(audit.scan_id);
  expect(again.conflict_ids).toEqual(audit.conflict_ids);
  expect(await events("conflict.escalated")).toHaveLength(1);
});

test("an audit covers recent completions, and sees that the base moved under one", async () => {
  const { repo, service, finish } = await startSwarm();
  await finish("B", "agent/b", users(B_EDIT), "14:15", { timestamp: undefined });
  repo.commit(users(A_EDIT));
  expect((await service.post("/scans")).body.findings).toMatchObject([{ refs: ["main", "agent/b"], severity: "high" }]);
});
