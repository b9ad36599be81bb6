import type { Connection } from "./connection.js";
import { decodeText, encodeText } from "./text.js";

/** Named places in the history. */
export class CursorTable {
  constructor(private readonly db: Connection) {}

  get(name: string): number | undefined {
    return this.db.get<{ seq: number }>("SELECT seq FROM cursors WHERE name = :name", { name: encodeText(name) })?.seq;
  }

  /** The places of those who deliver events, without the marks of rejected signals. */
  readers(): { name: string; seq: number }[] {
    return this.db
      .all<{ name: string; seq: number }>("SELECT name, seq FROM cursors WHERE name NOT GLOB 'rejected:*'")
      .map(({ name, seq }) => ({ name: decodeText(name), seq }));
  }

  set(name: string, seq: number): void {
    this.db.run("REPLACE INTO cursors VALUES (:name, :seq)", { name: encodeText(name), seq });
  }
}
