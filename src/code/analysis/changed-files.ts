import { LRUCache } from "lru-cache";
import { pace } from "../../base/pace.js";
import type { TreeChange } from "./change.js";
import { isReadable, type Sources, type Unreadable } from "./session.js";
import { IN_CONFLICT } from "./snapshot.js";

/** One file's text before and after a change; undefined where there is no such file. */
export interface TextChange {
  path: string;
  before: string | undefined;
  after: string | undefined;
  /** The same two, as blob ids. */
  blobs: [before: string | undefined, after: string | undefined];
}

const CACHE_BYTES = 4 * 1024 * 1024;

/** Remembers what a rule makes of a file's two versions. */
export class ChangedFiles<Summary extends object> {
  readonly #known = new LRUCache<string, { summary: Summary | undefined }>({
    maxSize: CACHE_BYTES,
    sizeCalculation: (known, key) => key.length + 2 * JSON.stringify(known).length,
  });

  constructor(
    private readonly sources: Sources,
    private readonly summarise: (file: TextChange) => Summary | undefined | Promise<Summary | undefined>,
  ) {}

  /** Undefined for a file in conflict. */
  async read(change: TreeChange, path: string): Promise<Summary | Unreadable | undefined> {
    const blobs: TextChange["blobs"] = [change.before.blob(path), change.after.blob(path)];
    if (blobs.includes(IN_CONFLICT)) return undefined;
    const key = `${blobs} ${path}`;
    const known = this.#known.get(key);
    if (known) return known.summary;
    const [before, after] = await Promise.all(blobs.map((blob) => blob && this.sources.text(blob)));
    if (before !== undefined && !isReadable(before)) return before;
    if (after !== undefined && !isReadable(after)) return after;
    await pace();
    // A copy, since slices would keep the whole file in memory.
    const summary = structuredClone(await this.summarise({ path, before, after, blobs }));
    this.#known.set(key, { summary });
    return summary;
  }
}
