import type { Block } from "../model/block.js";
import type { Bindings, Connection } from "./connection.js";
import { encodeText } from "./text.js";

export interface BlockFilter {
  repo?: string;
  wp_id?: string;
  conflict_id?: string;
}

/** The blocks that are in force. */
export class BlockTable {
  constructor(private readonly db: Connection) {}

  add(block: Block): void {
    this.db.run("INSERT INTO blocks (repo, wp_id, conflict_id, value) VALUES (:repo, :wp_id, :conflict_id, :value)", {
      repo: encodeText(block.repo),
      wp_id: encodeText(block.wp_id),
      conflict_id: block.blocking_conflict_id,
      value: JSON.stringify(block),
    });
  }

  remove(conflict_id: string, wpId: string): void {
    this.db.run("DELETE FROM blocks WHERE conflict_id = :conflict_id AND wp_id = :wp_id", {
      conflict_id,
      wp_id: encodeText(wpId),
    });
  }

  /** Oldest first. A negative `limit` is none. */
  page(filter: BlockFilter, after: number, limit: number): { position: number; block: Block }[] {
    const bindings: Bindings = { after, limit };
    const conditions = (["repo", "wp_id", "conflict_id"] as const).flatMap((name) => {
      const value = filter[name];
      if (value === undefined) return [];
      bindings[name] = encodeText(value);
      return `AND ${name} = :${name}`;
    });
    // The `+` keeps SQLite from walking the whole table in order where an index finds the few matches.
    const position = filter.wp_id === undefined && filter.conflict_id === undefined ? "position" : "+position";
    const sql = `SELECT position, value FROM blocks WHERE ${position} > :after ${conditions.join(" ")} ORDER BY ${position} LIMIT +:limit`;
    return this.db
      .all<{ position: number; value: string }>(sql, bindings)
      .map((row) => ({ position: row.position, block: JSON.parse(row.value) }));
  }

  find(filter: BlockFilter): Block[] {
    return this.page(filter, 0, -1).map(({ block }) => block);
  }
}
