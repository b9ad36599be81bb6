import { existsSync, mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { DeconflictError, failed, messageOf } from "../model/errors.js";
import type { Clock } from "../model/settings.js";
import { acquireLock } from "./lock.js";
import { currentSchema } from "./migrate.js";
import { schemaOf } from "./snapshot.js";
import { openStore, type Store } from "./store.js";

export interface DataFolder {
  store: Store;
  close(): void;
}

export function scratchDirOf(dataDir: string): string {
  return join(dataDir, "deconflict-scratch");
}

export function diskCacheOf(dataDir: string): string {
  return join(dataDir, "deconflict.cache");
}

export function resultsOf(dataDir: string): string {
  return join(dataDir, "deconflict.results");
}

/** The verifiers' workspaces. */
export function verifyDirOf(dataDir: string): string {
  return join(dataDir, "deconflict-verify");
}

export function databaseOf(dataDir: string): string {
  return join(dataDir, "deconflict.db");
}

/** Returns the way to unlock it. */
export function lockDataFolder(dir: string): () => void {
  return acquireLock(join(dir, "deconflict.lock"), `the data folder ${dir}`);
}

/** Returns the schema of a database that this version can read, and refuses any other file. */
export function requireDatabase(file: string): number {
  if (!existsSync(file)) throw new DeconflictError("not_found", `there is no database at ${file}`);
  let schema: number;
  try {
    schema = schemaOf(file);
  } catch (cause) {
    throw new DeconflictError("invalid_request", `cannot read the database ${file}: ${messageOf(cause)}`, { cause });
  }
  if (schema === 0) throw new DeconflictError("invalid_request", `${file} is not a Deconflict database`);
  if (schema <= currentSchema()) return schema;
  throw new DeconflictError("invalid_request", `the database ${file} has schema ${schema}, from a newer Deconflict`, {
    hint: "use the version that wrote it",
  });
}

/** Opens the database beside a service that may be running, and so neither takes the lock nor upgrades it. */
export async function visitDataFolder<T>(dir: string, work: (store: Store) => Promise<T>): Promise<T> {
  if (requireDatabase(databaseOf(dir)) < currentSchema()) {
    throw new DeconflictError("invalid_request", `the database in ${dir} is from an older Deconflict`, {
      hint: "serve it once with this version, which upgrades it",
    });
  }
  const store = openStore(databaseOf(dir), () => new Date());
  try {
    return await work(store);
  } finally {
    store.close();
  }
}

/** Takes the data folder for this process alone, clears what a crash left in scratch, and opens the database. */
export function openDataFolder(dir: string, clock: Clock): DataFolder {
  let unlock = () => {};
  try {
    mkdirSync(dir, { recursive: true });
    unlock = lockDataFolder(dir);
    rmSync(scratchDirOf(dir), { recursive: true, force: true });
    const store = openStore(databaseOf(dir), clock);
    return {
      store,
      close() {
        store.close();
        unlock();
      },
    };
  } catch (cause) {
    unlock();
    throw failed(cause)
      ? cause
      : new DeconflictError("startup", `cannot use the data folder ${dir}: ${messageOf(cause)}`, { cause });
  }
}
