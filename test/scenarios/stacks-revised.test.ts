import { describe, expect, it } from "vitest";
import { addWorktree, createProject, edit, watch } from "../support/watching.js";

describe("a stack whose parent was revised before it was squashed", () => {
  it("is told how to rebase, unless its own lines clash with the revision", async () => {
    const repo = createProject();
    const a = addWorktree(repo, "a");
    a.commit(edit({ 5: "a" }, "c.txt"));
    const fork = a.commit({ ...edit({ 5: "a" }), ...edit({ 5: "a" }, "b.txt") });
    const [b, c] = ["b", "c"].map((name) => addWorktree(repo, name, "a"));
    b.commit(edit({ 5: "b, on top of a" }));
    c.commit(edit({ 5: "c, on top of a" }, "b.txt"));
    a.commit(edit({ 5: "a, after review" }, "b.txt"));
    repo.squash("a");
    const service = await watch(repo);
    const findingOf = async (topic_ref: string) => (await service.ask("/merge-gate", { topic_ref })).findings[0];

    expect(await findingOf("c")).toMatchObject({ severity: "high" });
    const { severity, recommendation } = await findingOf("b");
    expect(severity).toBe("medium");
    expect(recommendation).toContain(`git rebase --onto main ${fork} b`);
    b.git("rebase", "--onto", "main", fork, "b");
    expect((await service.ask("/merge-gate", { topic_ref: "b" })).outcome).toBe("clean");
  });
});
