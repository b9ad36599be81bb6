import type { Party } from "../../judge/party.js";
import type { TaskSet } from "../../tasks/task-set.js";

type Edges = Map<Party, Party[]>;

/** For each ref, those whose tasks its own waits for, directly or through others. */
export function dependenciesAmong(parties: Party[], tasks: TaskSet): Edges {
  const byTask = new Map(parties.flatMap((party) => (party.taskId ? [[party.taskId, party] as const] : [])));
  return new Map(
    parties.map((party) => {
      const awaited = new Set(tasks.get(party.taskId ?? "")?.blocked_by);
      for (const id of awaited) for (const next of tasks.get(id)?.blocked_by ?? []) awaited.add(next);
      return [party, [...awaited].flatMap((id) => (id === party.taskId ? [] : (byTask.get(id) ?? [])))];
    }),
  );
}

/** The same order, but with each ref's dependencies ahead of it. */
export function dependenciesFirst(order: Party[], needs: Edges): Party[] {
  const placed = new Set<Party>();
  for (const party of order) {
    // `needs` is transitive, so a dependency always has fewer of them than its dependent.
    const awaited = (needs.get(party) ?? []).toSorted(
      (a, b) => (needs.get(a)?.length ?? 0) - (needs.get(b)?.length ?? 0),
    );
    for (const each of [...awaited, party]) placed.add(each);
  }
  return [...placed];
}

/** Puts first a large set of refs that do not conflict, by always taking the one that shuts out the fewest others. */
export function leastContendedFirst(parties: Party[], rivals: Map<Party, Set<Party>>, needs: Edges): Party[] {
  const open = new Set(parties);
  const chosen: Party[] = [];
  const dependents: Edges = new Map(parties.map((party) => [party, []]));
  for (const party of parties) for (const awaited of needs.get(party) ?? []) dependents.get(awaited)?.push(party);
  const shutOutBy = (party: Party) => {
    const group = [party, ...(needs.get(party) ?? [])];
    const direct = group.flatMap((each) => [...(rivals.get(each) ?? [])]);
    return new Set(
      direct.flatMap((rival) => [rival, ...(dependents.get(rival) ?? [])]).filter((loser) => open.has(loser)),
    );
  };
  while (open.size > 0) {
    let best: { party: Party; losers: Set<Party> } | undefined;
    for (const party of open) {
      const losers = shutOutBy(party);
      if (!best || losers.size < best.losers.size) best = { party, losers };
      if (losers.size === 0) break;
    }
    if (!best) break;
    chosen.push(best.party);
    for (const party of [best.party, ...best.losers]) open.delete(party);
  }
  return chosen;
}
