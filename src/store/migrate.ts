import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import type Database from "better-sqlite3";
import { DeconflictError } from "../model/errors.js";

// Two levels up from both src/store and dist/store.
const MIGRATIONS = fileURLToPath(new URL("../../migrations", import.meta.url));

/** Applies the migrations that the database lacks, all or none. `user_version` counts those that it has. */
export function migrate(database: Database.Database, folder = MIGRATIONS): void {
  const files = migrationFiles(folder);
  const upgrade = database.transaction(() => {
    const version = Number(database.pragma("user_version", { simple: true }));
    if (version > files.length) {
      throw new DeconflictError(
        "startup",
        `the database ${database.name} has schema ${version}, and this Deconflict knows only up to ${files.length}`,
        { hint: "run the newer version that wrote it, or choose another --data-dir" },
      );
    }
    if (version === files.length) return;
    for (const file of files.slice(version)) database.exec(readFileSync(join(folder, file), "utf8"));
    database.pragma(`user_version = ${files.length}`);
  });
  upgrade.immediate();
}

/** The schema that this version writes. */
export function currentSchema(): number {
  return migrationFiles(MIGRATIONS).length;
}

function migrationFiles(folder: string): string[] {
  const files = readdirSync(folder)
    .filter((name) => /^\d{3}_.+\.sql$/.test(name))
    .sort();
  const stray = files.find((name, index) => Number.parseInt(name, 10) !== index + 1);
  if (stray) throw new DeconflictError("startup", `migration ${stray} in ${folder} repeats or skips a number`);
  return files;
}
