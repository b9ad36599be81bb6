import { randomBytes } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, open, rename, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { DeconflictError } from "../model/errors.js";

async function flush(path: string, flags: string): Promise<void> {
  const handle = await open(path, flags);
  await handle.sync().finally(() => handle.close());
}

/** Lends `work` a private folder on the disk that holds `file`. */
export async function withFolderBeside<T>(file: string, work: (folder: string) => Promise<T>): Promise<T> {
  const folder = join(dirname(file), `.deconflict-${randomBytes(6).toString("hex")}.tmp`);
  if (!existsSync(dirname(file))) throw new DeconflictError("not_found", `there is no folder ${dirname(file)}`);
  await mkdir(folder, { mode: 0o700 });
  try {
    return await work(folder);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

/** Has `fill` write a draft, which becomes `file` once it is whole and on disk. Never overwrites. */
export async function createDurably<T>(file: string, fill: (draft: string) => Promise<T>): Promise<T> {
  if (existsSync(file)) {
    throw new DeconflictError("invalid_request", `${file} already exists`, { hint: "choose a new name" });
  }
  return withFolderBeside(file, async (folder) => {
    const draft = join(folder, "draft");
    await writeFile(draft, "", { mode: 0o600 });
    const result = await fill(draft);
    await flush(draft, "r+");
    // Takes the name first, because a rename would replace a file that has appeared meanwhile.
    await writeFile(file, "", { flag: "wx" });
    await rename(draft, file);
    // Windows and some network mounts cannot flush a folder.
    await flush(dirname(file), "r").catch(() => undefined);
    return result;
  });
}
