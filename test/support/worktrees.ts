import { join } from "node:path";
import { expect } from "vitest";
import { lines, TestRepo, tempDir } from "./repo.js";
import { eventually } from "./service.js";

/** A linked worktree on `agent/NAME` for each name, all with the same line of a.txt changed and not committed. */
export function dirtyWorktrees(...names: string[]) {
  const repo = TestRepo.create({ "a.txt": lines(), "src/b.txt": lines() });
  const folder = tempDir();
  const trees = Object.fromEntries(names.map((name) => [name, new TestRepo(join(folder, name))]));
  const save = (name: string, text: string) => trees[name].write({ "a.txt": lines({ 3: text }) });
  for (const name of names) {
    repo.git("worktree", "add", "-q", "-b", `agent/${name}`, trees[name].path);
    save(name, `from ${name}`);
  }
  return { repo, trees, save };
}

/** The open conflicts, once there are that many. */
export function openConflicts(service, count: number) {
  return eventually(async () => {
    const { items } = (await service.get("/conflicts")).body;
    expect(items).toHaveLength(count);
    return items;
  });
}
