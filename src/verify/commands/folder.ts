import { execFile } from "node:child_process";
import { constants, lstatSync, type Stats } from "node:fs";
import { copyFile, lstat, open, readdir, readlink, symlink, unlink } from "node:fs/promises";
import { promisify } from "node:util";
import { slices } from "../../base/collections.js";
import { encodePath } from "../../git/index.js";
import type { Pace } from "./pace.js";

/** A path inside a `Folder`, with one character for each byte, since a file's name need not be UTF-8. */
export type PathKey = string;

/** The key of a path as git gives it, where a lone surrogate stands for a byte that is not UTF-8. */
export function keyOf(path: string): PathKey {
  return encodePath(path).toString("latin1");
}

export const parentOf = (key: PathKey): PathKey => key.slice(0, Math.max(0, key.lastIndexOf("/")));

/** The folders above it, the outermost first. */
export function parentsOf(key: PathKey): PathKey[] {
  return [...key.matchAll(/\//g)].map(({ index }) => key.slice(0, index));
}

export const isWithin = (path: string, folder: string): boolean =>
  path === folder || path.startsWith(folder.endsWith("/") ? folder : `${folder}/`);

/** Changes whenever the file does. A command can set a file's mtime back, but not its ctime. */
export const stampOf = ({ ino, size, mode, ctimeMs }: Stats): string => `${ino} ${size} ${mode} ${ctimeMs}`;

/** Even an empty file takes something, and a sparse one grows when it is copied. */
export const bytesOf = ({ size, blocks }: Stats): number => Math.max(size, blocks * 512, 512);

/** A folder whose content is not trusted. Nothing here follows a symbolic link. */
export class Folder {
  readonly #prefix: Buffer;

  constructor(readonly path: string) {
    this.#prefix = Buffer.from(`${path}/`);
  }

  at(key: PathKey): Buffer {
    return Buffer.concat([this.#prefix, Buffer.from(key, "latin1")]);
  }

  /**
   * Enters the folders for which `visit` returns true. `lenient` passes over what cannot be read, as in a folder that a
   * command is still changing.
   */
  async walk(visit: (key: PathKey, stats: Stats) => boolean | Promise<boolean>, pace: Pace, lenient = false) {
    const pass = (error: unknown) => {
      if (!lenient) throw error;
      return [];
    };
    const pending = [""];
    for (let folder = pending.pop(); folder !== undefined; folder = pending.pop()) {
      for (const name of await readdir(this.at(folder), "latin1").catch(pass)) {
        await pace();
        const key = folder ? `${folder}/${name}` : name;
        let stats: Stats;
        try {
          // Several times cheaper than a trip to the thread pool, and there is one for every installed file.
          stats = lstatSync(this.at(key));
        } catch (error) {
          pass(error);
          continue;
        }
        if ((await visit(key, stats)) && stats.isDirectory()) pending.push(key);
      }
    }
  }

  /** Copies a file or a link to the same place in another folder, where nothing may be yet. */
  async copyTo(other: Folder, key: PathKey): Promise<void> {
    const [from, to] = [this.at(key), other.at(key)];
    if ((await lstat(from)).isSymbolicLink()) await symlink(await readlink(from, "buffer"), to);
    else await copyFile(from, to, constants.COPYFILE_EXCL | constants.COPYFILE_FICLONE);
  }

  /** The content of a plain file that no link leads to, or its size when that is over `maxBytes`. */
  async read(key: PathKey, maxBytes: number): Promise<Buffer | number | undefined> {
    const statsOf = (each: PathKey) => lstat(this.at(each)).catch(() => undefined);
    for (const parent of ["", ...parentsOf(key)]) if (!(await statsOf(parent))?.isDirectory()) return undefined;
    const stats = await statsOf(key);
    if (!stats?.isFile()) return undefined;
    if (stats.size > maxBytes) return stats.size;
    const file = await open(this.at(key), constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
    return file.readFile().finally(() => file.close());
  }
}

const REMOVE = 'command -p rm -rf "$0" 2>/dev/null || { command -p chmod -R u+rwx "$0"; command -p rm -rf "$0"; }';

/** Node's own `rm` floods the event loop on a large folder, and gives up on one that is read-only or very deep. */
export async function removeAll(path: string): Promise<void> {
  const stats = await lstat(path).catch(() => undefined);
  if (stats?.isDirectory()) await promisify(execFile)("/bin/sh", ["-c", REMOVE, path], { env: {} });
  else if (stats) await unlink(path);
}

/** A few at a time. On a failure, it rejects only when no write is under way any more. */
export async function writeEach<Item>(items: Item[], write: (item: Item) => Promise<void>, pace: Pace): Promise<void> {
  for (const batch of slices(items, 8)) {
    await pace();
    for (const result of await Promise.allSettled(batch.map(write)))
      if (result.status === "rejected") throw result.reason;
  }
}
