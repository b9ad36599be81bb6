import { existsSync, readFileSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { type Api, Refusal, segment } from "../../base/api-client.js";
import { LIMITS } from "../../model/limits.js";
import type { Page } from "../../model/page.js";
import { isActive, type TaskView } from "../../model/task.js";
import type { WorkItem } from "../../model/work.js";

/** The linked worktree in which an agent started its tools. */
export interface Workplace {
  path: string;
  /** The ref that stands for it as it is now. */
  ref: string;
  /** Holds its `HEAD`. */
  gitDir: string;
}

/** What an agent need not say. All of it is absent outside a served worktree. */
export interface Implied {
  repo_dir?: string;
  branch?: string;
  /** Only where the work has exactly one, or one that is active. */
  task_id?: string;
  agent?: string;
}

/** Undefined outside a repository, and in its main work tree, which may be everybody's. */
export function workplaceAround(folder: string): Workplace | undefined {
  const link = join(folder, ".git");
  if (!existsSync(link)) return dirname(folder) === folder ? undefined : workplaceAround(dirname(folder));
  const [, gitDir, name] =
    (statSync(link).isFile() && /^gitdir: (.*\/worktrees\/([^/\r\n]+))\s*$/.exec(readFileSync(link, "utf8"))) || [];
  return gitDir ? { path: folder, ref: `worktree:${name}`, gitDir: resolve(folder, gitDir) } : undefined;
}

/** A branch keeps the tasks that were finished on it. Its active ones are listed first, so two of them tell. */
async function currentTasks(api: Api, repo_dir: string, ids: string[]): Promise<string[]> {
  if (ids.length < 2) return ids;
  const tasks = await Promise.all(
    ids.slice(0, 2).map((id) => api.get<TaskView>(`/tasks/${segment(id)}`, { repo_dir }).catch(() => undefined)),
  );
  const active = tasks.flatMap((task) => (task && isActive(task) ? task.id : []));
  return active.length > 0 ? active : ids;
}

export function impliedBy(workplace: Workplace | undefined, api: Api): Promise<Implied> {
  return fromWorkplace(workplace, async ({ repo_dir }) => {
    if (!workplace || !repo_dir) return {};
    const { items } = await api.get<Page<WorkItem>>("/work", { repo_dir, limit: LIMITS.pageSize });
    const work = items.find(({ worktree }) => worktree === repo_dir);
    // A worktree that is not watched is no work until it has a task. In a reftable, this file names no branch.
    const checkedOut = /^ref: refs\/heads\/(?!\.invalid)(.+)/.exec(
      readFileSync(join(workplace.gitDir, "HEAD"), "utf8"),
    )?.[1];
    const [task_id, another] = await currentTasks(api, repo_dir, work?.task_ids ?? []);
    const agent = work?.agent || basename(repo_dir);
    return {
      repo_dir,
      branch: work?.ref ?? checkedOut ?? workplace.ref,
      task_id: another ? undefined : task_id,
      agent,
    };
  });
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
