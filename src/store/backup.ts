import { constants, existsSync } from "node:fs";
import { copyFile, mkdir, mkdtemp, rename } from "node:fs/promises";
import { basename, join } from "node:path";
import { DeconflictError } from "../model/errors.js";
import type { ChainReport } from "../model/event.js";
import { createDurably, withFolderBeside } from "./backup-file.js";
import { databaseOf, lockDataFolder, requireDatabase } from "./data-folder.js";
import { History } from "./history.js";
import { damageIn, snapshot } from "./snapshot.js";
import { openStore } from "./store.js";

/** Opening a database upgrades it, so this works on a copy beside it. A backup keeps the schema that it had. */
async function examine(file: string): Promise<ChainReport> {
  const damage = damageIn(file);
  if (damage) throw new DeconflictError("invalid_request", `the database is damaged: ${damage}`);
  return withFolderBeside(file, async (folder) => {
    const copy = join(folder, "copy");
    await copyFile(file, copy, constants.COPYFILE_FICLONE);
    const store = openStore(copy, () => new Date());
    return new History(store).verify().finally(() => store.close());
  });
}

/** Works while a service runs. A broken chain is copied all the same, as evidence, and the report says so. */
export function backUp(dataDir: string, file: string): Promise<ChainReport> {
  requireDatabase(databaseOf(dataDir));
  return createDurably(file, (draft) => {
    snapshot(databaseOf(dataDir), draft);
    return examine(draft);
  });
}

export interface Restored {
  chain: ChainReport;
  /** The folder to which the earlier database was moved. */
  replaced?: string;
}

/** Puts a backup into a data folder that no service is using. Nothing there changes until the backup has verified. */
export async function restore(dataDir: string, file: string, { replace = false } = {}): Promise<Restored> {
  requireDatabase(file);
  await mkdir(dataDir, { recursive: true });
  const unlock = lockDataFolder(dataDir);
  try {
    const database = databaseOf(dataDir);
    // A log that was left behind would be replayed into the restored file.
    const earlier = ["", "-wal", "-shm"].map((suffix) => database + suffix).filter((path) => existsSync(path));
    if (earlier.length > 0 && !replace) {
      throw new DeconflictError("invalid_request", `the data folder ${dataDir} already has a database`, {
        hint: "add --replace to move it aside",
      });
    }
    return await withFolderBeside(database, async (folder) => {
      const staged = join(folder, "staged");
      const chain = await copyIfSound(file, staged);
      const replaced = earlier.length > 0 ? await moveAside(dataDir, earlier) : undefined;
      await createDurably(database, (draft) => rename(staged, draft));
      return { chain, replaced };
    });
  } finally {
    unlock();
  }
}

async function copyIfSound(file: string, target: string): Promise<ChainReport> {
  snapshot(file, target);
  const chain = await examine(target);
  if (chain.ok) return chain;
  throw new DeconflictError("invalid_request", `the history in ${file} is broken at ${chain.seq}: ${chain.reason}`);
}

async function moveAside(dataDir: string, files: string[]): Promise<string> {
  const folder = await mkdtemp(join(dataDir, "replaced-"));
  for (const file of files) await rename(file, join(folder, basename(file)));
  return folder;
}
