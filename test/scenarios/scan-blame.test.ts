import { expect, test } from "vitest";
import { A_EDIT, B_EDIT, collide, orders, rulesOf, startSwarm, users } from "../support/swarm.js";

const merge = (swarm, branch) => swarm.repo.git("merge", "-q", "--no-ff", "-m", "land", branch);

test("a later signal that shows nothing of the clash does not lift its blocks", async () => {
  const swarm = await startSwarm({ config: { auto_clear: true, commit_wait: "50ms" } });
  await swarm.finish("A", "shared", users(A_EDIT), "14:00");
  const [id] = (await swarm.finish("B", "shared", users(B_EDIT), "14:15")).conflict_ids;
  await swarm.finish("B", "shared", orders(B_EDIT), "14:50");
  await swarm.complete("B", "deadbeef", "14:55");
  await swarm.service.post("/scans");
  expect(await swarm.conflict(id)).toMatchObject({ status: "open", still_present: true });
  expect(await swarm.blocked()).toEqual(["child", "grandchild"]);
});

test.each([
  ["wrote the clashing lines", B_EDIT, "medium"],
  ["wrote other lines of the file", { 15: "limit = 2" }, "high"],
])("landed work that was coordinated and %s", async (_, edit, severity) => {
  const swarm = await startSwarm();
  const b = swarm.repo.branch("agent/b", users(edit));
  await swarm.finish("A", "agent/a", users(A_EDIT), "14:00");
  merge(swarm, "agent/a");
  swarm.repo.commit(users({ ...A_EDIT, 15: "limit = 1" }));
  await swarm.finish("C", "agent/c", orders(A_EDIT), "14:10");
  const scan = await swarm.complete("B", b, "14:45", { coordinated_with: ["A"] });
  expect(rulesOf(scan)).toEqual([`${severity} merge_conflict`]);
  expect(scan.findings[0].description.includes("task A (agent-a)")).toBe(severity === "medium");
});

test("a stacked branch is not blocked for the lines that it inherited", async () => {
  const swarm = await startSwarm();
  await swarm.finish("A", "agent/a", users(A_EDIT), "14:00");
  await swarm.complete("B", swarm.repo.branch("agent/b", orders(A_EDIT), "agent/a"), "14:05");
  const scan = await swarm.finish("C", "agent/c", users(B_EDIT), "14:10", { coordinated_with: ["A"] });
  expect(rulesOf(scan)).toEqual(["medium merge_conflict", "medium merge_conflict"]);
  expect(await swarm.blocked()).toEqual([]);
});

test("an accepted conflict does not block again when one side lands", async () => {
  const swarm = await startSwarm();
  await swarm.resolve((await collide(swarm)).conflict_ids[0], "accepted");
  merge(swarm, "agent/a");
  expect(rulesOf((await swarm.service.post("/scans")).body)).toEqual(["medium merge_conflict"]);
  expect(await swarm.blocked()).toEqual([]);
});
