import type { FSWatcher } from "node:fs";
import { existsSync, watch } from "node:fs";
import { readdir, statfs } from "node:fs/promises";
import { basename, join } from "node:path";
import { decodePath, encodePath } from "./bytes.js";
import type { LinkedWorktree } from "./worktree-list.js";

/** File systems on which another machine's writes raise no event: NFS, SMB, CIFS, SMB2, FUSE, 9P, Ceph and VirtualBox's. */
const SHARED_FILE_SYSTEMS = [0x6969, 0x517b, 0xff534d42, 0xfe534d42, 0x65735546, 0x01021997, 0x00c36400, 0x786f4256];
/** Linux drops events past 16,384 unread ones, and Node does not say so. Half as many in one turn count as a loss. */
const BURST = 8192;

const open = new Set<TreeWatcher>();
let eventsThisTurn = 0;

function countEvent(): void {
  if (eventsThisTurn++ === 0) setImmediate(() => (eventsThisTurn = 0)).unref();
  if (eventsThisTurn === BURST) for (const watcher of open) watcher.startOver();
}

/**
 * Tells whether a worktree may have changed. It takes no lock and writes nothing. On Linux it watches each folder that
 * git does not ignore, and the kernel queues an event before the write returns, so silence proves that nothing changed.
 * Elsewhere an event is only a hint.
 */
export class TreeWatcher {
  hasChanged = true;
  /** False once silence has stopped being proof. */
  isReliable = process.platform === "linux";
  readonly #folders = new Map<string, FSWatcher>();
  #others: FSWatcher[] = [];
  /** The folders whose entries must be listed again. */
  readonly #stale = new Set([""]);
  /** The folders that git ignored when it was last asked, or has not answered for yet. */
  readonly #unwatched = new Set<string>();

  constructor(
    private readonly worktree: LinkedWorktree,
    private readonly onChange: () => void,
  ) {
    open.add(this);
  }

  /** Watches every folder that has appeared. Call it before reading the files. `ignoredAmong` asks git. */
  async cover(ignoredAmong: (folders: string[]) => Promise<Set<string>>): Promise<void> {
    const { path, gitDir } = this.worktree;
    const replaced = this.#others;
    this.#others = [gitDir, join(gitDir, "reftable")].flatMap((dir) => this.#watch(dir, () => this.#changed()) ?? []);
    for (const watcher of replaced) watcher.close();
    if (process.platform !== "linux") {
      const whole = this.#folders.get("") ?? this.#watch(path, () => this.#changed(), true);
      return void (whole && this.#folders.set("", whole));
    }
    // A submodule's commit changes inside its own repository, which is not watched.
    if (SHARED_FILE_SYSTEMS.includes((await statfs(path)).type >>> 0) || existsSync(join(path, ".gitmodules")))
      this.isReliable = false;

    if (!this.#folders.has("")) this.#stale.add("");
    let found = [...this.#unwatched];
    do {
      const listed = [...this.#stale];
      this.#stale.clear();
      found = [...new Set([...found, ...(await Promise.all(listed.map((folder) => this.#enter(folder)))).flat()])];
      for (const folder of found) this.#unwatched.add(folder);
      const ignored = found.length > 0 ? await ignoredAmong(found) : new Set();
      const wanted = found.filter((folder) => !ignored.has(folder));
      // Folders that never stop appearing are left for the next reading, which their events have asked for.
      if (wanted.length === 0) return;
      for (const folder of wanted) {
        this.#unwatched.delete(folder);
        this.#stale.add(folder);
      }
      found = [];
    } while (open.has(this));
  }

  startOver(): void {
    this.#forget("");
    this.#stale.add("");
    this.#changed();
  }

  close(): void {
    open.delete(this);
    this.#forget("");
    for (const watcher of this.#others) watcher.close();
  }

  /** Watches a folder, and returns those below it that are not watched yet. */
  async #enter(folder: string): Promise<string[]> {
    const path = join(this.worktree.path, folder);
    const watcher = this.#folders.get(folder) ?? this.#watch(path, (kind, name) => this.#heard(folder, kind, name));
    if (!watcher) return [];
    this.#folders.set(folder, watcher);
    const entries = await readdir(encodePath(path), { withFileTypes: true, encoding: "buffer" }).catch(() => []);
    const names = entries.map((entry) => decodePath(entry.name));
    if (folder !== "" && names.includes(".git")) return [];
    const below = names.filter((name, index) => name !== ".git" && entries[index]?.isDirectory());
    return below.map((name) => join(folder, name)).filter((child) => !this.#folders.has(child));
  }

  #heard(folder: string, kind: string, name: string): void {
    if (kind === "rename") {
      // A folder that was replaced needs a new watch, although its path is the same.
      const child = folder === "" && name === basename(this.worktree.path) ? "" : join(folder, name);
      if (this.#folders.has(child)) this.#forget(child);
      this.#unwatched.delete(child);
      this.#stale.add(folder);
    }
    this.#changed();
  }

  #forget(folder: string): void {
    for (const [path, watcher] of this.#folders) {
      if (folder !== "" && path !== folder && !path.startsWith(`${folder}/`)) continue;
      watcher.close();
      this.#folders.delete(path);
    }
  }

  #changed(): void {
    this.hasChanged = true;
    this.onChange();
  }

  #watch(path: string, heard: (kind: string, name: string) => void, recursive = false): FSWatcher | undefined {
    if (!open.has(this)) return undefined;
    try {
      return watch(encodePath(path), { persistent: false, recursive, encoding: "buffer" }, (kind, name) => {
        countEvent();
        heard(kind, name ? decodePath(name) : "");
      }).on("error", () => this.startOver());
    } catch (error) {
      // Any other cause, such as having run out of watches, leaves a folder unheard.
      if (!["ENOENT", "ENOTDIR"].includes((error as NodeJS.ErrnoException).code ?? "")) this.isReliable = false;
      return undefined;
    }
  }
}
