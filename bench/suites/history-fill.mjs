import { setImmediate as nextTurn } from "node:timers/promises";

const START = Date.parse("2026-01-01T00:00:00Z");
const PER_TRANSACTION = 20_000;
const EVENTS_PER_CONFLICT = 50;
const TYPES = ["check.predispatch", "check.merge_gate", "task.updated", "signal.received", "task.claimed"];

export const timeOf = (seq) => new Date(START + seq * 1000);
export const conflictIdOf = (number) => `cf-${number.toString(16).padStart(20, "0")}`;

/** One in ten stays open, so the open ones grow with the log too. */
function conflictAt(seq, task) {
  const number = seq / EVENTS_PER_CONFLICT;
  const refs = [`agent/${number}-a`, `agent/${number}-b`];
  return {
    conflict_id: conflictIdOf(number),
    // Not the served repository, whose watcher would clear conflicts between branches that do not exist.
    repo: "other",
    source: "scan",
    status: number % 10 === 0 ? "open" : "cleared",
    blocking: false,
    first_seen: timeOf(seq).toISOString(),
    last_seen: timeOf(seq).toISOString(),
    finding: {
      type: "file",
      rule: "merge_conflict",
      severity: "high",
      description: `${refs[0]} conflicts with ${refs[1]}`,
      files: [`src/${number % 7}.ts`],
      refs,
      task_ids: [task],
      symbol: "",
      evidence: [],
      recommendation: "Rebase",
    },
    subject: { sides: refs.map((ref) => ({ ref })) },
  };
}

function write(store, seq) {
  const task = `task-${seq % 499}`;
  const conflict = seq % EVENTS_PER_CONFLICT === 0 ? conflictAt(seq, task) : undefined;
  if (conflict) store.conflicts.put(conflict);
  store.events.append({
    repo: "app",
    type: conflict ? "conflict.cleared" : TYPES[seq % TYPES.length],
    task_ids: [task],
    conflict_id: conflict?.conflict_id,
    data: { branch: `agent/${task}`, files: [`src/${seq % 977}.ts`], outcome: "clean" },
  });
}

/** Grows the log in `dataDir` to `size` events, one a second, through the service's own store. */
export async function fill(dataDir, size) {
  const { openDataFolder } = await import("../../dist/store/data-folder.js");
  let seq = 0;
  const { store, close } = openDataFolder(dataDir, () => timeOf(seq));
  seq = store.events.head().seq;
  // Readers start at the end, as if they had kept up.
  for (const reader of ["escalation.reports", "escalation.notes"]) store.cursors.set(reader, size);
  while (seq < size) {
    const end = Math.min(size, seq + PER_TRANSACTION);
    store.transaction(() => {
      while (seq < end) write(store, ++seq);
    });
    await nextTurn();
  }
  close();
}
