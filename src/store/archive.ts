import { rm } from "node:fs/promises";
import { basename } from "node:path";
import { SERVICE_ACTOR } from "../model/access.js";
import { DeconflictError } from "../model/errors.js";
import { checkEvents, type EventSpan, eventsBetween, writeArchive } from "./archive-file.js";
import { type Hold, holdsOf } from "./archive-holds.js";
import { purgeChecks, purgeEvents, purgeScans } from "./archive-purge.js";
import { readRecords, recordFileOf, type WrittenRecords, writeRecords } from "./archive-records.js";
import { createDurably } from "./backup-file.js";
import type { ChainLink } from "./chain.js";
import { POLL_STEP_MS } from "./checks.js";
import { DORMANT_MS } from "./conflicts.js";
import { ARCHIVED } from "./cuts.js";
import type { Store } from "./store.js";

/** For this long a check may be polled again, and an audit takes in a completion, whatever `before` says. */
const RECENT_MS = 86_400_000;

export interface ArchiveRequest {
  file: string;
  /** UTC ISO-8601; exclusive. */
  before: string;
  /** Readers whose undelivered events may go too. */
  abandon?: string[];
  /** How far apart two completions may be and still be compared. */
  windowMs?: number;
}

export interface Archived {
  /** Absent when nothing could be moved, and then there is no file. */
  span?: EventSpan;
  /** The file of their check records and of the scans that are over, when there are any. */
  records?: string;
  /** What has to happen before the rest of the old events can go. */
  heldUntil?: string;
}

function reach(store: Store, { before, abandon = [] }: ArchiveRequest): Hold | { seq: number; until?: undefined } {
  const readers = store.cursors.readers().map(({ name }) => name);
  const unknown = abandon.find((name) => !readers.includes(name));
  if (unknown !== undefined) {
    throw new DeconflictError("invalid_request", `no reader is named '${unknown}'`, {
      hint: `the readers are: ${readers.join(", ") || "none"}`,
    });
  }
  const old = { seq: store.events.lastBefore(before) };
  return holdsOf(store, abandon).reduce<{ seq: number }>((least, hold) => (hold.seq < least.seq ? hold : least), old);
}

/** `before`, or the time `ms` ago if that is earlier. */
function atLeastAgo(ms: number, before: string): number {
  return Math.max(0, Math.min(Date.parse(before), Date.now() - ms));
}

const iso = (time: number) => new Date(time).toISOString();

function cut(
  store: Store,
  start: ChainLink,
  end: ChainLink & { latest_at: string },
  file: string,
  records?: WrittenRecords,
): void {
  const recordFile = recordFileOf(file);
  store.transaction(() => {
    if (store.cuts.newest().seq !== start.seq) {
      const hint = `remove ${records ? `${file} and ${recordFile}` : file}`;
      throw new DeconflictError("unavailable", "another archive was made meanwhile", { hint });
    }
    store.cuts.add(end);
    if (records) {
      const { digest, first_check, last_check } = records;
      store.cuts.addRecordFile({ seq: end.seq, file: basename(recordFile), digest, first_check, last_check });
    }
    const data = {
      first_seq: start.seq + 1,
      last_seq: end.seq,
      last_hash: end.hash,
      latest_at: end.latest_at,
      file: basename(file),
    };
    const beside = records && { records_file: basename(recordFile), records_digest: records.digest };
    store.events.append({ repo: "", type: ARCHIVED, actor: SERVICE_ACTOR, data: { ...data, ...beside } });
  });
}

/** Writes both files and reads them back. There is no file of records when it would be empty. */
function write(store: Store, file: string, [start, end]: [ChainLink, ChainLink], scanIds: string[]) {
  return createDurably(file, async (eventsDraft) => {
    await writeArchive(store, eventsDraft, start.seq, end.seq);
    const records = await createDurably(recordFileOf(file), async (draft) => {
      const written = await writeRecords(store, draft, eventsBetween(store, start.seq, end.seq), scanIds);
      await readRecords({ file: draft, name: "the copy of the records", expected: written.digest }, (next) =>
        checkEvents(eventsDraft, [start, end], next, "the history"),
      );
      return written;
    });
    if (records.last_check > 0 || records.scans.size > 0) return records;
    await rm(recordFileOf(file));
    return undefined;
  });
}

async function move(store: Store, request: ArchiveRequest, start: ChainLink, through: number): Promise<Archived> {
  const { file, before, windowMs = 0 } = request;
  const row = store.events.inspect(through);
  if (!row || row.event.damaged) throw new DeconflictError("invalid_request", `the history is broken at ${through}`);
  const end = { ...row.event, latest_at: row.latest_at };
  const horizon = {
    seq: end.seq,
    at: end.at,
    recentSince: iso(atLeastAgo(RECENT_MS + (Number.isFinite(windowMs) ? windowMs : 0), before)),
    dormantSince: iso(Date.now() - DORMANT_MS),
  };
  const records = await write(store, file, [start, end], store.archivedScans.over(horizon));
  cut(store, start, end, file, records);
  if (records) await purgeScans(store, horizon, records.scans);
  return { span: { first_seq: start.seq + 1, last_seq: end.seq }, records: records && recordFileOf(file) };
}

/**
 * Moves the oldest events to a file, and their check records and scans to another. Both are read back and on disk before
 * anything is deleted. A service may be running.
 */
export async function archive(store: Store, request: ArchiveRequest): Promise<Archived> {
  const start = store.cuts.newest();
  const { seq, until: heldUntil } = reach(store, request);
  const moved = seq > start.seq ? await move(store, request, start, seq) : {};
  // These also take what an interrupted run left, and the checks that were still polled at an earlier one.
  await purgeEvents(store);
  await purgeChecks(store, iso(atLeastAgo(RECENT_MS, request.before) - POLL_STEP_MS));
  return { ...moved, heldUntil };
}
