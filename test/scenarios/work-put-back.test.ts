import { describe, expect, it } from "vitest";
import { codesOf, createProject, edit, watch } from "../support/watching.js";

describe("the branch of a task that is no longer active", () => {
  it.each([["pending"], ["blocked"], ["failed", "pending"]])("stays in flight after %s", async (...statuses) => {
    const repo = createProject();
    repo.branch("a", edit({ 5: "a" }));
    repo.branch("b", edit({ 5: "b" }));
    const service = await watch(repo);
    const other = { id: "B", status: "in_progress", branch: "b" };
    await service.tasks({ id: "A", status: "in_progress", branch: "a" }, other);
    const [{ conflict_id }] = await service.open("a b");
    for (const status of statuses) await service.tasks({ id: "A", status, branch: "a" }, other);
    await service.looked();

    expect(await service.work("a")).toMatchObject({ state: "in_flight", task_ids: ["A"], conflict_ids: [conflict_id] });
    if (statuses.at(-1) === "pending") expect(codesOf(await service.ask("/plan"))).toContain("work_in_flight");
  });

  it("gives way to the branch on which a second attempt completes", async () => {
    const repo = createProject();
    repo.branch("first", edit({ 5: "first" }));
    repo.branch("second", edit({ 5: "second" }));
    const service = await watch(repo);
    await service.tasks({ id: "A", status: "in_progress", branch: "first" });
    await service.tasks({ id: "A", status: "pending" });
    expect(await service.states()).toEqual({ first: "in_flight" });
    await service.tasks({ id: "A", status: "in_progress", branch: "second" });
    await service.tasks({ id: "A", status: "completed", branch: "second" });
    expect(await service.states()).toEqual({ second: "in_flight" });
  });
});
