import { existsSync } from "node:fs";
import { DeconflictError } from "../model/errors.js";
import { failureOf, outputOf, succeeded } from "./failure.js";
import type { GitRunner } from "./runner.js";

export interface Layout {
  /** The top of the work tree, or the repository itself when it has none. */
  root: string;
  /** Holds this work tree's `HEAD`. */
  gitDir: string;
  /** Holds what all work trees share. */
  commonDir: string;
  objectsDir: string;
  objectFormat: string;
  bare: boolean;
}

const OLDEST = { major: 2, minor: 39 };

/** The version of git, which must be one whose `merge-tree` takes batches. */
export async function gitVersion(run: GitRunner): Promise<string> {
  const hint = `install git ${OLDEST.major}.${OLDEST.minor} or later`;
  const result = await run({ args: ["version"], cwd: "/" });
  const [version] = /\d+\.\d+\S*/.exec(result.stdout.toString()) ?? [];
  if (!succeeded(result) || !version) throw new DeconflictError("startup", failureOf(result).message, { hint });
  if (!isAtLeast(version, OLDEST)) {
    throw new DeconflictError("startup", `git ${version} is too old`, { hint });
  }
  return version;
}

export function isAtLeast(version: string, wanted: { major: number; minor: number }): boolean {
  const [major = 0, minor = 0] = version.split(".").map((part) => Number.parseInt(part, 10));
  return (major - wanted.major || minor - wanted.minor) >= 0;
}

/** The repository around `dir`, if there is one. */
export async function discover(run: GitRunner, dir: string): Promise<Layout | undefined> {
  if (!existsSync(dir)) return undefined;
  // The operator named this path, so another user may own it, as in a container.
  // For the same reason it may be bare, which a git built or set to want `--git-dir` for that would refuse.
  const revParse = ["-c", "safe.directory=*", "-c", "safe.bareRepository=all", "rev-parse", "--path-format=absolute"];
  const facts = ["--git-dir", "--git-common-dir", "--git-path", "objects", "--show-object-format"];
  const [found, top] = await Promise.all([
    run({ args: [...revParse, ...facts], cwd: dir }),
    run({ args: [...revParse, "--show-toplevel"], cwd: dir }),
  ]);
  if (/not a git repository/.test(found.stderr)) return undefined;
  const [gitDir = "", commonDir = "", objectsDir = "", objectFormat = ""] = outputOf(found).toString().split("\n");
  const bare = await run({ args: [`--git-dir=${commonDir}`, "rev-parse", "--is-bare-repository"], cwd: commonDir });
  const root = succeeded(top) ? top.stdout.toString().replace(/\n$/, "") : gitDir;
  return { root, gitDir, commonDir, objectsDir, objectFormat, bare: outputOf(bare).toString().trim() === "true" };
}

export interface Worktree {
  path: string;
  /** Empty for a bare repository and for an unborn branch. */
  head: string;
}

export async function listWorktrees(run: GitRunner, { commonDir }: Layout): Promise<Worktree[]> {
  const args = [`--git-dir=${commonDir}`, "worktree", "list", "--porcelain", "-z"];
  const records = outputOf(await run({ args, cwd: commonDir }))
    .toString()
    .split("\0\0")
    .filter(Boolean);
  return records.map((record) => {
    const field = (name: string) =>
      record
        .split("\0")
        .find((line) => line.startsWith(`${name} `))
        ?.slice(name.length + 1) ?? "";
    return { path: field("worktree"), head: field("HEAD").replace(/^0+$/, "") };
  });
}

/** Where a repository was cloned from, as its own config has it. */
export async function originOf(run: GitRunner, { commonDir }: Pick<Layout, "commonDir">): Promise<string | undefined> {
  const args = [`--git-dir=${commonDir}`, "config", "--local", "--get", "remote.origin.url"];
  return (await run({ args, cwd: commonDir })).stdout.toString().trim() || undefined;
}
