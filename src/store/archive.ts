import { basename } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { SERVICE_ACTOR } from "../model/access.js";
import { DeconflictError } from "../model/errors.js";
import { checkArchive, type EventSpan, writeArchive } from "./archive-file.js";
import { type Hold, holdsOf } from "./archive-holds.js";
import { createDurably } from "./backup-file.js";
import type { ChainLink } from "./chain.js";
import { ARCHIVED } from "./cuts.js";
import type { Store } from "./store.js";

/** A running service waits for each deletion, so they are short, with room between them for its own writes. */
const PURGED_AT_ONCE = 500;
const PAUSE_MS = 20;

export interface ArchiveRequest {
  file: string;
  /** UTC ISO-8601; exclusive. */
  before: string;
  /** Readers whose undelivered events may go too. */
  abandon?: string[];
}

export interface Archived {
  /** Absent when nothing could be moved, and then there is no file. */
  span?: EventSpan;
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

function cut(store: Store, start: ChainLink, end: ChainLink, file: string): void {
  store.transaction(() => {
    if (store.cuts.newest().seq !== start.seq) {
      throw new DeconflictError("unavailable", "another archive was made meanwhile", { hint: `remove ${file}` });
    }
    store.cuts.add(end);
    const data = { first_seq: start.seq + 1, last_seq: end.seq, last_hash: end.hash, file: basename(file) };
    store.events.append({ repo: "", type: ARCHIVED, actor: SERVICE_ACTOR, data });
  });
}

async function move(store: Store, file: string, start: ChainLink, through: number): Promise<EventSpan> {
  const end = store.events.inspect(through);
  if (typeof end !== "object") throw new DeconflictError("invalid_request", `the history is broken at ${through}`);
  const span = await createDurably(file, async (draft) => {
    await writeArchive(store, draft, start.seq, through);
    return checkArchive(store, draft, [start, end], "the history");
  });
  cut(store, start, end, file);
  return span;
}

/** Moves the oldest events to a file, which is read back and on disk before any is deleted. A service may be running. */
export async function archive(store: Store, request: ArchiveRequest): Promise<Archived> {
  const start = store.cuts.newest();
  const { seq, until: heldUntil } = reach(store, request);
  const span = seq > start.seq ? await move(store, request.file, start, seq) : undefined;
  // This also takes what an interrupted run left.
  while (store.cuts.purge(PURGED_AT_ONCE)) await sleep(PAUSE_MS);
  return { span, heldUntil };
}
