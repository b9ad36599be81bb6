import { expect, test } from "vitest";
import { TestRepo } from "../support/repo.js";
import { startService } from "../support/service.js";

test("a task with no files shows its predicted ones, which predispatch notes and nothing counts", async () => {
  const service = await startService(TestRepo.create({ "src/cart.ts": "", "src/users.ts": "" }));
  await service.put("/tasks", [
    { id: "1", status: "in_progress", files: ["src/cart.ts"] },
    { id: "2", status: "in_progress", title: "Add coupons", description: "Start in src/cart.ts." },
  ]);
  const { items, file_conflicts } = (await service.get("/tasks")).body;
  expect(items.map(({ predicted_files }) => predicted_files?.[0].path)).toEqual([undefined, "src/cart.ts"]);
  expect(file_conflicts).toEqual([]);
  expect((await service.get("/tasks/2")).body).toEqual(items[1]);
  const note = { rule: "claim_overlap", severity: "low", files: ["src/cart.ts"] };
  for (const task_id of ["1", "2"])
    expect((await service.post("/predispatch", { task_id })).body).toMatchObject({
      would_conflict: false,
      findings: [note],
    });
});
