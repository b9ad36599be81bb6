import { describe, expect, it } from "vitest";
import { eventually } from "../support/service.js";
import { addWorktree, createProject, edit, watch } from "../support/watching.js";

describe("work that has landed", () => {
  it.each(["merged", "squashed"])("is in flight again when the base that %s it is reset", async (how) => {
    const repo = createProject();
    const [a, b] = ["a", "b"].map((name) => addWorktree(repo, name));
    a.commit(edit({ 5: "a" }));
    const service = await watch(repo);
    await service.looked();
    if (how === "merged") repo.git("merge", "-q", "a");
    else repo.squash("a");
    await service.looked();
    expect((await service.states()).a).toBe("landed");
    await service.restart();

    repo.git("reset", "-q", "--hard", "HEAD~");
    b.write(edit({ 5: "b" }));
    await service.open("a b");
    expect((await service.states()).a).toBe("in_flight");
  });

  it.each(["a signal", "its status"])(
    "stays landed for a task completed by %s, when the next task takes its branch",
    async (how) => {
      const repo = createProject();
      const a = addWorktree(repo, "a");
      a.commit(edit({ 5: "a" }));
      const service = await watch(repo);
      const first = how === "a signal" ? { id: "A" } : { id: "A", status: "completed", branch: "a" };
      await service.tasks(first, { id: "NEXT" }, { id: "C", blocked_by: ["A"], files: ["c.txt"] });
      if (how === "a signal") await service.complete("A");
      repo.squash("a");
      const isLanded = (id: string, landed: boolean) =>
        eventually(async () => expect(await service.get(`/tasks/${id}`)).toMatchObject({ work_id, landed }));
      const { work_id } = await service.work("a");
      await isLanded("A", true);

      await service.claim("NEXT", { branch: "a" });
      await isLanded("NEXT", false);
      a.git("reset", "-q", "--hard", "main");
      a.commit(edit({ 5: "next" }, "b.txt"));
      await service.looked();
      await service.restart();
      await isLanded("A", true);
      await isLanded("NEXT", false);
      expect(await service.items("/work?task_id=A")).toMatchObject([{ work_id, task_ids: ["NEXT", "A"] }]);
      expect(await service.ask("/plan", { after_landing: true })).toMatchObject({ waves: [["C"]], warnings: [] });

      repo.squash("a");
      await isLanded("NEXT", true);
    },
  );
});
