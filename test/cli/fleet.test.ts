import { join } from "node:path";
import { expect, test } from "vitest";
import { startService } from "../support/service.js";
import { dirtyWorktrees, openConflicts } from "../support/worktrees.js";
import { deconflict } from "./support.js";

test("tasks, train, worktree:., the start of an id and a span of time", async () => {
  const { repo, trees } = dirtyWorktrees("a", "b");
  const service = await startService(repo);
  await service.put("/tasks", [{ id: "7", title: "Tidy up", files: ["src/"] }]);
  const [{ conflict_id }] = await openConflicts(service, 1);
  const inA = join(trees.a.path, "src");
  const ask = (...args) => deconflict([...args, "--url", service.url], inA);
  const [tasks, train, shown, recent, old, check] = await Promise.all([
    ask("tasks"),
    ask("train", "worktree:b", "worktree:."),
    ask("conflicts", conflict_id.slice(3, 8)),
    ask("conflicts", "--since", "1h"),
    ask("conflicts", "--until", "1h"),
    deconflict(["check", "worktree:b", "worktree:."], inA),
  ]);
  expect(tasks.stdout).toMatch(/^7 +pending +Tidy up +src\/$/m);
  expect(train).toMatchObject({ status: 1, stdout: expect.stringMatching(/^1\. worktree:b\nworktree:\. is ejected/) });
  expect([shown, recent, old].map(({ stdout }) => stdout.includes(conflict_id))).toEqual([true, true, false]);
  expect(check.status).toBe(1);
});
