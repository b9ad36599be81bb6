import { EventEmitter, once } from "node:events";
import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";
import { ProblemLog } from "../base/problem-log.js";
import type { EventFilter, HistoryEvent } from "../model/event.js";
import type { Log } from "../model/settings.js";
import type { Store } from "./store.js";

/** How many events a reader holds in memory. */
const BATCH = 100;
/** Storing a cursor syncs the disk, so events that a follower ignores move the stored one only this often. */
const IGNORED_BEFORE_SAVING = 1000;
const FIRST_RETRY_MS = 250;
const LAST_RETRY_MS = 5000;

/** Throws to be called again with the same event. `stopping` asks it to give up what it is waiting for. */
export type Deliver = (event: HistoryEvent, stopping: AbortSignal) => Promise<void> | void;

export interface FollowOptions {
  types?: readonly string[];
  /** Narrows those types further. It may throw, as a delivery does. */
  wants?(event: HistoryEvent): boolean;
  /** Where a name that has no cursor yet begins: at the log's `start` (the default), or at its `head`. */
  from?: "start" | "head";
}

export interface Following {
  /** Waits for the delivery in progress. */
  stop(): Promise<void>;
}

interface Cursor {
  name: string;
  seq: number;
  saved: number;
  wants(event: HistoryEvent): boolean;
  stopping: AbortSignal;
}

/** Hands the history to those who follow it. Each reads the log by its own cursor, so none holds up another. */
export class Feed {
  readonly #appends = new EventEmitter().setMaxListeners(0);
  readonly #followers = new Map<Cursor, Following>();
  readonly #tails = new Set<AbortController>();
  readonly #unsubscribe: () => void;
  #tailsClosed = false;

  constructor(
    private readonly store: Store,
    private readonly log: Log,
  ) {
    this.#unsubscribe = store.events.onAppend(() => this.#appends.emit("append"));
  }

  /** Delivers each event in order and at least once, across restarts. */
  follow(name: string, deliver: Deliver, { types, wants = () => true, from = "start" }: FollowOptions = {}): Following {
    const controller = new AbortController();
    const seq = this.store.cursors.get(name) ?? this.#begin(name, from === "head" ? this.#head() : 0);
    const cursor = { name, seq, saved: seq, wants, stopping: controller.signal };
    const filters = types ? [...new Set(types)].map((type) => ({ type })) : [{}];
    const running = this.#run(cursor, filters, deliver);
    const following = {
      stop: async () => {
        controller.abort();
        await running;
        this.#followers.delete(cursor);
      },
    };
    this.#followers.set(cursor, following);
    return following;
  }

  /** The matching events after `after`, or from now on, in batches. Ends with `signal`, or when tails are closed. */
  tail(after: number | undefined, filter: EventFilter, signal: AbortSignal): AsyncGenerator<HistoryEvent[]> {
    // Fixed here, because a generator's body waits for its first reader.
    return this.#tail(this.startOf(after), filter, signal);
  }

  /** The `seq` after which a tail that is asked for now begins. */
  startOf(after: number | undefined): number {
    return Math.min(after ?? Number.POSITIVE_INFINITY, this.#head());
  }

  /** Ends every tail, now and later, so that open streams do not hold up a shutdown. */
  closeTails(): void {
    this.#tailsClosed = true;
    for (const tail of this.#tails) tail.abort();
  }

  /** How far each follower is behind the head of the log, in events of any type. */
  backlog(): { name: string; undelivered: number }[] {
    const head = this.#head();
    return [...this.#followers.keys()].map(({ name, seq }) => ({ name, undelivered: head - seq }));
  }

  async stop(): Promise<void> {
    this.#unsubscribe();
    this.closeTails();
    await Promise.all([...this.#followers.values()].map((following) => following.stop()));
  }

  #head(): number {
    return this.store.events.head().seq;
  }

  #begin(name: string, seq: number): number {
    this.store.cursors.set(name, seq);
    return seq;
  }

  /** The next events that match any of `filters`, and the `seq` up to which there are no others. */
  #read(filters: EventFilter[], after: number): { events: HistoryEvent[]; through: number } {
    const head = this.#head();
    const events = filters
      .flatMap((filter) => this.store.events.find(filter, { after, through: head }, BATCH))
      .sort((one, other) => one.seq - other.seq)
      .slice(0, BATCH);
    return { events, through: events[BATCH - 1]?.seq ?? head };
  }

  /** Returns when the log goes on past `seq`, or on `signal`; always in a later turn, so that requests get theirs. */
  async #waitPast(seq: number, signal: AbortSignal): Promise<void> {
    if (signal.aborted || this.#head() > seq) await nextTurn();
    else await once(this.#appends, "append", { signal }).catch(() => undefined);
  }

  async *#tail(start: number, filter: EventFilter, signal: AbortSignal): AsyncGenerator<HistoryEvent[]> {
    if (this.#tailsClosed || signal.aborted) return;
    const tail = new AbortController();
    const end = () => {
      tail.abort();
      this.#tails.delete(tail);
      signal.removeEventListener("abort", end);
    };
    this.#tails.add(tail);
    signal.addEventListener("abort", end);
    try {
      for (let after = start; !tail.signal.aborted; ) {
        const { events, through } = this.#read([filter], after);
        if (events.length > 0) yield events;
        after = through;
        await this.#waitPast(after, tail.signal);
      }
    } finally {
      end();
    }
  }

  async #run(cursor: Cursor, filters: EventFilter[], deliver: Deliver): Promise<void> {
    const { name: follower, stopping } = cursor;
    const messages = { failing: "cannot deliver an event; retrying", recovered: "delivering events again" };
    const problems = new ProblemLog(this.log, { follower }, messages, { firstOnly: true });
    let failures = 0;
    const deliverAndNote = async (event: HistoryEvent) => {
      await deliver(event, stopping);
      problems.recovered({ seq: event.seq });
      failures = 0;
    };
    // The caller may be inside a transaction, or not yet ready for its first event.
    await nextTurn();
    while (!stopping.aborted) {
      try {
        await this.#deliverBatch(cursor, filters, deliverAndNote);
        await this.#waitPast(cursor.seq, stopping);
      } catch (error) {
        if (stopping.aborted) return;
        problems.report(error);
        const delay = Math.min(FIRST_RETRY_MS * 2 ** failures++, LAST_RETRY_MS);
        await sleep(delay, undefined, { signal: stopping }).catch(() => undefined);
      }
    }
  }

  async #deliverBatch(cursor: Cursor, filters: EventFilter[], deliver: (event: HistoryEvent) => Promise<void>) {
    const { events, through } = this.#read(filters, cursor.seq);
    for (const event of events) {
      if (cursor.stopping.aborted) return;
      const isIgnored = !event.damaged && !cursor.wants(event);
      if (event.damaged) this.log.error({ follower: cursor.name, seq: event.seq }, "skipped a damaged event");
      else if (!isIgnored) await deliver(event);
      cursor.seq = event.seq;
      if (!isIgnored) this.#save(cursor);
    }
    cursor.seq = through;
    if (cursor.seq - cursor.saved >= IGNORED_BEFORE_SAVING) this.#save(cursor);
  }

  #save(cursor: Cursor): void {
    this.store.cursors.set(cursor.name, cursor.seq);
    cursor.saved = cursor.seq;
  }
}
