import { realpath } from "node:fs/promises";
import { resolve } from "node:path";
import type { RepoSelector } from "../model/check.js";
import { DeconflictError } from "../model/errors.js";
import type { RepoInfo } from "../model/repo.js";
import type { RepoRuntime } from "./runtime.js";

interface Selection {
  runtime: RepoRuntime;
  /** The work tree that the request named, whose `HEAD` it means. */
  worktree?: string;
}

/** The served repositories. No request reaches any other path. */
export class Repos {
  constructor(readonly all: RepoRuntime[]) {}

  list(): Promise<RepoInfo[]> {
    return Promise.all(this.all.map(async ({ repo, forge }) => ({ ...(await repo.info()), forge: forge?.info() })));
  }

  named(name: string): RepoRuntime | undefined {
    return this.all.find((runtime) => runtime.name === name);
  }

  async select(selector: RepoSelector): Promise<RepoRuntime> {
    return (await this.locate(selector)).runtime;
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
    if (named.length === 1) return { runtime: first };
    throw new DeconflictError("invalid_request", "repo is required, since several repositories are served", {
      field: "repo",
      hint,
    });
  }

  async close(): Promise<void> {
    await Promise.all(this.all.map((runtime) => runtime.stop()));
    await Promise.all(this.all.map(({ repo }) => repo.git?.close()));
  }
}

async function atPath(runtimes: RepoRuntime[], dir: string): Promise<Selection | undefined> {
  if (dir === "") return undefined;
  const real = (path: string) => realpath(path).catch(() => resolve(path));
  const wanted = await real(dir);
  const at = (key: "root" | "commonDir") => runtimes.find(({ repo }) => repo.git?.layout[key] === wanted);
  const direct = at("root") ?? at("commonDir");
  if (direct) return { runtime: direct, worktree: wanted };
  for (const runtime of runtimes) {
    const worktrees = (await runtime.repo.git?.worktrees().catch(() => [])) ?? [];
    const paths = await Promise.all(worktrees.map(({ path }) => real(path)));
    if (paths.includes(wanted)) return { runtime, worktree: wanted };
  }
  return undefined;
}
