import { rmSync } from "node:fs";
import { deflate, inflateSync } from "node:zlib";
import Database from "better-sqlite3";
import { MEGABYTE } from "../base/batch.js";

const MAX_BYTES = 256 * MEGABYTE;
const WRITE_AFTER_MS = 200;

/**
 * Texts by key, on disk beside the database, so that a restart need not work them out again. It is disposable: whatever
 * goes wrong with it costs only time. The oldest entries go first.
 */
export class DiskCache {
  #database: Database.Database | undefined;
  readonly #unwritten = new Map<string, Buffer>();
  #select: Database.Statement | undefined;
  #timer: NodeJS.Timeout | undefined;

  /** Entries that were made under another `version` are dropped. */
  constructor(
    private readonly file: string,
    private readonly version: number,
    private readonly maxBytes = MAX_BYTES,
  ) {
    this.#database = this.#attempt(() => this.#open());
    this.#database ??= this.#attempt(() => this.#open());
  }

  get(key: string): string | undefined {
    return this.#attempt(() => {
      const stored = this.#unwritten.get(key) ?? (this.#select?.get(key) as Buffer | undefined);
      // zlib's checksum shows an entry that was damaged, and the key in it one that was misplaced.
      const text = stored && inflateSync(stored, { chunkSize: 256 * 1024 }).toString();
      return text?.startsWith(key) ? text.slice(key.length) : undefined;
    });
  }

  set(key: string, text: string): void {
    if (!this.#database) return;
    deflate(key + text, { level: 1 }, (error, packed) => {
      if (error || !this.#database) return;
      this.#unwritten.set(key, packed);
      this.#timer ??= setTimeout(() => this.#write(), WRITE_AFTER_MS).unref();
    });
  }

  close(): void {
    this.#write();
    this.#database?.close();
    this.#database = undefined;
    this.#select = undefined;
  }

  #open(): Database.Database {
    const database = new Database(this.file);
    this.#database = database;
    database.pragma("journal_mode = MEMORY");
    database.pragma("synchronous = OFF");
    if (database.pragma("user_version", { simple: true }) !== this.version)
      database.exec("DROP TABLE IF EXISTS entries");
    database.exec("CREATE TABLE IF NOT EXISTS entries (key TEXT NOT NULL UNIQUE, value BLOB NOT NULL)");
    database.pragma(`user_version = ${this.version}`);
    this.#select = database.prepare("SELECT value FROM entries WHERE key = ?").pluck();
    return database;
  }

  #write(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    const database = this.#database;
    const entries = [...this.#unwritten];
    this.#unwritten.clear();
    const pages = (name: string) => database?.pragma(name, { simple: true }) as number;
    const write = database?.transaction(() => {
      const insert = database.prepare("REPLACE INTO entries VALUES (?, ?)");
      for (const entry of entries) insert.run(entry);
      const dropOldest = database.prepare(
        "DELETE FROM entries WHERE rowid IN (SELECT rowid FROM entries ORDER BY rowid LIMIT 20)",
      );
      while (
        (pages("page_count") - pages("freelist_count")) * pages("page_size") > this.maxBytes &&
        dropOldest.run().changes > 0
      );
    });
    if (write && entries.length > 0) this.#attempt(write);
  }

  /** After a failure the file is removed, and the next start makes a new one. */
  #attempt<T>(work: () => T): T | undefined {
    try {
      return work();
    } catch {
      this.#database?.close();
      this.#database = undefined;
      this.#select = undefined;
      try {
        rmSync(this.file, { force: true });
      } catch {
        // What cannot be removed is not used.
      }
      return undefined;
    }
  }
}
