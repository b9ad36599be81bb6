import { mkdir, open, readFile, rename, rm } from "node:fs/promises";
import { basename, dirname, join } from "node:path";

/** What the file holds, or undefined if there is none. */
export function contentOf(path: string): Promise<string | undefined> {
  return readFile(path, "utf8").catch((error: NodeJS.ErrnoException) => {
    if (error.code === "ENOENT") return undefined;
    throw error;
  });
}

async function flush(path: string, flags: string, text?: string): Promise<void> {
  const handle = await open(path, flags);
  try {
    if (text !== undefined) await handle.writeFile(text);
    await handle.sync();
  } finally {
    await handle.close();
  }
}

/** A reader sees the old content or the new, and so does the disk after a power cut. Makes the folder if need be. */
export async function writeAtomically(path: string, text: string): Promise<void> {
  const dir = dirname(path);
  // The name is fixed, so that the retry after a crash takes away what the crash left.
  const temporary = join(dir, `.${basename(path)}.tmp`);
  await mkdir(dir, { recursive: true });
  try {
    await rm(temporary, { force: true });
    await flush(temporary, "wx", text);
    await rename(temporary, path);
  } catch (error) {
    await rm(temporary, { force: true });
    throw error;
  }
  // Windows and some network mounts cannot flush a folder. The file is in place all the same.
  await flush(dir, "r").catch(() => undefined);
}
