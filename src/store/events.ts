import { canonicalJson } from "../base/canonical.js";
import { currentCaller } from "../model/access.js";
import type { EventFilter, HistoryEvent, NewEvent } from "../model/event.js";
import type { Clock } from "../model/settings.js";
import { type ChainLink, GENESIS, hashEvent } from "./chain.js";
import type { Bindings, Connection } from "./connection.js";
import type { CutTable } from "./cuts.js";
import {
  AMONG_EVENTS_OF_FILE,
  CONCERNS_FILE,
  INDEX_TABLES,
  type IndexCheck,
  indexCheck,
  indexEvent,
  isRarelyNamed,
} from "./event-index.js";
import { decodeText, encodeText } from "./text.js";

type EventRow = Record<Exclude<keyof HistoryEvent, "seq" | "damaged">, string> & { seq: number };

/** The events with `after < seq <= through`. */
export interface SeqRange {
  after: number;
  through?: number;
}

/** The append-only log. Every repository shares its one hash chain. */
export class EventTable {
  readonly #db: Connection;
  readonly #cuts: CutTable;
  readonly #clock: Clock;
  readonly #listeners = new Set<() => void>();
  #telling = false;

  constructor(db: Connection, cuts: CutTable, clock: Clock) {
    this.#cuts = cuts;
    this.#db = db;
    this.#clock = clock;
  }

  /** Calls `listener` in a later turn than each append, when its transaction is over. Returns a way to stop. */
  onAppend(listener: () => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  append(event: NewEvent): HistoryEvent {
    this.#tellSoon();
    return this.#db.transaction(() => {
      const head = this.head();
      const fields = {
        seq: head.seq + 1,
        at: this.#clock().toISOString(),
        repo: event.repo,
        type: event.type,
        actor: typeof event.actor === "object" ? event.actor.name : (currentCaller()?.name ?? event.actor ?? ""),
        task_ids: [...new Set(event.task_ids)],
        conflict_id: event.conflict_id ?? "",
        data: { ...event.data },
      };
      const stored = { ...fields, hash: hashEvent(head.hash, fields) };
      const behindClock = fields.at < head.latest_at;
      const row = { ...toRow(stored), latest_at: behindClock ? head.latest_at : fields.at };
      this.#db.run(
        `INSERT INTO events (seq, at, latest_at, repo, type, actor, task_ids, conflict_id, hash, data)
         VALUES (:seq, :at, :latest_at, :repo, :type, :actor, :task_ids, :conflict_id, :hash, :data)`,
        row,
      );
      this.#db.run("REPLACE INTO chain_head VALUES (1, :seq, :hash, :latest_at)", row);
      indexEvent(this.#db, stored);
      return stored;
    });
  }

  /** The last event appended, whether or not it is still there. */
  head(): ChainLink & { latest_at: string } {
    return this.#db.get("SELECT seq, hash, latest_at FROM chain_head") ?? { ...GENESIS, latest_at: "" };
  }

  find(filter: EventFilter, range: SeqRange, limit: number, order: "asc" | "desc" = "asc"): HistoryEvent[] {
    const { file, conflict_id } = filter;
    const startsFromFile = file !== undefined && conflict_id === undefined && isRarelyNamed(this.#db, file);
    const { from, seq } = accessPath(filter, startsFromFile);
    const bindings: Bindings = { ...this.#narrow(range, filter), limit };
    const conditions = [`${seq} > :after`, `${seq} <= :through`];
    const where = (name: keyof EventFilter, condition: string) => {
      const value = filter[name];
      if (value === undefined) return;
      bindings[name] = encodeText(value);
      conditions.push(condition);
    };
    where("repo", "e.repo = :repo");
    where("type", "e.type = :type");
    where("conflict_id", "e.conflict_id = :conflict_id");
    where("task_id", "t.task_id = :task_id");
    where("actor", "e.actor = :actor");
    where("file", startsFromFile ? AMONG_EVENTS_OF_FILE : CONCERNS_FILE);
    where("since", "e.at >= :since");
    where("until", "e.at <= :until");
    const sql = `SELECT e.* FROM ${from} WHERE ${conditions.join(" AND ")} ORDER BY ${seq} ${order} LIMIT +:limit`;
    return this.#db.all<EventRow>(sql, bindings).map(fromRow);
  }

  /** The last event such that it and all before it are older than `time`; 0 when there is none. */
  lastBefore(time: string): number {
    const sql = "SELECT seq FROM events WHERE latest_at < :time ORDER BY latest_at DESC, seq DESC LIMIT 1";
    return this.#db.get<{ seq: number }>(sql, { time })?.seq ?? 0;
  }

  /** One event, and the greatest `at` up to it as its row has that. */
  inspect(seq: number): { event: HistoryEvent; latest_at: string } | undefined {
    const row = this.#db.get<EventRow & { latest_at: string }>("SELECT * FROM events WHERE seq = :seq", { seq });
    return row && { event: fromRow(row), latest_at: row.latest_at };
  }

  indexCheck(after: number, through: number): IndexCheck {
    return indexCheck(this.#db, after, through);
  }

  /** For verification: the first row, of the log or of an index, that lies before the chain's start or past its head. */
  firstStray(): { seq: number; reason: string } | undefined {
    for (const table of ["events", ...INDEX_TABLES]) {
      const stray = this.#db.get<{ seq: number }>(
        `SELECT seq FROM ${table} WHERE seq < 1
         UNION ALL SELECT seq FROM ${table} WHERE seq > coalesce((SELECT seq FROM chain_head), 0)
         ORDER BY seq LIMIT 1`,
      );
      const what = table === "events" ? "the event" : `a row of ${table}`;
      if (stray) return { seq: stray.seq, reason: `${what} lies outside the recorded chain` };
    }
    return undefined;
  }

  #tellSoon(): void {
    if (this.#telling || this.#listeners.size === 0) return;
    this.#telling = true;
    setImmediate(() => {
      this.#telling = false;
      for (const listener of [...this.#listeners]) listener();
    });
  }

  /** Turns `since` and `until` into bounds on `seq`, which every index can seek to. */
  #narrow(range: SeqRange, { since, until }: EventFilter): Required<SeqRange> {
    let { after, through = Number.MAX_SAFE_INTEGER } = range;
    after = Math.max(after, this.#cuts.newest().seq);
    if (since !== undefined) {
      const first = this.#db.get<{ seq: number }>(
        "SELECT seq FROM events WHERE latest_at >= :since ORDER BY latest_at, seq LIMIT 1",
        { since },
      );
      after = first ? Math.max(after, first.seq - 1) : through;
    }
    if (until !== undefined) {
      const last = this.#db.get<{ seq: number }>(
        "SELECT seq FROM events WHERE latest_at <= :until ORDER BY latest_at DESC, seq DESC LIMIT 1",
        { until },
      );
      const lastBehindClock = this.#db.get<{ seq: number | null }>(
        "SELECT max(seq) AS seq FROM events INDEXED BY events_behind_clock WHERE at < latest_at AND at <= :until",
        { until },
      );
      through = Math.min(through, Math.max(last?.seq ?? 0, lastBehindClock?.seq ?? 0));
    }
    return { after, through };
  }
}

/** Reads through the narrowest filter's index. SQLite has no statistics here, and would have to guess. */
function accessPath(
  { repo, type, task_id, conflict_id, actor }: EventFilter,
  startsFromFile: boolean,
): { from: string; seq: string } {
  const tasks = task_id === undefined ? "" : " CROSS JOIN event_tasks t ON t.seq = e.seq";
  if (conflict_id !== undefined) return { from: `events e INDEXED BY events_by_conflict${tasks}`, seq: "e.seq" };
  if (startsFromFile) return { from: `events e NOT INDEXED${tasks}`, seq: "e.seq" };
  if (task_id !== undefined) return { from: "event_tasks t CROSS JOIN events e ON e.seq = t.seq", seq: "t.seq" };
  if (actor !== undefined) return { from: "events e INDEXED BY events_by_actor", seq: "e.seq" };
  if (type !== undefined) {
    const index = repo === undefined ? "events_by_type" : "events_by_repo_and_type";
    return { from: `events e INDEXED BY ${index}`, seq: "e.seq" };
  }
  return { from: repo === undefined ? "events e" : "events e INDEXED BY events_by_repo", seq: "e.seq" };
}

function toRow(event: HistoryEvent): EventRow {
  return {
    ...event,
    repo: encodeText(event.repo),
    type: encodeText(event.type),
    actor: encodeText(event.actor),
    task_ids: JSON.stringify(event.task_ids),
    conflict_id: encodeText(event.conflict_id),
    data: canonicalJson(event.data),
  };
}

const isIdList = (value: unknown) => Array.isArray(value) && value.every((id) => typeof id === "string");
const isRecord = (value: unknown) => typeof value === "object" && value !== null && !Array.isArray(value);

/** A field that cannot be decoded is left empty, and the event is marked, so that one bad row hides no other. */
function fromRow(row: EventRow): HistoryEvent {
  let damaged: Record<string, unknown> | undefined;
  function read<Value>(
    field: Exclude<keyof EventRow, "seq">,
    decode: (stored: string) => Value,
    empty: Value,
    isSound: (value: unknown) => boolean = () => true,
  ): Value {
    try {
      const value = decode(row[field]);
      if (isSound(value)) return value;
    } catch {}
    damaged = { ...damaged, [field]: row[field] };
    return empty;
  }
  const event = {
    seq: row.seq,
    at: row.at,
    repo: read("repo", decodeText, ""),
    type: read("type", decodeText, ""),
    actor: read("actor", decodeText, ""),
    task_ids: read<string[]>("task_ids", JSON.parse, [], isIdList),
    conflict_id: read("conflict_id", decodeText, ""),
    data: read<HistoryEvent["data"]>("data", JSON.parse, {}, isRecord),
    hash: row.hash,
  };
  return damaged ? { ...event, data: { ...event.data, damaged }, damaged: true } : event;
}
