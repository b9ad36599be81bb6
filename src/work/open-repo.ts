import type { GitRunner } from "../git/index.js";
import { discover, Mirror, noticingMisses, Remote, Repository } from "../git/index.js";
import { DeconflictError, messageOf } from "../model/errors.js";
import type { RepoSettings } from "../model/settings.js";
import { ServedRepo } from "./served-repo.js";

/** Fails with a `startup` error for a path that holds no repository. */
export async function openRepo(served: RepoSettings, run: GitRunner, scratchDir: string): Promise<ServedRepo> {
  const { mirror: mirrored, ...repo } = served;
  if (mirrored) {
    const mirror = new Mirror(mirrored);
    const remote = new Remote(repo.name, mirror);
    const seeking = noticingMisses(run, () => void remote.seek());
    const options = { scratchDir, mergeLike: repo.mergeLike, assertReadable: () => remote.assertReadable() };
    return new ServedRepo(repo, new Repository(seeking, mirror.layout, options), remote);
  }
  const { path } = repo;
  if (path === undefined) return new ServedRepo(repo, undefined);
  // A mistyped URL is read as a path, and may hold a password.
  const shown = path.replace(/:[^/]*@/, ":***@");
  const layout = await discover(run, path).catch((cause) => {
    throw new DeconflictError("startup", `cannot read the repository at ${shown}: ${messageOf(cause)}`, { cause });
  });
  if (!layout) throw new DeconflictError("startup", `${shown} is not a git repository`);
  return new ServedRepo(repo, new Repository(run, layout, { scratchDir, mergeLike: repo.mergeLike }));
}
