import { expect, test } from "vitest";
import { eventually } from "../support/service.js";
import { createProject, edit, watch } from "../support/watching.js";

test("while checks keep coming, a clean verdict clears its conflict at once, and a moved one follows", async () => {
  const repo = createProject();
  for (const name of ["a", "b"]) repo.branch(name, edit({ 5: name }));
  repo.branch("c", edit({ 5: "c" }, "c.txt"));
  const service = await watch(repo);
  await service.tasks(...["a", "b", "c"].map((branch) => ({ id: branch, branch, status: "in_progress" })));
  await service.open("a b");
  let isOver = false;
  const crowd = [1, 2, 3].map(async () => {
    while (!isOver) await service.ask("/predispatch", { task_id: "c" });
  });
  const commitAndAsk = async (files) => {
    repo.git("switch", "-q", "b");
    repo.commit(files);
    repo.git("switch", "-q", "main");
    return (await service.ask("/predispatch", { task_id: "b" })).outcome;
  };

  try {
    for (const round of ["one", "two", "three"]) {
      expect(await commitAndAsk(edit({ 5: round }))).toBe("conflict");
      expect(await service.items("/conflicts")).toHaveLength(1);
      await eventually(async () => {
        const [{ evidence }] = await service.items("/conflicts");
        expect(evidence).toContainEqual(expect.objectContaining({ text: round, sha: repo.sha("b") }));
      });
      expect(await commitAndAsk(edit({ 15: round }))).toBe("clean");
      expect(await service.items("/conflicts")).toEqual([]);
    }
  } finally {
    isOver = true;
    await Promise.all(crowd);
  }
});
