import { setImmediate as nextTurn } from "node:timers/promises";
import { DeconflictError } from "../model/errors.js";
import type { ChainReport, HistoryEvent, HistoryQuery } from "../model/event.js";
import { LIMITS } from "../model/limits.js";
import { type Page, toPage } from "../model/page.js";
import { type ChainLink, hashEvent } from "./chain.js";
import { ARCHIVED } from "./cuts.js";
import type { Store } from "./store.js";

/** How many events an export holds in memory, and verification reads before other requests get a turn. */
const BATCH = 200;

/** Reads and verifies the event log. */
export class History {
  readonly #store: Store;

  constructor(store: Store) {
    this.#store = store;
  }

  list(query: Partial<HistoryQuery>): Page<HistoryEvent> {
    const { limit = LIMITS.defaultPageSize, after, order } = query;
    const older = { after: 0, through: after === undefined ? undefined : Number(after) - 1 };
    const events = this.#store.events.find(
      query,
      order === "desc" ? older : { after: Number(after ?? 0) },
      limit + 1,
      order,
    );
    return toPage(events, limit, (event) => String(event.seq));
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
    const broken = (seq: number, reason: string) => ({ ok: false, ...extent(start, verified), seq, reason });
    while (verified.seq < head.seq) {
      const seq = verified.seq + 1;
      const event = this.#store.events.inspect(seq);
      if (event === undefined) return broken(seq, "the event is missing");
      if (event === "damaged") return broken(seq, "the event cannot be decoded");
      const fault = faultIn(verified, event, storedDigestFor(this.#store, event));
      if (fault) return broken(seq, fault);
      if (seq === head.seq && event.hash !== head.hash) {
        return broken(seq, "the event is not the one that was appended last");
      }
      vouched ||= event.type === ARCHIVED && event.data.last_hash === start.hash;
      verified = event;
      if (seq % BATCH === 0) await nextTurn();
    }
    if (stray !== undefined) return broken(stray, "the event lies outside the recorded chain");
    if (!vouched) return broken(start.seq, "the chain was cut here, and no event records an archive");
    return { ok: true, ...extent(start, verified) };
  }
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
