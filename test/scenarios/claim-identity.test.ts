import { expect, test } from "vitest";
import { TestRepo } from "../support/repo.js";
import { startService } from "../support/service.js";

async function serviceWith(tasks) {
  const repo = TestRepo.create();
  repo.branch("b", { "lib/b.ts": "b\n" });
  const service = await startService(repo);
  await service.put(
    "/tasks",
    tasks.map((task) => ({ status: "in_progress", ...task })),
  );
  return { repo, service, check: async (request) => (await service.post("/predispatch", request)).body };
}

test("a candidate on the base branch is not mistaken for a task that works there", async () => {
  const { check } = await serviceWith([{ id: "1", branch: "main", files: ["lib/b.ts"] }]);
  expect(await check({ topic_ref: "main", files: ["lib/b.ts"] })).toMatchObject({ conflicting_ref: "task:1" });
});

test("the commits of a shared branch do not collide with the claims of the tasks on it", async () => {
  const { check } = await serviceWith([
    { id: "1", branch: "b", files: ["lib/b.ts"] },
    { id: "2", branch: "b", files: ["other.ts"] },
  ]);
  expect(await check({ task_id: "2" })).toMatchObject({ outcome: "clean" });
  expect(await check({ topic_ref: "b" })).toMatchObject({ outcome: "clean" });
});

test("a new branch at another's tip still meets what that one changed", async () => {
  const { repo, check } = await serviceWith([]);
  repo.git("branch", "b2", "b");
  expect(await check({ topic_ref: "b2", files: ["lib/b.ts"], in_flight_refs: ["b"] })).toMatchObject({
    conflicting_ref: "b",
  });
  expect(await check({ topic_ref: "b2", in_flight_refs: ["b"] })).toMatchObject({ outcome: "clean" });
});

test("an unreadable row does not end a lease", async () => {
  const { service } = await serviceWith([{ id: "f", status: "pending", files: ["f.ts"] }]);
  await service.post("/tasks/f/claim", { owner: "agent-1" });
  await service.put("/tasks", '{"id":"g"}\n{"id":"f","files":7}\n');
  expect((await service.get("/tasks/f")).body).toMatchObject({ status: "in_progress", owner: "agent-1" });
});
