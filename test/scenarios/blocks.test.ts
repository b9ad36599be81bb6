import { expect, test } from "vitest";
import { A_EDIT, B_EDIT, collide, ORDERS, orders, rulesOf, startSwarm, TASKS, USERS, users } from "../support/swarm.js";

const SIDES = TASKS.slice(0, 2);

async function blockedAmong(tasks) {
  const swarm = await startSwarm({ tasks });
  await collide(swarm);
  return swarm.blocked();
}

test("every unfinished task that depends on either side is blocked, through others and round a cycle", async () => {
  const blocked = await blockedAmong([
    ...SIDES,
    { id: "after-a", blocked_by: ["A", "loop"] },
    { id: "loop", blocked_by: ["after-a"] },
    { id: "started", status: "in_progress", blocked_by: ["B"] },
    { id: "done", status: "completed", blocked_by: ["B"] },
    { id: "after-done", blocked_by: ["done"] },
    { id: "dropped", status: "cancelled", blocked_by: ["A"] },
    { id: "free" },
  ]);
  expect(blocked).toEqual(["after-a", "after-done", "loop", "started"]);
});

test("an unstarted task whose claim overlaps is blocked with its dependents, and a started one is not", async () => {
  const blocked = await blockedAmong([
    ...SIDES,
    { id: "folder", files: ["src/api/"] },
    { id: "glob", files: ["**/user*.py"] },
    { id: "after-glob", blocked_by: ["glob"] },
    { id: "started", status: "in_progress", files: [USERS] },
    { id: "neighbour", files: [ORDERS] },
  ]);
  expect(blocked).toEqual(["after-glob", "folder", "glob"]);
});

test("the two sides are never blocked, even when they are taken up again", async () => {
  const swarm = await startSwarm();
  await collide(swarm);
  await swarm.service.patch("/tasks/A", { status: "pending", files: [USERS], blocked_by: ["child"] });
  await swarm.service.patch("/tasks/B", { status: "pending", files: [USERS] });
  expect(await swarm.blocked()).toEqual(["child", "grandchild"]);
});

test("tasks that arrive later are blocked as they arrive", async () => {
  const swarm = await startSwarm({ tasks: [] });
  await collide(swarm);
  expect((await swarm.service.put("/tasks/one", { files: [USERS] })).body.blocked).toBe(true);
  await swarm.service.put("/tasks", [{ id: "one", files: [USERS] }, ...TASKS]);
  expect(await swarm.blocked()).toEqual(["child", "grandchild", "one"]);
  expect((await swarm.events("task.blocked")).map(({ data }) => data.blocked_wp_ids.sort())).toEqual([
    ["one"],
    ["child", "grandchild"],
  ]);
});

test("a block stays with its id, however the task is edited, removed or brought back", async () => {
  const swarm = await startSwarm();
  const { service } = swarm;
  await collide(swarm);
  expect((await service.patch("/tasks/child", { blocked_by: [] })).body.blocked).toBe(true);
  await service.delete("/tasks/child");
  expect((await service.put("/tasks/child", {})).body.blocked).toBe(true);
  expect(await swarm.blocked()).toEqual(["child", "grandchild"]);
  expect(await swarm.events("task.blocked")).toHaveLength(1);
});

test("a block shows in the task, in predispatch and in a claim, and leaves the status alone", async () => {
  const swarm = await startSwarm();
  const { service } = swarm;
  const [id] = (await collide(swarm)).conflict_ids;
  const blocks = await swarm.items("/blocks?wp_id=child");
  expect(blocks).toMatchObject([{ blocking_conflict_id: id, via: "B", reason: expect.stringContaining("B") }]);
  expect((await service.get("/tasks/child")).body).toMatchObject({ status: "pending", blocked: true, blocks });

  const findings = [{ type: "claim", rule: "blocked", severity: "high" }];
  const verdict = (await service.post("/predispatch", { task_id: "child", files: ["notes.md"] })).body;
  expect(verdict).toMatchObject({ would_conflict: true, outcome: "conflict", findings });
  expect((await service.post("/predispatch", { task_id: "child" })).body).toMatchObject({ would_conflict: true });
  const claim = await service.post("/tasks/child/claim", { owner: "agent-c" });
  expect(claim.body).toMatchObject({ status: 409, code: "task_blocked", findings });

  expect(await swarm.items("/conflicts")).toHaveLength(1);
  expect((await service.post("/tasks/bystander/claim", { owner: "agent-c" })).body).toMatchObject({ blocked: false });
});

/** A and B collide in one file and C and D in another. `both` depends on a side of each. */
async function twoConflicts() {
  const swarm = await startSwarm({ tasks: [...TASKS, { id: "both", blocked_by: ["A", "D"] }] });
  const [first] = (await collide(swarm)).conflict_ids;
  await swarm.finish("C", "agent/c", orders(A_EDIT), "14:20");
  const [second] = (await swarm.finish("D", "agent/d", orders(B_EDIT), "14:25")).conflict_ids;
  return { ...swarm, first, second };
}

test("resolving lifts only that conflict's blocks", async () => {
  const { blocked, items, resolve, service, first, second } = await twoConflicts();
  expect(await blocked()).toEqual(["both", "both", "child", "grandchild"]);
  expect(await items(`/blocks?conflict_id=${second}`)).toMatchObject([{ wp_id: "both" }]);
  await resolve(first);
  expect(await blocked()).toEqual(["both"]);
  expect((await service.post("/tasks/both/claim", { owner: "agent-e" })).status).toBe(409);
  await resolve(second);
  expect(await blocked()).toEqual([]);
});

test("blocks come in pages", async () => {
  const { service, items } = await twoConflicts();
  const page = (await service.get("/blocks?limit=3")).body;
  const rest = (await service.get(`/blocks?limit=3&after=${encodeURIComponent(page.next)}`)).body;
  expect([[...page.items, ...rest.items], rest.next]).toEqual([await items("/blocks"), null]);
});

test("a task that resolves a conflict is free of it and of blocks by overlap, but not of other dependencies", async () => {
  const { service, items, first, second } = await twoConflicts();
  await service.put("/tasks/fix", { blocked_by: ["A", "B"], files: [USERS, ORDERS] });
  expect(await items("/blocks?wp_id=fix")).toHaveLength(2);
  await service.patch("/tasks/fix", { resolves: [first] });
  expect(await items("/blocks?wp_id=fix")).toEqual([]);
  expect((await service.post("/tasks/fix/claim", { owner: "agent-e" })).status).toBe(200);

  await service.patch("/tasks/both", { resolves: [first] });
  expect(await items("/blocks?wp_id=both")).toMatchObject([{ blocking_conflict_id: second }]);
});

test("the work of a task that resolves a conflict is coordinated with both sides", async () => {
  const swarm = await startSwarm();
  await swarm.service.put("/tasks/fix", { resolves: (await collide(swarm)).conflict_ids });
  const scan = await swarm.finish("fix", "agent/fix", users({ 5: "page_size = 100" }), "14:25");
  expect(rulesOf(scan)).toEqual(["medium merge_conflict", "medium merge_conflict"]);
  expect(await swarm.items("/conflicts?severity=high")).toHaveLength(1);
});
