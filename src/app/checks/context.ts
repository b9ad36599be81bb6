import type { View } from "../../git/index.js";
import type { Comparison } from "../../judge/compare.js";
import type { RepoContext } from "../../judge/inquiry.js";
import { Inspection } from "../../judge/inspection.js";
import { sightingsOf } from "../../judge/sightings.js";
import type { LogicalMode } from "../../model/check.js";
import type { Sighting } from "../../model/conflict.js";
import type { Finding, Warning } from "../../model/finding.js";
import { readTasks } from "../../tasks/input.js";
import { TaskSet } from "../../tasks/task-set.js";
import type { BaseView } from "../../work/survey.js";
import { isWorktree } from "../../work/work.js";

/** What a check knows besides its request. */
export interface CheckContext extends RepoContext {
  /** The work tree that the request named, whose `HEAD` it means. */
  worktree?: string;
  /** What was wrong with the stored task set as it was given. */
  taskWarnings?: Warning[];
  /** The `blocked` findings of a task. */
  obstaclesOf?(taskId: string): Finding[];
  /** Called when a named candidate has been compared, while the view is still open. */
  afterCompare?(view: View, ref: string): Promise<void>;
}

/** A finished check, before it is stored. */
export interface Inspected<Verdict> {
  verdict: Omit<Verdict, "check_id">;
  /** The request with its defaults filled in. */
  request: object;
  /** The commit that each name stood for. */
  resolved: Record<string, string>;
  /** While this stays the same, asking again is polling. */
  fingerprint: unknown;
  taskIds: string[];
  sightings: Sighting[];
}

export function inspectionFor({ repo }: RepoContext, { logical }: { logical?: LogicalMode }): Inspection {
  return new Inspection(logical ?? repo.settings.logical ?? "warn");
}

export function obstaclesOf(context: CheckContext, taskId: string | undefined): Finding[] {
  return taskId === undefined ? [] : (context.obstaclesOf?.(taskId) ?? []);
}

/** The stored tasks, or those that a request gives in their place. A task that could not be read may be work in flight. */
export async function tasksFor(
  context: CheckContext,
  inspection: Inspection,
  given: unknown,
  freshDirectories: boolean,
): Promise<TaskSet> {
  const { repo, tasks, taskWarnings = [] } = context;
  const directories = freshDirectories || given !== undefined ? await repo.directories() : tasks.directories;
  if (given === undefined) {
    inspection.noteGaps(taskWarnings);
    return directories === tasks.directories ? tasks : new TaskSet(tasks.all, directories);
  }
  const read = readTasks(given, await repo.roots());
  inspection.note(read.warnings);
  return new TaskSet(read.tasks, directories);
}

/** The conflicts that a check leaves behind. */
export async function sightingsAfter(
  context: CheckContext,
  git: BaseView,
  comparison: Comparison,
): Promise<Sighting[]> {
  const candidate = comparison.withBase.second;
  if (candidate.label && !isWorktree(candidate)) await context.afterCompare?.(git.view, candidate.label);
  return sightingsOf(git, comparison);
}
