import { groupBy } from "../base/collections.js";
import type { HistoryEvent } from "../model/event.js";
import type { Connection } from "./connection.js";
import { encodeText } from "./text.js";

/** Stored rows were made by this rule, first in migration 010, so a change to it needs a migration. */
function filesOf({ data }: HistoryEvent): string[] {
  const owners = [data, data.signal, data.conflict, data.task, data.request];
  return [data.conflicted_files, ...owners.map((owner) => Object(owner).files)]
    .flatMap((list) => (Array.isArray(list) ? list : []))
    .filter((path) => typeof path === "string");
}

const INDEXES = [
  { table: "event_tasks", column: "task_id", name: "tasks", valuesOf: (event: HistoryEvent) => event.task_ids },
  { table: "event_files", column: "path", name: "files", valuesOf: filesOf },
];

export const INDEX_TABLES = INDEXES.map(({ table }) => table);

export function indexEvent(db: Connection, event: HistoryEvent): void {
  for (const { table, column, valuesOf } of INDEXES) {
    const sql = `INSERT OR IGNORE INTO ${table} (seq, ${column}) VALUES (:seq, :value)`;
    for (const value of valuesOf(event)) db.run(sql, { seq: event.seq, value: encodeText(value) });
  }
}

/** Why the filters would miss the event, or find it wrongly, if they would. */
export type IndexCheck = (event: HistoryEvent) => string | undefined;

/** Reads the index rows of the events with `after < seq <= through` at once. */
export function indexCheck(db: Connection, after: number, through: number): IndexCheck {
  const indexes = INDEXES.map(({ table, column, ...index }) => {
    const sql = `SELECT seq, ${column} AS value FROM ${table} WHERE seq > :after AND seq <= :through`;
    return {
      ...index,
      bySeq: groupBy(db.all<{ seq: number; value: string }>(sql, { after, through }), ({ seq }) => seq),
    };
  });
  return (event) => {
    const wrong = indexes.find(({ valuesOf, bySeq }) => {
      const expected = new Set(valuesOf(event).map(encodeText));
      const rows = bySeq.get(event.seq) ?? [];
      return rows.length !== expected.size || rows.some(({ value }) => !expected.has(value));
    });
    return wrong && `the index of ${wrong.name} does not match the event`;
  };
}

/** `f` is the path `:file`, has that name, or lies in that folder. `0` is the character after `/`. */
const MATCHES = "(f.path = :file OR f.name = :file OR (f.path >= :file || '/' AND f.path < :file || '0'))";

/** The event `e` names `:file`, or is about a conflict for which another event does. */
export const CONCERNS_FILE = `(
  EXISTS (SELECT 1 FROM event_files f NOT INDEXED WHERE f.seq = e.seq AND ${MATCHES})
  OR (e.conflict_id != '' AND EXISTS (
    SELECT 1 FROM events d INDEXED BY events_by_conflict CROSS JOIN event_files f NOT INDEXED ON f.seq = d.seq
    WHERE d.conflict_id = e.conflict_id AND ${MATCHES})))`;

/** The same events, found from the file. */
export const AMONG_EVENTS_OF_FILE = `e.seq IN (
  SELECT f.seq FROM event_files f WHERE ${MATCHES}
  UNION SELECT c.seq FROM events c INDEXED BY events_by_conflict WHERE c.conflict_id IN (
    SELECT d.conflict_id FROM event_files f CROSS JOIN events d ON d.seq = f.seq
    WHERE ${MATCHES} AND d.conflict_id != ''))`;

/** Up to this many rows are gathered for each page. With more, testing events in order fills a page sooner. */
const MOST_GATHERED = 5000;

export function isRarelyNamed(db: Connection, file: string): boolean {
  const sql = `SELECT 1 FROM event_files f WHERE ${MATCHES} LIMIT 1 OFFSET ${MOST_GATHERED}`;
  return db.get(sql, { file: encodeText(file) }) === undefined;
}
