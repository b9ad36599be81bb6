import { type ChainLink, GENESIS } from "./chain.js";
import type { Connection } from "./connection.js";
import { INDEX_TABLES } from "./event-index.js";
import { decodeText, encodeText } from "./text.js";

/** The event that records a cut, so that the chain itself vouches for where it begins. */
export const ARCHIVED = "history.archived";

/** The check records and scans that left with the archive that ends at event `seq`. */
export interface RecordFile {
  seq: number;
  file: string;
  digest: string;
  /** The positions of its check records; both 0 when there are none. */
  first_check: number;
  last_check: number;
}

/** Where the chain was cut. Events up to the newest cut are in archive files, and no reader sees them here. */
export class CutTable {
  constructor(private readonly db: Connection) {}

  /** What the first stored event follows. */
  newest(): ChainLink {
    return this.db.get("SELECT seq, hash FROM chain_cuts ORDER BY seq DESC LIMIT 1") ?? GENESIS;
  }

  /** What each archive follows and ends with, oldest first. */
  all(): ChainLink[] {
    return [GENESIS, ...this.db.all<ChainLink>("SELECT seq, hash FROM chain_cuts ORDER BY seq")];
  }

  add({ seq, hash }: ChainLink): void {
    this.db.run("INSERT INTO chain_cuts VALUES (:seq, :hash)", { seq, hash });
  }

  addRecordFile(records: RecordFile): void {
    this.db.run("INSERT INTO record_files VALUES (:seq, :file, :digest, :first_check, :last_check)", {
      ...records,
      file: encodeText(records.file),
    });
  }

  /** Oldest first. */
  recordFiles(): RecordFile[] {
    const rows = this.db.all<RecordFile>("SELECT * FROM record_files ORDER BY seq");
    return rows.map((row) => ({ ...row, file: decodeText(row.file) }));
  }

  /** Deletes up to `limit` archived events. Returns whether there were any. */
  purge(limit: number): boolean {
    return this.db.transaction(() => {
      const last = this.db
        .all<{ seq: number }>("SELECT seq FROM events WHERE seq BETWEEN 1 AND :cut ORDER BY seq LIMIT +:limit", {
          cut: this.newest().seq,
          limit,
        })
        .at(-1);
      if (!last) return false;
      for (const table of [...INDEX_TABLES, "events"])
        this.db.run(`DELETE FROM ${table} WHERE seq BETWEEN 1 AND :seq`, last);
      return true;
    });
  }
}
