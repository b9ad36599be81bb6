import type { GitRunner } from "../git/index.js";
import { discover, Mirror, noticingMisses, PullFeed, Remote, Repository } from "../git/index.js";
import { DeconflictError, messageOf } from "../model/errors.js";
import type { Forge } from "../model/forge.js";
import type { RepoSettings } from "../model/settings.js";
import { ServedRepo } from "./served-repo.js";

/** Fails with a `startup` error for a path that holds no repository. */
export async function openRepo(
  served: RepoSettings,
  run: GitRunner,
  scratchDir: string,
  forge?: Forge,
): Promise<ServedRepo> {
  const { mirror: mirrored, ...repo } = served;
  const copied = mirrored ?? repo.forge?.mirror;
  const mirror = copied && new Mirror(copied);
  const remote = mirror && new Remote(repo.name, mirror);
  const pulls = forge && mirror && remote && new PullFeed(repo, forge, { mirror, remote, run, isCopy: !mirrored });
  const options = { scratchDir, mergeLike: repo.mergeLike, forge: pulls };
  if (mirrored && mirror && remote) {
    const seeking = noticingMisses(run, () => void remote.seek());
    const assertReadable = () => remote.assertReadable();
    return new ServedRepo(repo, new Repository(seeking, mirror.layout, { ...options, assertReadable }), remote, pulls);
  }
  const { path } = repo;
  if (path === undefined) return new ServedRepo(repo, undefined);
  // A mistyped URL is read as a path, and may hold a password.
  const shown = path.replace(/:[^/]*@/, ":***@");
  const layout = await discover(run, path).catch((cause) => {
    throw new DeconflictError("startup", `cannot read the repository at ${shown}: ${messageOf(cause)}`, { cause });
  });
  if (!layout) throw new DeconflictError("startup", `${shown} is not a git repository`);
  return new ServedRepo(repo, new Repository(run, layout, options), undefined, pulls);
}
