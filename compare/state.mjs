// Reads what a service has stored.
import { setTimeout as sleep } from "node:timers/promises";

const sortedBy = (items, keyOf) => items.toSorted((a, b) => keyOf(a).localeCompare(keyOf(b), "en"));

/** Two pollers write in either order, so the lists that are ordered by time are read as sets. */
export async function readState(service, afterSeq) {
  const conflicts = await service.list("/conflicts", { status: "all" });
  const blocks = await service.list("/blocks");
  const tasks = await service.list("/tasks");
  const { items } = await service.list("/history", afterSeq ? { after: afterSeq } : {});
  const events = items.map(({ seq: _, ...event }) => event);
  return {
    lastSeq: items.at(-1)?.seq ?? afterSeq,
    stored: {
      conflicts: sortedBy(conflicts.items, (conflict) => conflict.conflict_id),
      blocks: sortedBy(blocks.items, (block) => `${block.wp_id} ${block.blocking_conflict_id}`),
      tasks,
      events: sortedBy(events, (event) => `${event.type} ${event.conflict_id} ${event.data.wp_id}`),
    },
  };
}

/** Everything in a data folder, in the order in which it is served. */
export async function readWhole(service) {
  const whole = { verify: await service.send("GET", "/history/verify") };
  whole.conflicts = await service.list("/conflicts", { status: "all" });
  for (const name of ["scans", "tasks", "blocks", "handoffs", "history"]) whole[name] = await service.list(`/${name}`);
  const checkIds = whole.history.items.flatMap(({ data }) => data.check_id ?? []);
  whole.checks = await Promise.all(checkIds.map((id) => service.send("GET", `/checks/${id}`)));
  return whole;
}

/** Waits until the service has written no event for `stillMs`. */
export async function settle(service, stillMs) {
  const newest = async () => (await service.send("GET", "/history?order=desc&limit=1")).items[0]?.seq;
  let seen = await newest();
  for (let round = 0; round < 40; round++) {
    await sleep(stillMs);
    const seq = await newest();
    if (seq === seen) return;
    seen = seq;
  }
  throw new Error("a service keeps writing events, although nothing changes");
}
