import { randomBytes } from "node:crypto";
import { canonicalJson, sha256 } from "../base/canonical.js";
import type { CheckRecord } from "../model/check.js";
import type { Connection } from "./connection.js";

/** A poll is noted at most once in this time, so that polling stays a read. */
export const POLL_STEP_MS = 3_600_000;

/** An id ends with its row's position in this many hex digits, which is how its archive is found when the row has gone. */
const POSITION_DIGITS = 10;

export interface NewestCheck {
  check_id: string;
  fingerprint: string;
  asked_at: string | null;
}

/** The position that an id names. For an id from 0.1.0, which is all random, it is far beyond any row. */
export function positionIn(checkId: string): number {
  return /^ck-[0-9a-f]{20}$/.test(checkId) ? Number.parseInt(checkId.slice(-POSITION_DIGITS), 16) : -1;
}

/** Check records, which are never changed once written. */
export class CheckTable {
  readonly #db: Connection;

  constructor(db: Connection) {
    this.#db = db;
  }

  /** The id of the record that this transaction inserts next. */
  nextId(): string {
    const last = this.#db.get<{ position: number }>(
      `SELECT max(coalesce((SELECT max(position) FROM checks), 0),
                  coalesce((SELECT max(last_check) FROM record_files), 0)) AS position`,
    );
    const position = (last?.position ?? 0) + 1;
    return `ck-${randomBytes(5).toString("hex")}${position.toString(16).padStart(POSITION_DIGITS, "0")}`;
  }

  /** Returns the record's digest. */
  insert(record: CheckRecord, requestKey: string, fingerprint: string): string {
    const { check_id: checkId, at } = record;
    const text = canonicalJson(record);
    this.#db.run(
      `INSERT INTO checks (position, check_id, request_key, fingerprint, record, asked_at)
       VALUES (:position, :checkId, :requestKey, :fingerprint, :text, :at)`,
      { position: positionIn(checkId), checkId, requestKey, fingerprint, text, at },
    );
    return sha256(text);
  }

  newest(requestKey: string): NewestCheck | undefined {
    return this.#db.get(
      "SELECT check_id, fingerprint, asked_at FROM checks WHERE request_key = :requestKey ORDER BY position DESC LIMIT 1",
      { requestKey },
    );
  }

  /** Notes that polling still repeats a check, which keeps it from being archived. */
  notePoll({ check_id, asked_at }: NewestCheck, now: Date): void {
    if (asked_at !== null && now.getTime() - Date.parse(asked_at) < POLL_STEP_MS) return;
    this.#db.run("UPDATE checks SET asked_at = :at WHERE check_id = :check_id", { check_id, at: now.toISOString() });
  }

  get(checkId: string): CheckRecord | undefined {
    const row = this.stored(checkId);
    return row && JSON.parse(row.text);
  }

  /** The digest of the record as it is stored now. */
  digest(checkId: string): string | undefined {
    const row = this.stored(checkId);
    return row && sha256(row.text);
  }

  stored(checkId: string): { position: number; text: string } | undefined {
    return this.#db.get("SELECT position, record AS text FROM checks WHERE check_id = :checkId", { checkId });
  }

  isTaken(position: number): boolean {
    return this.#db.get("SELECT 1 FROM checks WHERE position = :position", { position }) !== undefined;
  }

  /**
   * Looks at `limit` records from the position `first` to `last`, which an archive holds, and deletes all but the newest
   * of each request that was asked at `askedSince` or later. Returns the last position that it looked at.
   */
  purge(first: number, last: number, askedSince: string, limit: number): number | undefined {
    return this.#db.transaction(() => {
      const through = this.#db
        .all<{ position: number }>(
          "SELECT position FROM checks WHERE position BETWEEN :first AND :last ORDER BY position LIMIT +:limit",
          { first, last, limit },
        )
        .at(-1)?.position;
      if (through === undefined) return undefined;
      this.#db.run(
        `DELETE FROM checks WHERE position BETWEEN :first AND :through AND (
           EXISTS (SELECT 1 FROM checks later WHERE later.request_key = checks.request_key AND later.position > checks.position)
           OR coalesce(asked_at, record ->> 'at') < :askedSince)`,
        { first, through, askedSince },
      );
      return through;
    });
  }
}
