import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { DeconflictError, failed, messageOf } from "../model/errors.js";
import type { Clock } from "../model/settings.js";
import { acquireLock } from "../store/lock.js";
import { openStore, type Store } from "../store/store.js";

export interface DataFolder {
  store: Store;
  close(): void;
}

export function scratchDirOf(dataDir: string): string {
  return join(dataDir, "deconflict-scratch");
}

/** Takes the data folder for this process alone, clears what a crash left in scratch, and opens the database. */
export function openDataFolder(dir: string, clock: Clock): DataFolder {
  let unlock = () => {};
  try {
    mkdirSync(dir, { recursive: true });
    unlock = acquireLock(join(dir, "deconflict.lock"), `the data folder ${dir}`);
    rmSync(scratchDirOf(dir), { recursive: true, force: true });
    const store = openStore(join(dir, "deconflict.db"), clock);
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
