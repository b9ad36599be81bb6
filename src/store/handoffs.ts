import type { Handoff } from "../model/scan.js";
import type { Connection } from "./connection.js";
import { encodeText } from "./text.js";

export class HandoffTable {
  constructor(private readonly db: Connection) {}

  add(handoff: Handoff): void {
    this.db.run(
      "INSERT INTO handoffs (handoff_id, repo, giver, taker, value) VALUES (:id, :repo, :from, :to, :value)",
      {
        id: handoff.handoff_id,
        repo: encodeText(handoff.repo),
        from: encodeText(handoff.from),
        to: encodeText(handoff.to),
        value: JSON.stringify(handoff),
      },
    );
  }

  has(id: string): boolean {
    return this.db.get("SELECT 1 FROM handoffs WHERE handoff_id = :id", { id }) !== undefined;
  }

  /** Those that a task or an agent gave or took. */
  involving(repo: string, name: string): Handoff[] {
    return this.#read(
      `SELECT value FROM handoffs WHERE repo = :repo AND giver = :name
       UNION SELECT value FROM handoffs WHERE repo = :repo AND taker = :name`,
      { repo: encodeText(repo), name: encodeText(name) },
    );
  }

  /** Newest first, starting after the handoff `after`. Empty text stands for no filter. */
  find({ repo = "", after = "" }, limit: number): Handoff[] {
    return this.#read(
      `SELECT value FROM handoffs WHERE (:repo = '' OR repo = :repo)
         AND (:after = '' OR position < (SELECT position FROM handoffs WHERE handoff_id = :after))
       ORDER BY position DESC LIMIT +:limit`,
      { repo: encodeText(repo), after, limit },
    );
  }

  #read(sql: string, bindings: Record<string, string | number>): Handoff[] {
    return this.db.all<{ value: string }>(sql, bindings).map(({ value }) => JSON.parse(value));
  }
}
