import { expect, test } from "vitest";
import { eventually } from "../support/service.js";
import { A_EDIT, B_EDIT, collide, orders, startSwarm, users } from "../support/swarm.js";

const DEPENDENTS = ["child", "grandchild"];

async function inConflict(options = {}) {
  const swarm = await startSwarm(options);
  const [id] = (await collide(swarm)).conflict_ids;
  const becomes = (fields) => eventually(async () => expect(await swarm.conflict(id)).toMatchObject(fields));
  return { ...swarm, id, becomes };
}

test.each(["fixed", "accepted", "false_positive"])(
  "a conflict resolved as %s reopens only when the clashing text changes",
  async (resolution) => {
    const { id, finish, resolve, conflict, blocked, events, service } = await inConflict();
    const { first_seen } = await conflict(id);
    await resolve(id, resolution);

    await finish("B", "agent/b", orders(B_EDIT), "14:20");
    await finish("B", "agent/b", users({ 1: "import os\nfield_1 = 1", ...B_EDIT }), "14:22");
    await service.post("/predispatch", { topic_ref: "agent/a", task_id: "A" });
    await service.post("/scans");
    expect(await conflict(id)).toMatchObject({ status: "resolved", resolution, resolution_note: "talked it over" });
    expect(await blocked()).toEqual([]);

    expect((await finish("B", "agent/b", users({ 5: "page_size = 500" }), "14:25")).conflict_ids).toEqual([id]);
    const reopened = await conflict(id);
    expect(reopened).toMatchObject({ status: "open", blocking: true, first_seen });
    expect(reopened).not.toHaveProperty("resolution");
    expect(await blocked()).toEqual(DEPENDENTS);
    expect(await events("conflict.escalated")).toHaveLength(2);
  },
);

test("new commits that fix a blocking conflict mark it, but only a person ends it", async () => {
  const { repo, becomes, blocked, events } = await inConflict();
  repo.branch("agent/b", users({ 15: "limit = 9" }));
  await becomes({ status: "open", blocking: true, still_present: false });
  expect(await blocked()).toEqual(DEPENDENTS);

  repo.branch("agent/b", users(B_EDIT));
  await becomes({ status: "open", still_present: true });
  expect((await events("conflict.updated")).map(({ data }) => data.still_present)).toEqual([false, true]);
});

test("a blocking conflict outlives a side that is deleted", async () => {
  const { repo, becomes, blocked } = await inConflict();
  repo.git("branch", "-D", "agent/a");
  await becomes({ status: "open", still_present: false });
  expect(await blocked()).toEqual(DEPENDENTS);
});

test("with auto_clear, a fix ends the conflict and frees its tasks", async () => {
  const { repo, id, becomes, blocked, events } = await inConflict({ config: { auto_clear: true } });
  expect(await blocked()).toEqual(DEPENDENTS);
  repo.branch("agent/b", users({ 15: "limit = 9" }));
  await becomes({ status: "cleared", still_present: false, blocked_wp_ids: [] });
  expect(await blocked()).toEqual([]);
  expect(await events("task.unblocked")).toMatchObject([{ conflict_id: id, data: { unblocked_wp_ids: DEPENDENTS } }]);
});

test("auto_clear leaves a conflict that a new commit did not fix", async () => {
  const { finish, becomes, blocked, events } = await inConflict({ config: { auto_clear: true } });
  await finish("B", "agent/b", users({ 5: "page_size = 500" }), "14:20");
  await becomes({ status: "open", still_present: true, evidence: [{ text: A_EDIT[5] }, { text: "page_size = 500" }] });
  expect(await blocked()).toEqual(DEPENDENTS);
  expect(await events("conflict.escalated")).toHaveLength(1);
});

test("a scan's conflict that does not block clears by itself", async () => {
  const swarm = await startSwarm();
  await swarm.service.post("/handoffs", { from: "A", to: "B" });
  const [id] = (await collide(swarm)).conflict_ids;
  expect(await swarm.conflict(id)).toMatchObject({ status: "open", severity: "medium", blocking: false });
  swarm.repo.branch("agent/b", users({ 15: "limit = 9" }));
  await eventually(async () => expect((await swarm.conflict(id)).status).toBe("cleared"));
  expect(await swarm.events("conflict.escalated")).toEqual([]);
  expect((await swarm.resolve(id)).body).toMatchObject({ status: 409, code: "not_open" });
});

test("a scan makes a conflict that predispatch found blocking, and a later check does not undo that", async () => {
  const { repo, service, items, complete, conflict, blocked, events } = await startSwarm();
  repo.branch("agent/a", users(A_EDIT));
  const b = repo.branch("agent/b", users(B_EDIT));
  await service.patch("/tasks/A", { branch: "agent/a" });
  await service.patch("/tasks/B", { branch: "agent/b" });
  await service.post("/predispatch", { task_id: "B" });
  const [early] = await items("/conflicts");
  expect([early.source, early.blocking, await blocked()]).toEqual(["predispatch", false, []]);

  expect((await complete("B", b, "14:15", { branch: "agent/b" })).conflict_ids).toEqual([early.conflict_id]);
  await service.post("/predispatch", { task_id: "A" });
  const { first_seen } = early;
  expect(await conflict(early.conflict_id)).toMatchObject({ source: "predispatch", blocking: true, first_seen });
  expect(await blocked()).toEqual(DEPENDENTS);
  expect((await events("conflict.detected")).map(({ data }) => data.seen_by)).toEqual(["predispatch", "scan"]);
});

test("resolving needs an actor and a known resolution, and of two that race one wins", async () => {
  const { id, service, resolve, blocked, events } = await inConflict();
  const send = async (body) => (await service.post(`/conflicts/${id}/resolve`, body)).body;
  expect(await send({ resolution: "fixed" })).toMatchObject({ status: 400, field: "actor" });
  expect(await send({ actor: "dana", resolution: "ignored" })).toMatchObject({ status: 400, field: "resolution" });
  expect((await resolve("cf-none")).status).toBe(404);
  expect(await blocked()).toEqual(DEPENDENTS);

  const answers = await Promise.all([resolve(id), resolve(id, "accepted")]);
  expect(answers.map(({ status }) => status).sort()).toEqual([200, 409]);
  expect(await events("conflict.resolved")).toMatchObject([{ actor: "dana", data: { note: "talked it over" } }]);
});

test("a blocking conflict gives the present reason why its clash does not show", async () => {
  const { repo, service, becomes } = await inConflict();
  await service.put("/tasks/A", { id: "A", status: "failed" });
  await becomes({ status: "open", still_present: false, absent_reason: "task A has failed" });
  repo.branch("agent/b", users({ 15: "limit = 9" }));
  await service.put("/tasks/A", { id: "A", status: "in_progress" });
  await becomes({ still_present: false, absent_reason: "the two sides no longer conflict" });
});
