import type { Connection } from "./connection.js";
import { decodeText, encodeText } from "./text.js";

/** A table of JSON values by repository and id, which its owner keeps in memory and writes through. */
export class KeyedTable<Value> {
  constructor(
    private readonly db: Connection,
    private readonly table:
      | "tasks"
      | "leases"
      | "completion_marks"
      | "task_branches"
      | "work"
      | "pull_requests"
      | "forge_reports",
  ) {}

  load(repo: string): Map<string, Value> {
    const rows = this.db.all<{ id: string; value: string }>(`SELECT id, value FROM ${this.table} WHERE repo = :repo`, {
      repo: encodeText(repo),
    });
    return new Map(rows.map(({ id, value }) => [decodeText(id), JSON.parse(value)]));
  }

  /** Writes one entry, or removes it. */
  put(repo: string, id: string, value: Value | undefined): void {
    const key = { repo: encodeText(repo), id: encodeText(id) };
    if (value === undefined) this.db.run(`DELETE FROM ${this.table} WHERE repo = :repo AND id = :id`, key);
    else
      this.db.run(`REPLACE INTO ${this.table} VALUES (:repo, :id, :value)`, { ...key, value: JSON.stringify(value) });
  }

  /** Writes the entries of `next` that are not the very objects of `previous`, and removes those that it lacks. */
  update(repo: string, previous: ReadonlyMap<string, Value>, next: ReadonlyMap<string, Value>): void {
    if (previous === next) return;
    for (const id of previous.keys()) if (!next.has(id)) this.put(repo, id, undefined);
    for (const [id, value] of next) if (previous.get(id) !== value) this.put(repo, id, value);
  }
}
