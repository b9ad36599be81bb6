import { perOwner } from "../base/collections.js";
import type { OpenPull, View } from "../git/index.js";
import { requestFor, WORKTREE } from "../git/index.js";
import { isAbandoned, isActive } from "../model/task.js";
import { ENDED_WORK_KEPT_MS } from "../model/work.js";
import type { TaskSet } from "../tasks/task-set.js";
import { whyDropped } from "./completions.js";
import { lastNameOf, presentName, refExists } from "./names.js";
import type { Survey } from "./survey.js";

/** A reason to count a branch, a worktree or a commit as work. */
export interface Mention {
  /** A ref, or `worktree:NAME`. */
  name: string;
  fullName?: string;
  taskId?: string;
  agent?: string;
  /** What keeps it from becoming idle. */
  heldBy?: "task" | "completion";
  /** Its task failed or was cancelled. */
  isAbandoned?: boolean;
  /** The commit that stands for it when `name` is no more. */
  sha?: string;
  /** The `watch` pattern that names it. */
  pattern?: string;
  pull?: OpenPull;
  /** All that it says is that its pull request is no longer open. */
  isClosed?: boolean;
}

/** Says what work of one kind there is. The first mention with a task says whose a piece of work is. */
export type WorkSource = (survey: Survey, view: View) => Mention[];

const ofActive = perOwner((tasks: TaskSet) =>
  tasks.active.flatMap(({ id, branch, owner }): Mention[] =>
    branch ? [{ name: branch, taskId: id, agent: owner, heldBy: "task" }] : [],
  ),
);
const activeTasks: WorkSource = ({ tasks }) => ofActive(tasks);

const completions: WorkSource = (survey) =>
  survey.completions
    .live(survey.repo.name)
    .filter((record) => !whyDropped(survey, record))
    .flatMap(({ completion: { signal, place } }): Mention[] => {
      const name = place?.ref ?? signal.branch ?? place?.sha;
      return name ? [{ name, sha: place?.sha, taskId: signal.wp_id, agent: signal.agent, heldBy: "completion" }] : [];
    })
    .reverse();

/** A task's branch outlives its lease and its completion. */
const earlierTasks: WorkSource = (survey, view) => {
  const { tasks, memory } = survey;
  const mentions: Mention[] = [];
  const mention = (taskId: string, branch: string, agent: string | undefined) => {
    if (!branch.startsWith(WORKTREE) && !refExists(view, presentName(survey, view, branch))) return;
    const task = tasks.get(taskId);
    if (!(task && isActive(task) && task.branch))
      mentions.push({ name: branch, taskId, agent, isAbandoned: task && isAbandoned(task) });
  };
  for (const [taskId, { branch, agent }] of memory.branches) mention(taskId, branch, agent);
  for (const { id, branch, owner } of tasks.finished)
    if (branch && !memory.branches.has(id)) mention(id, branch, owner);
  return mentions;
};

const openPulls: WorkSource = (_survey, { refs }) => refs.forge?.pulls.map((pull) => ({ name: pull.work, pull })) ?? [];

/** A branch outlives its pull request, and is then listed as landed or gone. */
const closedPulls: WorkSource = ({ memory }, view) =>
  [...(view.refs.forge ? memory.records.values() : [])].flatMap((record) => {
    const name = record.pull && memory.now - record.moved_at < ENDED_WORK_KEPT_MS && lastNameOf(record);
    return name && !view.refs.pullOf(name) && refExists(view, name) ? [{ name, isClosed: true }] : [];
  });

const watched: WorkSource = ({ repo }, view) =>
  (repo.settings.watch ?? []).flatMap((pattern) => {
    const matches = pattern.includes("*") ? view.expand(pattern) : [{ name: pattern }];
    return matches.map((match) => ({ pattern, ...match }));
  });

/** A branch with commits stays in sight when its worktree is removed, or goes on to another branch. */
const onceWatched: WorkSource = ({ repo, memory }, { refs }) =>
  [...memory.records.values()]
    .filter(({ watched_by }) => watched_by)
    .flatMap((record) => {
      const { watched_by: pattern, own, sha } = record;
      const name = lastNameOf(record);
      if (!pattern?.startsWith(WORKTREE) || name.startsWith(WORKTREE) || !repo.settings.watch?.includes(pattern))
        return [];
      const tip = refs.oid(requestFor(refs, name, "in-flight").fullName ?? "");
      return own || (tip && tip !== sha) ? [{ name, pattern }] : [];
    });

export const SOURCES: WorkSource[] = [
  activeTasks,
  completions,
  earlierTasks,
  openPulls,
  watched,
  onceWatched,
  closedPulls,
];
