import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { createGitRunner, discover, gitVersion, originOf } from "../git/index.js";
import { isRemoteUrl } from "../model/remote-url.js";

/** The repository around a folder, if there is one. */
export async function locateRepository(
  dir: string,
  git: Parameters<typeof createGitRunner>[0],
): Promise<{ root: string; commonDir: string } | undefined> {
  const run = createGitRunner(git);
  await gitVersion(run);
  return discover(run, dir);
}

/** Where the repository around a folder was cloned from. One with no origin is itself what the forge serves. */
export async function locateOrigin(dir: string, git: Parameters<typeof createGitRunner>[0]): Promise<string> {
  const found = await locateRepository(dir, git);
  const origin = found && (await originOf(createGitRunner(git), found));
  return origin && isRemoteUrl(origin) ? origin : pathToFileURL(resolve(found?.root ?? dir, origin ?? "")).href;
}
