import { expect, test } from "vitest";
import { eventually } from "../support/service.js";
import { createProject, edit, watch } from "../support/watching.js";

test.for([false, true])(
  "while checks keep coming, a mended conflict clears at once, and a moved one follows (behind the base: %s)",
  async (isBehind) => {
    const repo = createProject();
    for (const name of ["a", "b"]) repo.branch(name, edit({ 5: name }));
    repo.branch("c", edit({ 5: "c" }, "c.txt"));
    if (isBehind) {
      repo.branch("b", { "new.txt": "b\n" });
      repo.commit({ "new.txt": "main\n" });
    }
    const service = await watch(repo);
    await service.tasks(...["a", "b", "c"].map((branch) => ({ id: branch, branch, status: "in_progress" })));
    await service.open("a b", ...(isBehind ? ["b main"] : []));
    const withA = async () => (await service.items("/conflicts")).filter(({ refs }) => refs.includes("a"));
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
        expect(await withA()).toHaveLength(1);
        await eventually(async () => {
          const [{ evidence }] = await withA();
          expect(evidence).toContainEqual(expect.objectContaining({ text: round, sha: repo.sha("b") }));
        });
        expect(await commitAndAsk(edit({ 15: round }))).toBe(isBehind ? "conflict" : "clean");
        expect(await withA()).toEqual([]);
      }
    } finally {
      isOver = true;
      await Promise.all(crowd);
    }
  },
);
