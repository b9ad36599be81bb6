import { statfs } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { bytesOf, type Folder } from "./folder.js";
import { RUN_LIMITS } from "./limits.js";
import { paceOf } from "./pace.js";
import { Unworkable } from "./problem.js";

const LOOK_MS = 100;
/** Between two counts of the files, as a multiple of the time that one takes. */
const REST_FACTOR = 20;

export function overLimit(maxBytes: number): Unworkable {
  return new Unworkable("disk_limit", `the workspace grew beyond max_disk, which is ${maxBytes} bytes`);
}

/** Throws when too little is free. */
export async function freeBytesAt(path: string): Promise<number> {
  const { bavail, bsize, blocks } = await statfs(path);
  // Some file systems report no size at all.
  if (blocks === 0) return Number.MAX_SAFE_INTEGER;
  if (bavail * bsize < RUN_LIMITS.freeBytes) throw new Unworkable("disk_limit", "the disk is nearly full");
  return bavail * bsize;
}

/** How much more the folder may hold. Throws when it holds too much. */
export async function roomIn(folder: Folder, maxBytes: number, signal: AbortSignal): Promise<number> {
  let room = maxBytes;
  await folder.walk(
    (_key, stats) => {
      room -= bytesOf(stats);
      if (room < 0) throw overLimit(maxBytes);
      return true;
    },
    paceOf(signal),
    true,
  );
  return room;
}

/** Rejects when a limit is passed, or on an abort. Counting files is dear, so the disk's free space says when to hurry. */
export async function watchDisk(folder: Folder, maxBytes: number, signal: AbortSignal): Promise<never> {
  let countAt = performance.now() + 5 * LOOK_MS;
  let countBelow = (await freeBytesAt(folder.path)) - maxBytes;
  for (;;) {
    await sleep(LOOK_MS, undefined, { signal });
    const [free, start] = [await freeBytesAt(folder.path), performance.now()];
    if (start < countAt && free >= countBelow) continue;
    countBelow = free - (await roomIn(folder, maxBytes, signal));
    countAt = performance.now() + (performance.now() - start) * REST_FACTOR;
  }
}
