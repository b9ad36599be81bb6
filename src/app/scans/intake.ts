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

/** Whether a signal of the same task repeats one that is known: by its commit, however each abbreviates it; with no commit, by its payload. `mayBeReread` is for a payload that may come again after its branch has moved. */
export function repeats(
  { signal, identity }: Received,
  mayBeReread: boolean,
  known: { commit_hash?: string | null; identity: string },
): boolean {
  const [hash, other] = [signal.commit_hash, known.commit_hash];
  if (!hash || !other) return known.identity === identity;
  return (mayBeReread && known.identity === identity) || other.startsWith(hash) || hash.startsWith(other);
}

/** A task with two ids keeps all its completions under one, so that a later one replaces an earlier. */
export function filingId(store: Store, board: TaskBoard, wpId: string): string {
  const { id = wpId, former_id } = board.tasks.get(wpId) ?? {};
  return former_id !== undefined && store.scans.ofTask(board.repo.name, former_id).length > 0 ? former_id : id;
}

/** The stored signal that this one repeats. */
export function findRepeat(
  store: Store,
  repo: string,
  received: Received,
  mayBeReread: boolean,
): CompletionRecord | undefined {
  return store.scans
    .ofTask(repo, received.signal.wp_id)
    .find(({ completion: { place, signal, identity } }) =>
      repeats(received, mayBeReread, { commit_hash: place?.sha ?? signal.commit_hash, identity }),
    );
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
  const taskId = task?.id ?? signal.wp_id;
  const stored = board.state.stored.get(taskId);
  const branch = signal.branch ?? task?.branch;
  const write = () => {
    store.scans.put(record);
    if (branch) board.work.noteBranch(taskId, { branch, agent: signal.agent, completed: true });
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
