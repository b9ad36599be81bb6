import Database from "better-sqlite3";
import { DeconflictError } from "../model/errors.js";
import { requireSqlite } from "./addon.js";

/** Holds a file lock until the returned function is called. The system drops it when the process dies, so none goes stale. */
export function acquireLock(file: string, what: string): () => void {
  requireSqlite();
  const db = new Database(file, { timeout: 0 });
  try {
    db.exec("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE");
  } catch (cause) {
    db.close();
    if ((cause as { code?: string }).code !== "SQLITE_BUSY") throw cause;
    throw new DeconflictError("startup", `another Deconflict process is using ${what}`, {
      hint: "stop it, or give this one its own --data-dir",
    });
  }
  return () => db.close();
}
