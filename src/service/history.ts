import { setImmediate as nextTurn } from "node:timers/promises";
import type { ChainReport, HistoryEvent, HistoryQuery } from "../model/event.js";
import { LIMITS } from "../model/limits.js";
import { type Page, toPage } from "../model/page.js";
import { type ChainLink, GENESIS, hashEvent } from "../store/chain.js";
import type { Store } from "../store/store.js";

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
    let after: number | undefined = Number(query.after ?? 0);
    while (after !== undefined) {
      const events = this.#store.events.find(query, { after, through }, BATCH);
      yield* events;
      after = events[BATCH - 1]?.seq;
    }
  }

  /** Recomputes the chain as it stood when the call began. */
  async verify(): Promise<ChainReport> {
    const head = this.#store.events.head();
    const stray = this.#store.events.firstStray();
    let verified = GENESIS;
    while (verified.seq < head.seq) {
      const next = this.#follow(verified);
      if (typeof next === "string") return broken(verified, verified.seq + 1, next);
      if (next.seq === head.seq && next.hash !== head.hash) {
        return broken(verified, next.seq, "the event is not the one that was appended last");
      }
      verified = next;
      if (verified.seq % BATCH === 0) await nextTurn();
    }
    if (stray !== undefined) return broken(verified, stray, "the event lies outside the recorded chain");
    return { ok: true, ...extent(verified) };
  }

  /** The link after `previous`, or why there is no sound one. */
  #follow(previous: ChainLink): ChainLink | string {
    const event = this.#store.events.inspect(previous.seq + 1);
    if (event === undefined) return "the event is missing";
    if (event === "damaged") return "the event cannot be decoded";
    const { hash, ...fields } = event;
    if (hash !== hashEvent(previous.hash, fields)) return "the event does not match its hash";
    const { check_id, record_digest } = event.data;
    if (record_digest !== undefined && record_digest !== this.#store.checks.digest(String(check_id))) {
      return `the record of check ${check_id} was changed or removed`;
    }
    return { seq: event.seq, hash };
  }
}

function extent({ seq, hash }: ChainLink): Pick<ChainReport, "count" | "first_seq" | "head"> {
  return seq === 0 ? { count: 0, first_seq: 0, head: "" } : { count: seq, first_seq: 1, head: hash };
}

function broken(verified: ChainLink, seq: number, reason: string): ChainReport {
  return { ok: false, ...extent(verified), seq, reason };
}
