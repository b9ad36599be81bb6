import { chmod, lstat, mkdir, readFile, rename, symlink, unlink, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { unlessAborted } from "../../base/abort.js";
import { slices, zip } from "../../base/collections.js";
import type { TreeFiles } from "../job.js";
import { overLimit } from "./disk.js";
import { Folder, isWithin, type PathKey, parentsOf, removeAll, stampOf, writeEach } from "./folder.js";
import { AREAS, FOLDER, MADE, type PathSource, type WorkspaceLayout, withMade } from "./layout.js";
import { RUN_LIMITS } from "./limits.js";
import { type Pace, paceOf } from "./pace.js";

const FOLDER_MODE = 0o755;

/** What the next command must find. */
export interface WorkspaceTarget {
  files: TreeFiles;
  layout: WorkspaceLayout;
  kept: PathKey[];
  /** The report, which only the command itself may write. */
  absent?: PathKey;
  maxBytes: number;
}

interface SavedState {
  setupKey?: string;
  made: [PathKey, PathSource][];
  placed: [PathKey, [PathSource, string]][];
}

/**
 * A folder that moves from tree to tree, for one command at a time. Nothing on record is believed until the file's
 * stamp confirms it, so the same step undoes a run and repairs what a kill has left.
 */
export class Workspace {
  /** All that a command can reach. */
  readonly live: Folder;
  /** Names the `setup` whose work is held. */
  setupKey: string | undefined;
  /** A copy of what `setup` made. */
  readonly #spare: Folder;
  readonly #trash: Folder;
  readonly #stateFile: string;
  #made: WorkspaceLayout = new Map();
  /** Each file that belongs, with its stamp from before any command could change it. */
  #placed = new Map<PathKey, [PathSource, string]>();
  #isOpen = false;

  constructor(private readonly dir: string) {
    this.live = new Folder(join(dir, "live"));
    this.#spare = new Folder(join(dir, "setup"));
    this.#trash = new Folder(join(dir, "trash"));
    this.#stateFile = join(dir, "state.json");
  }

  async open(): Promise<void> {
    const stats = await lstat(this.live.path).catch(() => undefined);
    if (!stats?.isDirectory()) await this.discard();
    await mkdir(this.live.path, { recursive: true, mode: 0o700 });
    if (stats?.isDirectory() && !this.#isOpen) {
      try {
        const { setupKey, made, placed }: SavedState = JSON.parse(await readFile(this.#stateFile, "utf8"));
        [this.setupKey, this.#made, this.#placed] = [setupKey, new Map(made), new Map(placed)];
      } catch {
        // With no record, everything is written anew.
      }
    }
    this.#isOpen = true;
  }

  /** A record that is out of date only costs some writes, so this is not needed after every run. */
  async save(): Promise<void> {
    if (!this.#isOpen) return;
    const state: SavedState = { setupKey: this.setupKey, made: [...this.#made], placed: [...this.#placed] };
    await writeFile(`${this.#stateFile}.new`, JSON.stringify(state));
    await rename(`${this.#stateFile}.new`, this.#stateFile);
  }

  async discard(): Promise<void> {
    [this.setupKey, this.#made, this.#placed, this.#isOpen] = [undefined, new Map(), new Map(), false];
    await removeAll(this.#stateFile);
    await removeAll(this.dir);
  }

  async forgetSetup(): Promise<void> {
    [this.setupKey, this.#made] = [undefined, new Map()];
    await this.save();
    await removeAll(this.#spare.path);
  }

  /** Takes all that is new since the last `moveTo` for the work of `setup`. */
  async recordSetup(setupKey: string, { layout, kept }: WorkspaceTarget, signal: AbortSignal): Promise<void> {
    const pace = paceOf(signal);
    const made: WorkspaceLayout = new Map();
    const stamps = new Map<PathKey, string>();
    await this.live.walk(async (key, stats) => {
      if (![AREAS.tree, AREAS.home].some((area) => isWithin(key, area)) || isKept(key, kept)) return false;
      const isFile = stats.isFile() || stats.isSymbolicLink();
      const isNew = isFile ? this.#placed.get(key)?.[1] !== stampOf(stats) : layout.get(key) !== FOLDER;
      if (stats.isDirectory()) await this.#unlock(key, stats.mode);
      if (isNew && (isFile || stats.isDirectory())) {
        for (const parent of parentsOf(key)) made.set(parent, FOLDER);
        made.set(key, isFile ? MADE : FOLDER);
        if (isFile) stamps.set(key, stampOf(stats));
      }
      return true;
    }, pace);
    await mkdir(this.#spare.path);
    for (const [key, source] of made) if (source === FOLDER) await mkdir(this.#spare.at(key));
    await writeEach([...stamps.keys()], (key) => this.live.copyTo(this.#spare, key), pace);
    for (const [key, stamp] of stamps) this.#placed.set(key, [MADE, stamp]);
    [this.setupKey, this.#made] = [setupKey, made];
    await this.save();
  }

  /** Leaves exactly the tree, what `setup` made and the kept paths, and writes only what differs. */
  async moveTo(target: WorkspaceTarget, signal: AbortSignal): Promise<void> {
    const pace = paceOf(signal);
    const missing = await withMade(target.layout, this.#made, pace);
    if (target.absent && missing.get(target.absent) !== FOLDER) missing.delete(target.absent);
    await this.#prune(missing, target, pace);

    const [copies, blobs]: [PathKey[], [PathKey, PathSource][]] = [[], []];
    for (const [key, source] of missing) {
      await pace();
      // Not recursive, so it fails on a link that a file system takes for the same name.
      if (source === FOLDER) await mkdir(this.live.at(key), FOLDER_MODE);
      else if (source === MADE) copies.push(key);
      else blobs.push([key, source]);
    }
    // After a kill, a file of the tree under a kept path must not pass for a cache.
    const amidKept = blobs.filter(([key]) => isKept(key, target.kept));
    for (const [key, source] of amidKept) this.#placed.set(key, [source, ""]);
    if (amidKept.length > 0) await this.save();

    await writeEach(copies, (key) => this.#spare.copyTo(this.live, key).then(() => this.#note(key, MADE)), pace);
    await this.#writeBlobs(blobs, target, signal);
    await this.#letClockTick();
  }

  /** Removes what does not belong, and takes what is already right out of `missing`. */
  async #prune(missing: WorkspaceLayout, { kept, absent }: WorkspaceTarget, pace: Pace): Promise<void> {
    const wereAmidKept = kept.length > 0 ? [...this.#placed.keys()].filter((key) => isKept(key, kept)) : [];
    const [towardsKept, towardsStale] = [kept, absent ? [...wereAmidKept, absent] : wereAmidKept].map(
      (keys) => new Set(keys.flatMap(parentsOf)),
    );
    const placed = new Map<PathKey, [PathSource, string]>();
    let trashed = 0;
    await removeAll(this.#trash.path);
    await this.live.walk(async (key, stats) => {
      const [source, known] = [missing.get(key), this.#placed.get(key)];
      const stays = source === undefined && key !== absent && isKept(key, kept);
      if (!stats.isDirectory()) {
        if (known && known[0] === source && known[1] === stampOf(stats)) {
          placed.set(key, known);
          missing.delete(key);
        } else if (known || !stays) await unlink(this.live.at(key));
        return false;
      }
      await this.#unlock(key, stats.mode);
      if (source === FOLDER) return missing.delete(key);
      if (source === undefined && key !== absent && towardsKept?.has(key)) return true;
      if (stays) return towardsStale?.has(key) === true;
      if (trashed === 0) await mkdir(this.#trash.path);
      await rename(this.live.at(key), this.#trash.at(String(trashed++)));
      return false;
    }, pace);
    this.#placed = placed;
    if (trashed > 0) await removeAll(this.#trash.path);
  }

  async #writeBlobs(blobs: [PathKey, PathSource][], { files, maxBytes }: WorkspaceTarget, signal: AbortSignal) {
    const pace = paceOf(signal);
    let written = 0;
    for (const batch of slices(blobs, RUN_LIMITS.readBatch)) {
      const oids = batch.map(([, source]) => source.slice(source.indexOf(" ") + 1));
      const contents = await unlessAborted(files.read(oids), signal);
      for (const content of contents) written += content.length;
      if (written > maxBytes) throw overLimit(maxBytes);
      const write = async ([[key, source], content]: [[PathKey, PathSource], Buffer]) => {
        const mode = source.startsWith("100755") ? 0o755 : 0o644;
        if (source.startsWith("120000")) await symlink(content, this.live.at(key));
        else await writeFile(this.live.at(key), content, { flag: "wx", mode });
        await this.#note(key, source);
      };
      await writeEach(zip(batch, contents), write, pace);
    }
  }

  async #note(key: PathKey, source: PathSource): Promise<void> {
    this.#placed.set(key, [source, stampOf(await lstat(this.live.at(key)))]);
  }

  async #unlock(folder: PathKey, mode: number): Promise<void> {
    if ((mode & 0o777) !== FOLDER_MODE) await chmod(this.live.at(folder), FOLDER_MODE);
  }

  /** File times are coarse, and a change within the tick of a stamp would not show. */
  async #letClockTick(): Promise<void> {
    const now = async () => {
      await chmod(this.live.path, 0o700);
      return (await lstat(this.live.path)).ctimeMs;
    };
    const start = await now();
    for (let wait = 1; wait < 4000 && (await now()) === start; wait *= 2) await sleep(wait);
  }
}

function isKept(key: PathKey, kept: PathKey[]): boolean {
  return kept.some((path) => isWithin(key, path));
}
