import type { Connection } from "./connection.js";
import { decodeText, encodeText } from "./text.js";

/** What the database keeps of a scan that is in an archive. */
export interface ArchivedScan {
  scan_id: string;
  commit_hash: string | null;
  identity: string;
  received_at: string;
  file: string;
}

/** Which scans may leave with an archive. Times are UTC ISO-8601. */
export type ScanHorizon = {
  /** The last event that the archive holds, and its time. */
  seq: number;
  at: string;
  /** A completion from this time on may yet be compared with another. */
  recentSince: string;
  /** A conflict that lost a side may reopen if it was seen since. */
  dormantSince: string;
};

/** A task's scans go together, since each says what became of the others. An audit has no task, and goes alone. */
const IS_OVER = `s.due_at IS NULL AND CASE WHEN s.wp_id = '' THEN s.result ->> 'finished_at' <= :at ELSE
  NOT EXISTS (SELECT 1 FROM tasks WHERE repo = s.repo AND id = s.wp_id)
  AND NOT EXISTS (SELECT 1 FROM event_tasks t CROSS JOIN events e ON e.seq = t.seq
    WHERE t.task_id = s.wp_id AND t.seq > :seq AND e.repo = s.repo)
  AND NOT EXISTS (SELECT 1 FROM scans o INDEXED BY scans_by_task WHERE o.repo = s.repo AND o.wp_id = s.wp_id AND (
    o.live = 1 OR o.due_at IS NOT NULL OR max(o.received_at, o.timestamp) >= :recentSince OR (o.repo, o.sha) IN (
      SELECT l.repo, c.value FROM scans l INDEXED BY scans_live, json_each(l.completion, '$.place.commits') c WHERE l.live = 1)))
  AND NOT EXISTS (SELECT 1 FROM conflict_terms t CROSS JOIN conflicts c ON c.position = t.position
    WHERE t.field = 'task_id' AND t.value = s.wp_id AND c.repo = s.repo
    AND (c.status = 'open' OR (c.status = 'cleared' AND c.life ->> 'sideGone' AND c.last_seen >= :dormantSince)))
  END`;

const SELECT = `SELECT scan_id, commit_hash, identity, received_at, file
  FROM archived_scans JOIN record_files USING (seq)`;

/** Scans on their way to an archive, and the trace that they leave. */
export class ArchivedScanTable {
  constructor(private readonly db: Connection) {}

  /** The ids of the scans that nothing live needs, oldest first; with `among`, only of those. */
  over(horizon: ScanHorizon, among?: string[]): string[] {
    const chosen = among ? "s.scan_id IN (SELECT value FROM json_each(:among)) AND" : "";
    const sql = `SELECT scan_id FROM scans s WHERE ${chosen} ${IS_OVER} ORDER BY position`;
    const rows = this.db.all<{ scan_id: string }>(sql, { ...horizon, among: JSON.stringify(among ?? []) });
    return rows.map(({ scan_id }) => scan_id);
  }

  /** Replaces a scan by its trace. `seq` is the cut of the archive that holds it. */
  move(scanId: string, seq: number): void {
    this.db.run(
      `INSERT INTO archived_scans
       SELECT scan_id, repo, wp_id, coalesce(nullif(sha, ''), completion ->> '$.signal.commit_hash'),
         coalesce(completion ->> 'identity', ''), received_at, :seq
       FROM scans WHERE scan_id = :scanId`,
      { scanId, seq },
    );
    this.db.run("DELETE FROM scans WHERE scan_id = :scanId", { scanId });
  }

  get(scanId: string): ArchivedScan | undefined {
    return this.db.all<ArchivedScan>(`${SELECT} WHERE scan_id = :scanId`, { scanId }).map(decoded)[0];
  }

  ofTask(repo: string, wpId: string): ArchivedScan[] {
    const bindings = { repo: encodeText(repo), wpId: encodeText(wpId) };
    return this.db.all<ArchivedScan>(`${SELECT} WHERE repo = :repo AND wp_id = :wpId`, bindings).map(decoded);
  }
}

function decoded(row: ArchivedScan): ArchivedScan {
  return { ...row, file: decodeText(row.file) };
}
