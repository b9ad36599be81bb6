import type { Connection } from "./connection.js";
import { encodeText } from "./text.js";

export interface RepoCensus {
  open: number;
  blocking: number;
  blocks: number;
  queued: number;
  /** When the scan that has waited longest arrived. */
  oldest: string | null;
}

/** Counts what is current in one repository. Each count reads an index that leaves out what has ended. */
export function censusOf(db: Connection, repo: string): RepoCensus {
  return db.get<RepoCensus>(
    `SELECT
       (SELECT count(*) FROM conflict_terms WHERE field = 'repo' AND value = :repo AND status = 'open') AS open,
       (SELECT count(*) FROM conflicts INDEXED BY conflicts_blocking
        WHERE repo = :repo AND status = 'open' AND blocking = 1) AS blocking,
       (SELECT count(*) FROM blocks WHERE repo = :repo) AS blocks,
       count(*) AS queued, min(received_at) AS oldest
     FROM scans INDEXED BY scans_due WHERE repo = :repo AND due_at IS NOT NULL`,
    { repo: encodeText(repo) },
  ) as RepoCensus;
}
