import { rmSync, statSync, writeFileSync } from "node:fs";
import Database from "better-sqlite3";

/** The SQLite file behind the disk cache. Every method may throw. */
export class CacheFile {
  readonly #database: Database.Database;
  readonly #inode: number;
  readonly #select: Database.Statement<[string], Buffer>;
  readonly #exists: Database.Statement<[string]>;
  readonly #insert: Database.Statement<[string, Buffer]>;
  readonly #dropOldest: Database.Statement;
  readonly #usedBytes: Database.Statement<[], number>;

  /** Refuses a file that has entries of another `version`, or that cannot be written. */
  constructor(
    private readonly path: string,
    version: number,
  ) {
    // It holds the values of YAML files, passwords included.
    writeFileSync(path, "", { flag: "a", mode: 0o600 });
    // Waiting for another process's lock would stall every request.
    const database = new Database(path, { timeout: 0 });
    try {
      database.pragma("journal_mode = MEMORY");
      database.pragma("synchronous = OFF");
      // In KiB. The system caches the file too.
      database.pragma("cache_size = -2048");
      if (![0, version].includes(Number(database.pragma("user_version", { simple: true })))) {
        throw new Error(`${path} is from another version`);
      }
      database.exec("CREATE TABLE IF NOT EXISTS entries (key TEXT NOT NULL UNIQUE, value BLOB NOT NULL)");
      database.pragma(`user_version = ${version}`);
      this.#inode = statSync(path).ino;
      this.#select = database.prepare<[string], Buffer>("SELECT value FROM entries WHERE key = ?").pluck();
      this.#exists = database.prepare("SELECT 1 FROM entries WHERE key = ?");
      this.#insert = database.prepare("REPLACE INTO entries VALUES (?, ?)");
      this.#dropOldest = database.prepare("DELETE FROM entries WHERE rowid = (SELECT min(rowid) FROM entries)");
      this.#usedBytes = database
        .prepare<[], number>(
          "SELECT (page_count - freelist_count) * page_size FROM pragma_page_count, pragma_freelist_count, pragma_page_size",
        )
        .pluck();
    } catch (error) {
      database.close();
      throw error;
    }
    this.#database = database;
  }

  static remove(path: string): void {
    rmSync(path, { recursive: true, force: true });
  }

  /** False once the file has been deleted or replaced, when what is written would be lost. */
  get isInPlace(): boolean {
    return statSync(this.path, { throwIfNoEntry: false })?.ino === this.#inode;
  }

  has(key: string): boolean {
    return this.#exists.get(key) !== undefined;
  }

  read(key: string): Buffer | undefined {
    return this.#select.get(key);
  }

  /** Stores the entries, and drops the oldest ones past `maxBytes`. */
  write(entries: [key: string, value: Buffer][], maxBytes: number): void {
    this.#database.transaction(() => {
      for (const [key, value] of entries) this.#insert.run(key, value);
      while ((this.#usedBytes.get() ?? 0) > maxBytes && this.#dropOldest.run().changes > 0);
    })();
  }

  close(): void {
    this.#database.close();
  }
}
