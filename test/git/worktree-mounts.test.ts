import { renameSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { validateProjectedMerge } from "../../src/index.js";
import { tempDir } from "../support/repo.js";
import { dirtyWorktrees } from "../support/worktrees.js";

/** To a process, a folder that is mounted at another path is one that moved. */
function mountElsewhere(path: string): string {
  const elsewhere = join(tempDir(), "mount");
  renameSync(path, elsewhere);
  return elsewhere;
}

test("a worktree that is missing for its mounts says what to mount where", async () => {
  const { repo, trees } = dirtyWorktrees("a");
  const served = mountElsewhere(repo.path);
  const gate = () => validateProjectedMerge(served, "main", "worktree:a");
  const missing = (hint: string) => ({ error_code: "worktree_missing", error: expect.stringContaining(hint) });
  expect(await gate()).toMatchObject(missing(`in a container, mount the repository at ${repo.path},`));
  mountElsewhere(trees.a.path);
  expect(await gate()).toMatchObject(missing(`in a container, mount it at ${trees.a.path},`));
});
