import { uniqueBy } from "../base/collections.js";
import { type Conflict, type ConflictSource, ConflictStatus, everySide, type Subject } from "../model/conflict.js";
import type { ConflictFilter } from "../model/conflict-query.js";
import type { Finding } from "../model/finding.js";
import { type ConflictRow, fromRow, type StoredConflict, toConflict, toRow } from "./conflict-row.js";
import type { Bindings, Connection } from "./connection.js";
import { encodeText } from "./text.js";

/** How long a conflict waits for a side that has gone to come back. */
export const DORMANT_MS = 30 * 86_400_000;

/** The values by which each filter finds a conflict. The narrowest filter comes first, and drives the query. */
const TERMS = {
  cause_id: (conflict) => [conflict.cause_id],
  task_id: (conflict) => conflict.task_ids,
  file: (conflict) => conflict.files,
  agent: (conflict) => conflict.agents,
  blocking: (conflict) => [String(conflict.blocking)],
  repo: (conflict) => [conflict.repo],
  source: (conflict) => [conflict.source],
  type: (conflict) => [conflict.type],
  severity: (conflict) => [conflict.severity],
} satisfies {
  [Field in keyof ConflictFilter]?: (conflict: Conflict) => string[];
};

const FIELDS = Object.keys(TERMS) as (keyof typeof TERMS)[];

/** A place in the newest-first order. Neither part ever changes for a conflict. */
export type ConflictCursor = Pick<ConflictRow, "first_seen" | "position">;

/** What it takes to check a conflict again. */
export interface KeptConflict extends Pick<Finding, "type" | "rule" | "symbol" | "files"> {
  conflict_id: string;
  source: ConflictSource;
  status: ConflictStatus;
  subject: Subject;
  blocking: boolean;
  /** A scan has seen it, and not only checks. */
  scanned: boolean;
  watched: boolean;
  uncommitted: boolean;
}

const KEPT = `c.conflict_id, c.source, c.status, c.subject, c.blocking, c.life ->> 'scanned' AS scanned,
  c.life ->> 'watched' AS watched, c.finding ->> 'uncommitted' AS uncommitted,
  c.finding ->> 'type' AS type, c.finding ->> 'rule' AS rule, c.finding ->> 'symbol' AS symbol, c.finding -> 'files' AS files`;

export class ConflictTable {
  readonly #db: Connection;

  constructor(db: Connection) {
    this.#db = db;
  }

  get(id: string): StoredConflict | undefined {
    const row = this.#db.get<ConflictRow>("SELECT * FROM conflicts WHERE conflict_id = :id", { id });
    return row && fromRow(row);
  }

  /** The conflict that goes on where one with the id `alias` would have begun. */
  underAlias(alias: string): StoredConflict | undefined {
    const sql = "SELECT c.* FROM conflict_aliases a JOIN conflicts c USING (conflict_id) WHERE alias = :alias";
    const row = this.#db.get<ConflictRow>(sql, { alias });
    return row && fromRow(row);
  }

  addAlias(alias: string, id: string): void {
    this.#db.run("REPLACE INTO conflict_aliases VALUES (:alias, :id)", { alias, id });
  }

  /** For each anchor, the newest open conflicts that have it. None comes twice. */
  anchoredAt(anchors: string[], limit: number): StoredConflict[] {
    const sql = `SELECT position FROM conflict_terms
      WHERE field = 'anchor' AND value = :anchor AND status = 'open' ORDER BY first_seen DESC LIMIT +:limit`;
    const found = anchors.flatMap((anchor) => this.#db.all<{ position: number }>(sql, { anchor, limit }));
    return uniqueBy(found, ({ position }) => position)
      .flatMap((place) => this.#db.all<ConflictRow>("SELECT * FROM conflicts WHERE position = :position", place))
      .map(fromRow);
  }

  cursorAt(id: string): ConflictCursor | undefined {
    return this.#db.get("SELECT first_seen, position FROM conflicts WHERE conflict_id = :id", { id });
  }

  /** Inserts or updates. An update leaves `repo`, `source` and `first_seen` as they were. */
  put(conflict: StoredConflict): void {
    this.#db.transaction(() => {
      const row = toRow(conflict);
      this.#db.run(
        `INSERT INTO conflicts (conflict_id, repo, source, status, blocking, first_seen, last_seen, subject, finding, life)
         VALUES (:conflict_id, :repo, :source, :status, :blocking, :first_seen, :last_seen, :subject, :finding, :life)
         ON CONFLICT (conflict_id) DO UPDATE SET
           status = :status, blocking = :blocking, last_seen = :last_seen, subject = :subject, finding = :finding,
           life = :life`,
        row,
      );
      this.#index(toConflict(conflict), conflict.status === "open" ? conflict.life?.anchors : []);
    });
  }

  touch(id: string, lastSeen: string): void {
    this.#db.run("UPDATE conflicts SET last_seen = :lastSeen WHERE conflict_id = :id", { id, lastSeen });
  }

  /** Newest first, starting after `cursor`. */
  find(filter: ConflictFilter, cursor: ConflictCursor | undefined, limit: number): StoredConflict[] {
    const { table, from, bindings } = matching(filter, cursor);
    const sql = `SELECT ${table}.* FROM ${from} ORDER BY t.first_seen DESC, t.position DESC LIMIT +:limit`;
    // The indexes are in order within one status, so `all` merges a page of each.
    return statusesOf(filter)
      .flatMap((status) => this.#db.all<ConflictRow>(sql, { ...bindings, status, limit }))
      .sort((a, b) => Date.parse(b.first_seen) - Date.parse(a.first_seen) || b.position - a.position)
      .slice(0, limit)
      .map(fromRow);
  }

  count(filter: ConflictFilter): number {
    const { from, bindings } = matching(filter, undefined);
    const sql = `SELECT count(*) AS count FROM ${from}`;
    return statusesOf(filter)
      .flatMap((status) => this.#db.all<{ count: number }>(sql, { ...bindings, status }))
      .reduce((sum, { count }) => sum + count, 0);
  }

  /** The open conflicts between claims, or between work, oldest first; with `taskId`, only that task's. */
  open(repo: string, between: "claims" | "work", taskId?: string): KeptConflict[] {
    return this.#open(repo, between, taskId, "");
  }

  /** The open conflicts between work that have a side with this ref, oldest first. */
  openOn(repo: string, ref: string): KeptConflict[] {
    // Most subjects are passed over by their text alone.
    return this.#open(repo, "work", undefined, JSON.stringify(ref)).filter(({ subject }) =>
      everySide(subject).some((side) => side.ref === ref),
    );
  }

  /** Those that cleared because a side had gone, and were last seen no earlier than `since`. */
  dormant(repo: string, since: string): KeptConflict[] {
    return this.#kept(
      `conflicts c INDEXED BY conflicts_dormant
       WHERE repo = :repo AND status = 'cleared' AND life ->> 'sideGone' AND last_seen >= :since`,
      { repo: encodeText(repo), since },
    );
  }

  blocking(repo: string): StoredConflict[] {
    const sql =
      "SELECT * FROM conflicts INDEXED BY conflicts_blocking WHERE repo = :repo AND status = 'open' AND blocking = 1";
    return this.#db.all<ConflictRow>(sql, { repo: encodeText(repo) }).map(fromRow);
  }

  /** The open conflicts that a verifier's run showed. */
  ofVerifiers(repo: string): StoredConflict[] {
    const sql = `SELECT * FROM conflicts INDEXED BY conflicts_of_verifiers
      WHERE repo = :repo AND status = 'open' AND finding ->> 'rule' IN ('type_error', 'verification_failed')`;
    return this.#db.all<ConflictRow>(sql, { repo: encodeText(repo) }).map(fromRow);
  }

  #open(repo: string, between: "claims" | "work", taskId: string | undefined, spelt: string): KeptConflict[] {
    const term = { field: taskId === undefined ? "repo" : "task_id", value: encodeText(taskId ?? repo) };
    return this.#kept(
      `conflict_terms t CROSS JOIN conflicts c ON c.position = t.position
       WHERE t.field = :field AND t.value = :value AND t.status = 'open' AND c.repo = :repo
       AND c.source ${between === "claims" ? "=" : "!="} 'tasks' AND instr(c.subject, :spelt) ORDER BY t.first_seen, t.position`,
      { repo: encodeText(repo), spelt, ...term },
    );
  }

  #kept(from: string, bindings: Bindings): KeptConflict[] {
    type Row = Omit<KeptConflict, "subject" | "files"> & { subject: string; files: string };
    return this.#db.all<Row>(`SELECT ${KEPT} FROM ${from}`, bindings).map((row) => ({
      ...row,
      blocking: Boolean(row.blocking),
      scanned: Boolean(row.scanned),
      watched: Boolean(row.watched),
      uncommitted: Boolean(row.uncommitted),
      subject: JSON.parse(row.subject),
      files: JSON.parse(row.files),
    }));
  }

  #index(conflict: Conflict, anchors: string[] = []): void {
    const id = conflict.conflict_id;
    const terms = FIELDS.map((field): [string, string[]] => [field, TERMS[field](conflict)]);
    const place = "position = (SELECT position FROM conflicts WHERE conflict_id = :id)";
    const wanted = [...terms, ["anchor", anchors] as const].flatMap(([field, values]) =>
      [...new Set(values)].map((value) => ({ field, value: encodeText(value), status: conflict.status })),
    );
    const spell = (rows: object[]) =>
      rows
        .map((row) => JSON.stringify(row))
        .sort()
        .join();
    // Most updates only follow a branch or the base to its next commit.
    if (spell(wanted) === spell(this.#db.all(`SELECT field, value, status FROM conflict_terms WHERE ${place}`, { id })))
      return;
    this.#db.run(`DELETE FROM conflict_terms WHERE ${place}`, { id });
    for (const { field, value } of wanted) {
      this.#db.run(
        `INSERT INTO conflict_terms
         SELECT :field, :value, status, first_seen, position FROM conflicts WHERE conflict_id = :id`,
        { id, field, value },
      );
    }
  }
}

function statusesOf({ status }: ConflictFilter): ConflictStatus[] {
  return status === "all" ? ConflictStatus.options : [status];
}

const INVOLVES_OR_BLOCKS_TASK = `AND t.position IN (
  SELECT position FROM conflict_terms WHERE field = 'task_id' AND value = :task AND status = :status
  UNION ALL SELECT c.position FROM blocks b CROSS JOIN conflicts c USING (conflict_id) WHERE b.wp_id = :task)`;

const HAS_PATH = `AND EXISTS (SELECT 1 FROM conflict_terms INDEXED BY conflict_terms_by_conflict
  WHERE position = t.position AND field = 'file' AND (value = :path OR instr('/' || value || '/', :parts)))`;

/** The parts of a path as a person types or pastes it, each between slashes. */
function partsOf(typed: string): string {
  const parts = typed
    .trim()
    .replace(/(:\d+){1,2}$/, "")
    .split("/");
  return ["", ...parts.filter((part) => part !== "" && part !== "."), ""].join("/");
}

/** What follows `FROM` for the conflicts of one `:status`, in which `table` has their rows. */
function matching(filter: ConflictFilter, cursor: ConflictCursor | undefined) {
  // SQLite seeks to one upper bound only, so `until` and the cursor are folded into the tighter of the two.
  const until = { first_seen: filter.until ?? "9999-12-31T23:59:59.999Z", position: Number.MAX_SAFE_INTEGER };
  const before = cursor && cursor.first_seen <= until.first_seen ? cursor : until;
  const bindings: Bindings = { ...before, since: filter.since ?? "" };
  const terms = FIELDS.flatMap((field) => {
    const value = filter[field];
    if (value === undefined) return [];
    bindings[field] = encodeText(value);
    return `field = '${field}' AND value = :${field}`;
  });
  const [narrowest, ...others] = terms;
  const source = narrowest
    ? `conflict_terms t CROSS JOIN conflicts c ON c.position = t.position WHERE ${narrowest} AND`
    : "conflicts t WHERE";
  const alsoMatches = others.map(
    (term) => `AND EXISTS (SELECT 1 FROM conflict_terms
      WHERE ${term} AND status = t.status AND first_seen = t.first_seen AND position = t.position)`,
  );
  if (filter.task !== undefined) {
    bindings.task = encodeText(filter.task);
    alsoMatches.push(INVOLVES_OR_BLOCKS_TASK);
  }
  if (filter.path !== undefined) {
    bindings.path = encodeText(filter.path);
    bindings.parts = encodeText(partsOf(filter.path));
    alsoMatches.push(HAS_PATH);
  }
  const from = `${source} t.status = :status
    AND t.first_seen >= :since AND (t.first_seen, t.position) < (:first_seen, :position) ${alsoMatches.join(" ")}`;
  return { table: narrowest ? "c" : "t", from, bindings };
}
