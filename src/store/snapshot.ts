import Database from "better-sqlite3";

function reading<T>(file: string, work: (database: Database.Database) => T): T {
  const database = new Database(file, { readonly: true, fileMustExist: true });
  try {
    return work(database);
  } finally {
    database.close();
  }
}

/** Copies the database as it stood at one moment, without holding up a process that writes to it. */
export function snapshot(file: string, target: string): void {
  reading(file, (database) => database.prepare("VACUUM INTO ?").run(target));
}

/** How many migrations the database has had; 0 for one that is not Deconflict's. */
export function schemaOf(file: string): number {
  return reading(file, (database) => {
    const ours = database.prepare("SELECT 1 FROM sqlite_schema WHERE name = 'chain_head'").get();
    return ours ? Number(database.pragma("user_version", { simple: true })) : 0;
  });
}

/** The first fault that SQLite finds in the pages and indexes. */
export function damageIn(file: string): string | undefined {
  const result = reading(file, (database) => String(database.pragma("integrity_check(1)", { simple: true })));
  return result === "ok" ? undefined : result;
}
