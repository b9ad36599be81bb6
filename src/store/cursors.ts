import type { Connection } from "./connection.js";
import { encodeText } from "./text.js";

/** Named places in the history. */
export class CursorTable {
  constructor(private readonly db: Connection) {}

  get(name: string): number | undefined {
    return this.db.get<{ seq: number }>("SELECT seq FROM cursors WHERE name = :name", { name: encodeText(name) })?.seq;
  }

  set(name: string, seq: number): void {
    this.db.run("REPLACE INTO cursors VALUES (:name, :seq)", { name: encodeText(name), seq });
  }
}
