import { append } from "../base/collections.js";
import type { Task } from "../model/task.js";

type Tasks = ReadonlyMap<string, Task>;
type Pair = { was: Task; now: Task };

/** For each tag, the tasks of `tagged` whose id is that of a task of `bare` with the tag before it. */
function byTag(bare: Tasks, tagged: Tasks): Map<string, [bare: Task, tagged: Task][]> {
  const tags = new Map<string, [Task, Task][]>();
  for (const [id, task] of tagged) {
    const slash = id.indexOf("/");
    const twin = slash > 0 && !bare.has(id) ? bare.get(id.slice(slash + 1)) : undefined;
    if (twin && !tagged.has(twin.id)) append(tags, id.slice(0, slash), [twin, task]);
  }
  return tags;
}

function likeness({ was, now }: Pair): number {
  if (was.title !== now.title) return 0;
  return 2 + Number(was.description === now.description) + Number(was.files.join() === now.files.join());
}

/**
 * The new id of each task whose id gained or lost its tag, as when Task Master's second tag comes or goes. Every tag
 * numbers its tasks from 1, so the one whose tasks are most like the untagged ones is taken. Of equals, as after a
 * copy, that is `master`, or else the first.
 */
export function renamesBetween(before: Tasks, after: Tasks): Map<string, string> {
  const candidates = [
    ...[...byTag(before, after)].map(([tag, twins]) => ({ tag, pairs: twins.map(([was, now]) => ({ was, now })) })),
    ...[...byTag(after, before)].map(([tag, twins]) => ({ tag, pairs: twins.map(([now, was]) => ({ was, now })) })),
  ];
  const [best] = candidates
    .map((candidate) => ({ ...candidate, score: candidate.pairs.reduce((sum, pair) => sum + likeness(pair), 0) }))
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score || Number(b.tag === "master") - Number(a.tag === "master"));
  return new Map(best?.pairs.map(({ was, now }) => [was.id, now.id]));
}
