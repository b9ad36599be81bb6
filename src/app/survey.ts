import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createGitRunner, discover, gitVersion } from "../git/index.js";
import { DeconflictError } from "../model/errors.js";
import type { ServiceSettings } from "../model/settings.js";
import { CommandRunner } from "../verify/commands/runner.js";

/** What setting up needs to know of a repository. */
export interface CloneSurvey {
  root: string;
  /** Tracked, from the root. */
  files: string[];
  branches: string[];
  /** The folder of each work tree, `root` among them. */
  worktrees: string[];
}

export async function surveyRepository(dir: string, settings: ServiceSettings): Promise<CloneSurvey> {
  const run = createGitRunner(settings);
  await gitVersion(run);
  const layout = await discover(run, dir);
  if (!layout || layout.root === layout.gitDir) {
    const hint = "run it in a clone, or name one with --repo";
    throw new DeconflictError("startup", `${dir} is not in the work tree of a git repository`, { hint });
  }
  const { root } = layout;
  async function list(separator: string, ...args: string[]) {
    const result = await run({ args: ["-c", "safe.directory=*", "-c", "core.fsmonitor=false", ...args], cwd: root });
    if (result.exitCode !== 0) throw new DeconflictError("startup", `git ${args[0]} failed: ${result.stderr.trim()}`);
    return result.stdout.toString().split(separator).filter(Boolean);
  }
  const [files, branches, fields] = await Promise.all([
    list("\0", "ls-files", "-z"),
    list("\n", "for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads"),
    list("\0", "worktree", "list", "--porcelain", "-z"),
  ]);
  const worktrees = fields.flatMap((field, index) =>
    field.startsWith("worktree ") && fields[index + 1] !== "bare" ? field.slice("worktree ".length) : [],
  );
  return { root, files, branches, worktrees };
}

/** Why a verifier's command cannot run here; undefined when it can. */
export async function sandboxFault({ verify, env }: ServiceSettings): Promise<string | undefined> {
  const dir = await mkdtemp(join(tmpdir(), "deconflict-"));
  const runner = new CommandRunner({ ...verify, dir, env });
  try {
    return await runner.check();
  } finally {
    await runner.close();
    await rm(dir, { recursive: true, force: true });
  }
}
