import type Database from "better-sqlite3";

export type Bindings = Record<string, string | number>;

/**
 * Runs SQL with named parameters, and prepares each text once. Values are always bound, so the texts are few.
 * Write `LIMIT +:limit`: with a bare parameter there, SQLite compiles the statement again at every call.
 */
export class Connection {
  readonly #database: Database.Database;
  readonly #statements = new Map<string, Database.Statement<[Bindings]>>();
  readonly #transaction: Database.Transaction<(work: () => unknown) => unknown>;

  constructor(database: Database.Database) {
    this.#database = database;
    this.#transaction = database.transaction((work) => work());
  }

  get<Row>(sql: string, bindings: Bindings = {}): Row | undefined {
    return this.#prepare(sql).get(bindings) as Row | undefined;
  }

  all<Row>(sql: string, bindings: Bindings = {}): Row[] {
    return this.#prepare(sql).all(bindings) as Row[];
  }

  run(sql: string, bindings: Bindings = {}): void {
    this.#prepare(sql).run(bindings);
  }

  /** Takes the write lock first, so what `work` reads still holds when it writes. A nested call joins the outer one. */
  transaction<T>(work: () => T): T {
    return this.#database.inTransaction ? work() : (this.#transaction.immediate(work) as T);
  }

  close(): void {
    this.#database.close();
  }

  #prepare(sql: string): Database.Statement<[Bindings]> {
    let statement = this.#statements.get(sql);
    if (!statement) {
      statement = this.#database.prepare<[Bindings]>(sql);
      this.#statements.set(sql, statement);
    }
    return statement;
  }
}
