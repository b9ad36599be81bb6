import type { Mention } from "./sources.js";
import type { KeptWork, Survey } from "./survey.js";

/**
 * The tasks that are done with a branch: they completed and landed, and another task has taken it over.
 * What happens on it from then on is not their work.
 */
export function handedOver(survey: Survey, mentions: Mention[], before: KeptWork | undefined): KeptWork["handed_over"] {
  const ids = [...new Set(mentions.flatMap(({ taskId }) => taskId ?? []))];
  const known = before?.handed_over?.task_ids ?? [];
  if (ids.length < 2 && known.length === 0) return undefined;
  const isDone = (id: string) => {
    if (mentions.some(({ taskId, heldBy }) => taskId === id && heldBy)) return false;
    if ((survey.tasks.get(id)?.status ?? "completed") !== "completed") return false;
    if (known.includes(id) || (before?.state === "landed" && before.task_ids.includes(id))) return true;
    const { landed, place } = survey.completions.ofTask(survey.repo.name, id).at(-1)?.completion ?? {};
    return landed === true && place?.from !== place?.sha;
  };
  const done = ids.filter(isDone);
  const heirs = mentions.flatMap(({ taskId, isAbandoned }) =>
    taskId && !isAbandoned && !done.includes(taskId) ? [taskId] : [],
  );
  // The last tasks on a branch stay with it, so that it follows their late commits.
  const task_ids = heirs.length > 0 ? done : done.filter((id) => known.includes(id));
  if (task_ids.length === 0) return undefined;
  if (task_ids.every((id) => known.includes(id))) return { task_ids, own: before?.handed_over?.own };
  const cameAfter = before?.state === "landed" && heirs.every((id) => !before.task_ids.includes(id));
  return { task_ids, own: cameAfter ? before.own : undefined };
}

/** Every task of a piece of work, those that are done with it last. */
export function allTasksOf({ task_ids, handed_over }: KeptWork): string[] {
  return [...task_ids, ...(handed_over?.task_ids ?? [])];
}
