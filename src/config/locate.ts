import { createGitRunner, discover, gitVersion } from "../git/index.js";

/** The repository around a folder, if there is one. */
export async function locateRepository(
  dir: string,
  git: Parameters<typeof createGitRunner>[0],
): Promise<{ root: string; commonDir: string } | undefined> {
  const run = createGitRunner(git);
  await gitVersion(run);
  return discover(run, dir);
}
