import { randomBytes } from "node:crypto";
import type { Completion, CompletionRecord, ScanRecord } from "../../model/completion.js";
import type { EventBody } from "../../model/event.js";
import type { SignalOrigin } from "../../model/scan.js";
import type { Store } from "../../store/store.js";
import type { TaskBoard } from "../tasks/board.js";

type Received = Pick<Completion, "signal" | "identity" | "warnings">;

export function newScan(repo: string, now: Date, completion?: Completion): ScanRecord {
  const scan_id = `sc-${randomBytes(10).toString("hex")}`;
  const live = completion?.signal.commit_hash !== undefined;
  return {
    scan_id,
    repo,
    received_at: now.toISOString(),
    status: "queued",
    due_at: Date.now(),
    attempts: 0,
    live,
    completion,
  };
}

/** The stored signal of the same task and commit, however each abbreviates it; with no commit, of the same payload. `mayBeReread` is for a payload that may come again after its branch has moved. */
export function findRepeat(
  store: Store,
  repo: string,
  { signal, identity }: Received,
  mayBeReread: boolean,
): CompletionRecord | undefined {
  const hash = signal.commit_hash;
  return store.scans.ofTask(repo, signal.wp_id).find(({ completion }) => {
    const known = completion.place?.sha ?? completion.signal.commit_hash;
    if (hash === undefined || known === undefined) return completion.identity === identity;
    return (mayBeReread && completion.identity === identity) || known.startsWith(hash) || hash.startsWith(known);
  });
}

/** Queues a signal and marks its task completed, in one transaction. */
export function accept(
  store: Store,
  board: TaskBoard,
  received: Received,
  origin: SignalOrigin,
  now: Date,
): ScanRecord {
  const { signal } = received;
  const task = board.tasks.get(signal.wp_id);
  const record = newScan(board.repo.name, now, { ...received, claim: task?.files ?? [], taskBranch: task?.branch });
  const data = { scan_id: record.scan_id, signal, origin };
  const event: EventBody = { type: "signal.received", actor: signal.agent, task_ids: [signal.wp_id], data };
  const stored = board.state.stored.get(signal.wp_id);
  const branch = signal.branch ?? task?.branch;
  const write = () => {
    store.scans.put(record);
    if (branch) board.work.noteBranch(signal.wp_id, { branch, agent: signal.agent, completed: true });
  };
  if (stored) {
    const marks = new Map(board.state.marks).set(stored.id, stored.status);
    board.change({ marks }, [event], write);
  } else {
    store.transaction(() => {
      write();
      store.events.append({ repo: record.repo, ...event });
    });
  }
  return record;
}
