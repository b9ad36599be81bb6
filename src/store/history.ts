import { setImmediate as nextTurn } from "node:timers/promises";
import { DeconflictError } from "../model/errors.js";
import type {
  ArchivedEvents,
  ChainReport,
  EventData,
  HistoryEvent,
  HistoryPage,
  HistoryQuery,
} from "../model/event.js";
import { LIMITS } from "../model/limits.js";
import { toPage } from "../model/page.js";
import { type ChainLink, hashEvent } from "./chain.js";
import { ARCHIVED } from "./cuts.js";
import type { Store } from "./store.js";

/** How many events an export holds in memory, and verification reads before other requests get a turn. */
const BATCH = 200;

type Archive = EventData[typeof ARCHIVED];

/** Reads and verifies the event log. */
export class History {
  readonly #store: Store;

  constructor(store: Store) {
    this.#store = store;
  }

  list(query: Partial<HistoryQuery>): HistoryPage {
    const { limit = LIMITS.defaultPageSize, after, order } = query;
    const older = { after: 0, through: after === undefined ? undefined : Number(after) - 1 };
    const events = this.#store.events.find(
      query,
      order === "desc" ? older : { after: Number(after ?? 0) },
      limit + 1,
      order,
    );
    const archived = this.archived({ since: query.since, after: order === "desc" ? undefined : after });
    return { ...toPage(events, limit, (event) => String(event.seq)), ...(archived && { archived }) };
  }

  /** Where the events are that have left the database, unless all of them precede `since` or `after`. */
  archived({ since = "", after }: Pick<HistoryQuery, "since" | "after">): ArchivedEvents | undefined {
    const cut = this.#store.cuts.newest();
    if (cut.seq <= Number(after ?? 0)) return undefined;
    const archives = this.#archives();
    const latest_at = latestAtCut(archives, cut) ?? this.#store.events.inspect(cut.seq + 1)?.latest_at;
    if (latest_at !== undefined && since > latest_at) return undefined;
    const files = archives.map(({ file, first_seq, last_seq }) => ({ file, first_seq, last_seq }));
    return { last_seq: cut.seq, latest_at, files };
  }

  #archives(): Archive[] {
    return this.#store.events
      .find({ type: ARCHIVED }, { after: 0 }, LIMITS.pageSize, "desc")
      .flatMap(({ data, damaged }) => (damaged ? [] : [data as Archive]))
      .reverse();
  }

  /** Every match, whatever the `limit`. Events appended meanwhile are left out, so a slow reader still finishes. */
  *stream(query: Partial<HistoryQuery>): Generator<HistoryEvent> {
    const through = this.#store.events.head().seq;
    let after: number | undefined = Math.max(Number(query.after ?? 0), this.#store.cuts.newest().seq);
    while (after !== undefined) {
      const events = this.#store.events.find(query, { after, through }, BATCH);
      if (this.#store.cuts.newest().seq > after) {
        throw new DeconflictError("unavailable", "events were archived while they were being read");
      }
      yield* events;
      after = events[BATCH - 1]?.seq;
    }
  }

  /** Recomputes the chain as it stood when the call began, from the newest cut on. */
  async verify(): Promise<ChainReport> {
    const start = this.#store.cuts.newest();
    const report = await this.#verifyFrom(start);
    // An archive that was made meanwhile took events from under the walk.
    return report.ok || this.#store.cuts.newest().seq === start.seq ? report : this.verify();
  }

  async #verifyFrom(start: ChainLink): Promise<ChainReport> {
    const head = this.#store.events.head();
    const stray = this.#store.events.firstStray();
    let verified = start;
    let vouched = start.seq === 0;
    let latest = start.seq === 0 ? "" : latestAtCut(this.#archives(), start);
    let indexFault = this.#store.events.indexCheck(start.seq, start.seq + BATCH);
    const broken = (seq: number, reason: string) => ({ ok: false, ...extent(start, verified), seq, reason });
    while (verified.seq < head.seq) {
      const seq = verified.seq + 1;
      const row = this.#store.events.inspect(seq);
      if (!row) return broken(seq, "the event is missing");
      const { event, latest_at } = row;
      if (event.damaged) return broken(seq, "the event cannot be decoded");
      const fault = faultIn(verified, event, storedDigestFor(this.#store, event)) ?? indexFault(event);
      if (fault) return broken(seq, fault);
      // An older archive did not record the time that it reached, so the row after it is believed.
      latest ??= latest_at;
      if (event.at > latest) latest = event.at;
      if (latest_at !== latest || (seq === head.seq && head.latest_at !== latest)) {
        return broken(seq, "the index of times does not match the event");
      }
      if (seq === head.seq && event.hash !== head.hash) {
        return broken(seq, "the event is not the one that was appended last");
      }
      vouched ||= event.type === ARCHIVED && event.data.last_hash === start.hash;
      verified = event;
      if (seq % BATCH === 0) {
        await nextTurn();
        indexFault = this.#store.events.indexCheck(seq, seq + BATCH);
      }
    }
    if (stray) return broken(stray.seq, stray.reason);
    if (!vouched) return broken(start.seq, "the chain was cut here, and no event records an archive");
    return { ok: true, ...extent(start, verified) };
  }
}

function latestAtCut(archives: Archive[], cut: ChainLink): string | undefined {
  return archives.find(({ last_hash }) => last_hash === cut.hash)?.latest_at;
}

/** The digest of the record that a check's event names, as the database has it. */
export function storedDigestFor(store: Store, { data }: HistoryEvent): string | undefined {
  return data.record_digest === undefined ? undefined : store.checks.digest(String(data.check_id));
}

/** Why `event` is not the sound successor of `previous`, if it is not. `digest` is that of its record, if it is a check's. */
export function faultIn(previous: ChainLink, { hash, ...fields }: HistoryEvent, digest: unknown): string | undefined {
  if (fields.seq !== previous.seq + 1) return "the event is missing";
  if (hash !== hashEvent(previous.hash, fields)) return "the event does not match its hash";
  const { check_id, record_digest } = fields.data;
  if (record_digest === undefined || record_digest === digest) return undefined;
  return `the record of check ${check_id} was changed or removed`;
}

function extent(start: ChainLink, end: ChainLink): Pick<ChainReport, "count" | "first_seq" | "head"> {
  const count = end.seq - start.seq;
  return count === 0 ? { count, first_seq: 0, head: "" } : { count, first_seq: start.seq + 1, head: end.hash };
}
