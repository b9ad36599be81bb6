import { existsSync, readFileSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { Refusal } from "../../base/api-client.js";

/** The linked worktree in which an agent started its tools. */
export interface Workplace {
  path: string;
  /** The ref that stands for it as it is now. */
  ref: string;
}

/** Undefined outside a repository, and in its main work tree, which may be everybody's. */
export function workplaceAround(folder: string): Workplace | undefined {
  const link = join(folder, ".git");
  if (!existsSync(link)) return dirname(folder) === folder ? undefined : workplaceAround(dirname(folder));
  const name =
    statSync(link).isFile() && /^gitdir: .*\/worktrees\/([^/\r\n]+)\s*$/.exec(readFileSync(link, "utf8"))?.[1];
  return name ? { path: folder, ref: `worktree:${name}` } : undefined;
}

/** Asks from the agent's worktree, so that its own edits do not count against it. The service may not know that folder. */
export async function fromWorkplace<Answer>(
  workplace: Workplace | undefined,
  ask: (where: { repo_dir?: string }) => Promise<Answer>,
): Promise<Answer> {
  try {
    if (workplace) return await ask({ repo_dir: workplace.path });
  } catch (error) {
    if (!(error instanceof Refusal && error.problem.field === "repo_dir")) throw error;
  }
  return ask({});
}
