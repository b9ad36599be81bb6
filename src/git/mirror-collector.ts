import { readdir, rm, stat, utimes, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { MirrorSettings } from "../model/settings.js";
import { MirrorGit } from "./mirror-git.js";

/** Its time is when the last collection ended. */
const STAMP = "deconflict-collected";

const HOUR_MS = 3_600_000;
const COLLECT_EVERY_MS = 7 * 24 * HOUR_MS;
/** The limits of `git gc --auto`, which counts one of the 256 folders of loose objects. */
const MAX_PACKS = 50;
const MAX_LOOSE_IN_FOLDER = 26;

// What no ref reaches goes to a cruft pack, which notes each object's time. It stays as long as a completion is looked for.
const REPACK = ["repack", "-d", "-n", "-q", "--cruft", "--cruft-expiration=30.days.ago", "--no-write-bitmap-index"];

/** Keeps a mirror from growing with every fetch. It has a git of its own, so that no fetch waits for it. */
export class MirrorCollector {
  readonly #git: MirrorGit;
  readonly #dir: string;
  #restsUntil = Number.NEGATIVE_INFINITY;

  constructor(settings: MirrorSettings) {
    this.#git = new MirrorGit({ ...settings, timeoutMs: HOUR_MS });
    this.#dir = settings.dir;
  }

  /** Must not run twice at once. After a failure it does nothing for an hour. */
  async collect(): Promise<void> {
    if (performance.now() < this.#restsUntil || !(await this.#isDue())) return;
    this.#restsUntil = performance.now() + HOUR_MS;
    await this.#prepare();
    await this.#git.run([...REPACK, "--threads=1"], this.#restsUntil);
    await writeFile(join(this.#dir, STAMP), "");
    this.#restsUntil = Number.NEGATIVE_INFINITY;
  }

  stop(): void {
    this.#git.stop();
  }

  async #isDue(): Promise<boolean> {
    const [packs, loose, last] = await Promise.all([
      this.#filesIn("pack"),
      this.#filesIn("17"),
      // The config is as old as the mirror.
      stat(join(this.#dir, STAMP)).catch(() => stat(join(this.#dir, "config"))),
    ]);
    return (
      packs.filter(isPack).length >= MAX_PACKS ||
      loose.length > MAX_LOOSE_IN_FOLDER ||
      Date.now() - last.mtimeMs > COLLECT_EVERY_MS
    );
  }

  /**
   * Removes what a killed repack left, and dates every object outside the cruft pack to now. git counts an object's
   * 30 days from its file's time, and would at once drop an old commit whose branch went a moment ago.
   */
  async #prepare(): Promise<void> {
    const now = new Date();
    const packFiles = await this.#filesIn("pack");
    for (const file of packFiles.filter((path) => /[\\/]\.tmp-[^\\/]*$/.test(path))) await rm(file, { force: true });
    const files = packFiles.filter((path) => isPack(path) && !packFiles.includes(path.replace(/pack$/, "mtimes")));
    for (const folder of await readdir(join(this.#dir, "objects"))) {
      if (/^[0-9a-f]{2}$/.test(folder)) files.push(...(await this.#filesIn(folder)));
    }
    for (const file of files) {
      await utimes(file, now, now).catch((error) => {
        // A fetch renames its temporary files.
        if (error.code !== "ENOENT") throw error;
      });
    }
  }

  async #filesIn(objectFolder: string): Promise<string[]> {
    const folder = join(this.#dir, "objects", objectFolder);
    return (await readdir(folder).catch(() => [])).map((name) => join(folder, name));
  }
}

function isPack(path: string): boolean {
  return path.endsWith(".pack");
}
