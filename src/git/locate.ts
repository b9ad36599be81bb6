import { discover, gitVersion } from "./discover.js";
import { createGitRunner, type RunnerOptions } from "./runner.js";

/** The repository around a folder, if there is one. */
export async function locateRepository(
  dir: string,
  git: RunnerOptions,
): Promise<{ root: string; commonDir: string } | undefined> {
  const run = createGitRunner(git);
  await gitVersion(run);
  return discover(run, dir);
}
