import { existsSync, readdirSync, statSync, unlinkSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { slices } from "../base/collections.js";
import { outputOf } from "./failure.js";
import type { Shadow } from "./shadow.js";

/** What a shadow's own objects take on disk. */
interface DiskUse {
  looseBytes: number;
  packedBytes: number;
  packs: number;
}

const REMOVED_AT_ONCE = 50;
/** Removing thousands of files at full speed takes more than a core from the checks. */
const RESTS_PER_REMOVAL = 8;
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
 * nearly all their space, and every id that a cache holds stays good. Once `closing` is aborted it rejects, and
 * the files stay for whoever removes the shadow.
 */
export async function packLoose(shadow: Shadow, closing: AbortSignal): Promise<void> {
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
  const input = Buffer.from(ids.map((id) => `${id}\n`).join(""));
  outputOf(await shadow.git(args, { input }));
  // `git prune-packed` would also remove the folders, into which others may be about to write.
  for (const some of slices(ids, REMOVED_AT_ONCE)) {
    const start = performance.now();
    for (const id of some) unlinkSync(join(objectsDir, id.slice(0, 2), id.slice(2)));
    await sleep((performance.now() - start) * RESTS_PER_REMOVAL, undefined, { signal: closing });
  }
}
