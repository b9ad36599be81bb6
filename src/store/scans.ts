import type { Completion, CompletionRecord, ScanRecord } from "../model/completion.js";
import type { Coverage } from "../model/coverage.js";
import type { ScanResult } from "../model/scan.js";
import type { Bindings, Connection } from "./connection.js";
import { decodeText, encodeText } from "./text.js";

/** A result that is older than `coverage` has none. */
export type StoredResult = Omit<ScanResult, "coverage"> & { finished_at: string; coverage?: Coverage };

type Row = Omit<ScanRecord, "due_at" | "live" | "completion"> & {
  due_at: number | null;
  live: number;
  completion: string;
};

const COLUMNS = "scan_id, repo, received_at, status, due_at, attempts, live, completion";

export class ScanTable {
  constructor(private readonly db: Connection) {}

  put(record: ScanRecord): void {
    const { completion, due_at = -1, live, ...rest } = record;
    this.db.run(
      `INSERT INTO scans (scan_id, repo, wp_id, sha, timestamp, received_at, status, due_at, attempts, live, completion, result)
       VALUES (:scan_id, :repo, :wp_id, :sha, :timestamp, :received_at, :status, nullif(:due_at, -1), :attempts, :live, :completion, 'null')
       ON CONFLICT (scan_id) DO UPDATE SET
         sha = :sha, status = :status, due_at = nullif(:due_at, -1), attempts = :attempts, live = :live, completion = :completion`,
      {
        ...rest,
        repo: encodeText(record.repo),
        wp_id: encodeText(completion?.signal.wp_id ?? ""),
        sha: completion?.place?.sha ?? "",
        timestamp: completion?.signal.timestamp ?? "",
        due_at,
        live: Number(live),
        completion: JSON.stringify(completion ?? null),
      },
    );
  }

  /** Changes a record as it is now, not as its caller read it earlier. */
  update(scanId: string, changes: Partial<ScanRecord>, learnt: Partial<Completion> = {}): void {
    const record = this.get(scanId) as ScanRecord;
    this.put({ ...record, ...changes, completion: record.completion && { ...record.completion, ...learnt } });
  }

  get(scanId: string): ScanRecord | undefined {
    return this.#select("scan_id = :scanId", { scanId })[0];
  }

  result(scanId: string): StoredResult | undefined {
    const row = this.db.get<{ result: string }>("SELECT result FROM scans WHERE scan_id = :scanId", { scanId });
    return JSON.parse(row?.result ?? "null") ?? undefined;
  }

  setResult(scanId: string, result: StoredResult): void {
    this.db.run("UPDATE scans SET result = :text WHERE scan_id = :scanId", { scanId, text: JSON.stringify(result) });
  }

  nextDue(repo: string): ScanRecord | undefined {
    return this.#inRepo(repo, "due_at IS NOT NULL ORDER BY due_at, position LIMIT 1", {}, "scans_due")[0];
  }

  ofTask(repo: string, wpId: string): CompletionRecord[] {
    return this.#inRepo(repo, "wp_id = :wpId ORDER BY position", { wpId: encodeText(wpId) }, "scans_by_task");
  }

  hasLater(repo: string, wpId: string, timestamp: string): boolean {
    const sql =
      "SELECT 1 FROM scans INDEXED BY scans_by_task WHERE repo = :repo AND wp_id = :wpId AND timestamp > :timestamp";
    return this.db.get(sql, { repo: encodeText(repo), wpId: encodeText(wpId), timestamp }) !== undefined;
  }

  /** Puts a task's completions that have not landed back among the live ones, and scans them against what came meanwhile. */
  revive(repo: string, wpId: string): void {
    for (const { scan_id, completion } of this.ofTask(repo, wpId)) {
      const { commit_hash, timestamp } = completion.signal;
      if (commit_hash && !completion.landed && !this.hasLater(repo, wpId, timestamp))
        this.update(scan_id, { live: true, status: "queued", due_at: Date.now() });
    }
  }

  abandon(repo: string, wpId: string): void {
    for (const { scan_id } of this.ofTask(repo, wpId)) this.update(scan_id, {}, { abandoned: true });
  }

  live(repo: string): CompletionRecord[] {
    return this.#inRepo(repo, "live = 1 ORDER BY position", {}, "scans_live");
  }

  finishedBetween(repo: string, from: string, to: string): CompletionRecord[] {
    return this.#inRepo(repo, "timestamp BETWEEN :from AND :to AND wp_id != ''", { from, to }, "scans_by_time");
  }

  receivedSince(repo: string, since: string): CompletionRecord[] {
    return this.#inRepo(repo, "received_at >= :since AND wp_id != ''", { since }, "scans_by_arrival");
  }

  /** The newest completions that landed after their signal came. */
  landedLater(repo: string, limit: number): CompletionRecord[] {
    const rest =
      "completion ->> 'landed' AND completion ->> '$.place.basis' != 'first_parent' ORDER BY received_at DESC LIMIT +:limit";
    return this.#inRepo(repo, rest, { limit }, "scans_by_arrival");
  }

  atCommits(repo: string, shas: string[]): CompletionRecord[] {
    const bindings = { shas: JSON.stringify(shas) };
    return this.#inRepo(repo, "sha IN (SELECT value FROM json_each(:shas))", bindings, "scans_by_commit");
  }

  /** Newest first, starting after the scan `after`. */
  find({ repo, wp_id, after }: { repo?: string; wp_id?: string; after?: string }, limit: number): ScanRecord[] {
    const conditions = ["true"];
    const bindings: Bindings = { limit };
    for (const [name, value, condition] of [
      ["repo", repo, "repo = :repo"],
      ["wp_id", wp_id, "wp_id = :wp_id"],
      ["after", after, "position < (SELECT position FROM scans WHERE scan_id = :after)"],
    ] as const) {
      if (value === undefined) continue;
      conditions.push(condition);
      bindings[name] = encodeText(value);
    }
    return this.#select(`${conditions.join(" AND ")} ORDER BY position DESC LIMIT +:limit`, bindings);
  }

  #inRepo(repo: string, rest: string, bindings: Bindings, index: string): CompletionRecord[] {
    const all = { ...bindings, repo: encodeText(repo) };
    return this.#select(`repo = :repo AND ${rest}`, all, `INDEXED BY ${index}`) as CompletionRecord[];
  }

  #select(where: string, bindings: Bindings, path = ""): ScanRecord[] {
    return this.db.all<Row>(`SELECT ${COLUMNS} FROM scans ${path} WHERE ${where}`, bindings).map((row) => ({
      ...row,
      repo: decodeText(row.repo),
      due_at: row.due_at ?? undefined,
      live: row.live === 1,
      completion: JSON.parse(row.completion) ?? undefined,
    }));
  }
}
