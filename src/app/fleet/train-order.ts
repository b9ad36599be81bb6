import type { TaskSet } from "../../tasks/task-set.js";
import type { Work } from "../../work/work.js";

export type Edges = Map<Work, Work[]>;

/** For each ref, those whose tasks its own waits for, directly or through others. */
export function dependenciesAmong(works: Work[], tasks: TaskSet): Edges {
  const byTask = new Map(works.flatMap((work) => (work.taskId ? [[work.taskId, work] as const] : [])));
  return new Map(
    works.map((work) => {
      const awaited = new Set(tasks.get(work.taskId ?? "")?.blocked_by);
      for (const id of awaited) for (const next of tasks.get(id)?.blocked_by ?? []) awaited.add(next);
      return [work, [...awaited].flatMap((id) => (id === work.taskId ? [] : (byTask.get(id) ?? [])))];
    }),
  );
}

/** The same order, but with each ref's dependencies ahead of it. */
export function dependenciesFirst(order: Work[], needs: Edges): Work[] {
  const placed = new Set<Work>();
  for (const work of order) {
    // `needs` is transitive, so a dependency always has fewer of them than its dependent.
    const awaited = (needs.get(work) ?? []).toSorted(
      (a, b) => (needs.get(a)?.length ?? 0) - (needs.get(b)?.length ?? 0),
    );
    for (const each of [...awaited, work]) placed.add(each);
  }
  return [...placed];
}

/** Puts first a large set of refs that do not conflict, by always taking the one that shuts out the fewest others. */
export function leastContendedFirst(works: Work[], rivals: Map<Work, Set<Work>>, needs: Edges): Work[] {
  const open = new Set(works);
  const chosen: Work[] = [];
  const dependents: Edges = new Map(works.map((work) => [work, []]));
  for (const work of works) for (const awaited of needs.get(work) ?? []) dependents.get(awaited)?.push(work);
  const shutOutBy = (work: Work) => {
    const group = [work, ...(needs.get(work) ?? [])];
    const direct = group.flatMap((each) => [...(rivals.get(each) ?? [])]);
    return new Set(
      direct.flatMap((rival) => [rival, ...(dependents.get(rival) ?? [])]).filter((loser) => open.has(loser)),
    );
  };
  while (open.size > 0) {
    let best: { work: Work; losers: Set<Work> } | undefined;
    for (const work of open) {
      const losers = shutOutBy(work);
      if (!best || losers.size < best.losers.size) best = { work, losers };
      if (losers.size === 0) break;
    }
    if (!best) break;
    chosen.push(best.work);
    for (const work of [best.work, ...best.losers]) open.delete(work);
  }
  return chosen;
}
