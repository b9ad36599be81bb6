import { realpath } from "node:fs/promises";
import { resolve } from "node:path";
import { discover } from "../git/discover.js";
import { Mirror, noticingMisses } from "../git/mirror.js";
import { Remote } from "../git/mirror-fetcher.js";
import type { MirrorSettings } from "../git/mirror-git.js";
import { Repository } from "../git/repository.js";
import type { GitRunner } from "../git/runner.js";
import type { Logic } from "../judge/names/logic.js";
import type { RepoSelector } from "../model/check.js";
import { DeconflictError, messageOf } from "../model/errors.js";
import type { RepoInfo } from "../model/repo.js";
import type { RepoSettings } from "../model/settings.js";
import { ServedRepo } from "./served-repo.js";

/** A repository with a `url` has a `mirror`. */
export type ServedSettings = RepoSettings & { mirror?: MirrorSettings };

export interface Selection {
  repo: ServedRepo;
  /** The work tree that the request named, whose `HEAD` it means. */
  worktree?: string;
}

/** The served repositories. No request reaches any other path. */
export class Repos {
  private constructor(readonly all: ServedRepo[]) {}

  static async open(settings: ServedSettings[], run: GitRunner, scratchDir: string, logic: Logic): Promise<Repos> {
    const open = async ({ mirror: mirrored, ...repo }: ServedSettings) => {
      if (mirrored) {
        const mirror = new Mirror(mirrored);
        const remote = new Remote(repo.name, mirror);
        const seeking = noticingMisses(run, () => void remote.seek());
        const options = { scratchDir, assertReadable: () => remote.assertReadable() };
        return new ServedRepo(repo, new Repository(seeking, mirror.layout, options), logic, remote);
      }
      const { path } = repo;
      if (path === undefined) return new ServedRepo(repo, undefined, logic);
      // A mistyped URL is read as a path, and may hold a password.
      const shown = path.replace(/:[^/]*@/, ":***@");
      const layout = await discover(run, path).catch((cause) => {
        throw new DeconflictError("startup", `cannot read the repository at ${shown}: ${messageOf(cause)}`, { cause });
      });
      if (!layout) throw new DeconflictError("startup", `${shown} is not a git repository`);
      return new ServedRepo(repo, new Repository(run, layout, { scratchDir }), logic);
    };
    return new Repos(await Promise.all(settings.map(open)));
  }

  list(): Promise<RepoInfo[]> {
    return Promise.all(this.all.map((repo) => repo.info()));
  }

  async select(selector: RepoSelector): Promise<ServedRepo> {
    return (await this.locate(selector)).repo;
  }

  /** The name that a list route filters by; undefined for all. */
  async filter(selector: RepoSelector): Promise<string | undefined> {
    return selector.repo === undefined && selector.repo_dir === undefined
      ? undefined
      : (await this.select(selector)).name;
  }

  async locate({ repo: name, repo_dir: dir }: RepoSelector): Promise<Selection> {
    const hint = `served: ${this.all.map((repo) => repo.name).join(", ")}`;
    const named = this.all.filter((repo) => name === undefined || repo.name === name);
    const [first] = named;
    if (!first) throw new DeconflictError("unknown_repo", `no repository is named '${name}'`, { field: "repo", hint });
    if (dir !== undefined) {
      const found = await atPath(named, dir);
      if (found) return found;
      const which = name === undefined ? "a served repository" : `'${name}'`;
      throw new DeconflictError("unknown_repo", `'${dir}' is not the path of ${which} or of one of its worktrees`, {
        field: "repo_dir",
        hint,
      });
    }
    if (named.length === 1) return { repo: first };
    throw new DeconflictError("invalid_request", "repo is required, since several repositories are served", {
      field: "repo",
      hint,
    });
  }

  async close(): Promise<void> {
    await Promise.all(this.all.map((repo) => repo.git?.close()));
  }
}

async function atPath(repos: ServedRepo[], dir: string): Promise<Selection | undefined> {
  if (dir === "") return undefined;
  const real = (path: string) => realpath(path).catch(() => resolve(path));
  const wanted = await real(dir);
  const direct =
    repos.find(({ git }) => git?.layout.root === wanted) ?? repos.find(({ git }) => git?.layout.commonDir === wanted);
  if (direct) return { repo: direct, worktree: wanted };
  for (const repo of repos) {
    const worktrees = (await repo.git?.worktrees().catch(() => [])) ?? [];
    const paths = await Promise.all(worktrees.map(({ path }) => real(path)));
    if (paths.includes(wanted)) return { repo, worktree: wanted };
  }
  return undefined;
}
