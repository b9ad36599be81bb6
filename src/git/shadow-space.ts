import { existsSync, readdirSync, statSync } from "node:fs";
import { readdir, unlink } from "node:fs/promises";
import { join } from "node:path";
import { slices } from "../base/collections.js";
import { outputOf } from "./failure.js";
import type { Shadow } from "./shadow.js";

/** What a shadow's own objects take on disk. */
interface DiskUse {
  looseBytes: number;
  packedBytes: number;
  packs: number;
}

const REMOVED_AT_ONCE = 100;
const MOST_WEIGHED = 40;

export function spaceOf({ objectsDir }: Shadow): DiskUse {
  const filesIn = (name: string) => {
    const folder = join(objectsDir, name);
    return existsSync(folder) ? readdirSync(folder).map((file) => join(folder, file)) : [];
  };
  const bytesOf = (files: string[]) =>
    files.reduce((sum, file) => sum + (statSync(file, { throwIfNoEntry: false })?.blocks ?? 0) * 512, 0);
  const packed = filesIn("pack");
  // Estimated from two of the 256 object folders, which fill evenly.
  const sample = ["17", "a3"].flatMap(filesIn);
  const weighed = sample.slice(0, MOST_WEIGHED);
  return {
    looseBytes: (bytesOf(weighed) / (weighed.length || 1)) * sample.length * 128,
    packedBytes: bytesOf(packed),
    packs: packed.filter((file) => file.endsWith(".pack")).length,
  };
}

/**
 * Moves the loose objects into a pack. Each takes a block of the disk, and differs little from others, so this frees
 * nearly all their space, and every id that a cache holds stays good.
 */
export async function packLoose(shadow: Shadow): Promise<void> {
  const { objectsDir } = shadow;
  const ids: string[] = [];
  for (const folder of (await readdir(objectsDir)).filter((name) => name.length === 2))
    for (const name of await readdir(join(objectsDir, folder))) if (/^[0-9a-f]+$/.test(name)) ids.push(folder + name);
  const args = [
    "pack-objects",
    "--quiet",
    "--threads=1",
    "--window=4",
    "--compression=1",
    join(objectsDir, "pack/pack"),
  ];
  outputOf(await shadow.git(args, { input: Buffer.from(ids.map((id) => `${id}\n`).join("")) }));
  // `git prune-packed` would also remove the folders, into which others may be about to write.
  for (const some of slices(ids, REMOVED_AT_ONCE))
    await Promise.all(some.map((id) => unlink(join(objectsDir, id.slice(0, 2), id.slice(2)))));
}
