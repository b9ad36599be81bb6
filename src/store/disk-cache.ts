import { setImmediate as nextTurn } from "node:timers/promises";
import { promisify } from "node:util";
import { deflate, deflateSync, inflateSync } from "node:zlib";
import { MEGABYTE } from "../base/batch.js";
import { CacheFile } from "./cache-file.js";

const MAX_BYTES = 256 * MEGABYTE;
/** A longer text is not kept, since one entry cannot be written in slices. */
const MAX_ENTRY_CHARS = 4 * MEGABYTE;
/** While this much waits to be written, new entries are not kept. */
const MAX_UNWRITTEN_CHARS = 64 * MEGABYTE;
const WRITE_AFTER_MS = 200;
/** One turn of the event loop compresses for this long, or this many entries, and then writes them. */
const SLICE_MS = 3;
const SLICE_ENTRIES = 64;
/** A longer text is compressed off the main thread. For a shorter one, handing it over costs about as much. */
const INLINE_CHARS = 32 * 1024;
/** When a new file fails too, as on a full disk, the cache is not used for this long. */
const REST_MS = 10_000;

const FASTEST = { level: 1 };
const deflateAside = promisify(deflate);

/**
 * Texts by key, on disk beside the database, so that a restart need not work them out again. It is disposable: whatever
 * goes wrong with it costs only time. The oldest entries go first.
 */
export class DiskCache {
  #file: CacheFile | undefined;
  readonly #unwritten = new Map<string, string>();
  #unwrittenChars = 0;
  /** Set from when a write is planned until nothing is left to write. */
  #timer: NodeJS.Timeout | undefined;
  #restsUntil = Number.NEGATIVE_INFINITY;
  #closed = false;

  /** Entries that were made under another `version` are dropped. */
  constructor(
    private readonly path: string,
    private readonly version: number,
    private readonly maxBytes = MAX_BYTES,
  ) {
    this.#attempt(() => {});
  }

  /** An entry that is there may still prove damaged. */
  has(key: string): boolean {
    return this.#unwritten.has(key) || this.#attempt((file) => file.has(key)) === true;
  }

  get(key: string): string | undefined {
    return (
      this.#unwritten.get(key) ??
      this.#unpack(
        key,
        this.#attempt((file) => file.read(key)),
      )
    );
  }

  set(key: string, text: string): void {
    this.#forget(key);
    if (this.#closed || text.length > MAX_ENTRY_CHARS || this.#unwrittenChars > MAX_UNWRITTEN_CHARS) return;
    this.#unwritten.set(key, text);
    this.#unwrittenChars += text.length;
    this.#timer ??= setTimeout(() => void this.#writeInSlices(), WRITE_AFTER_MS).unref();
  }

  /** Writes what waits, so that it outlives a kill. */
  flush(): void {
    while (this.#unwritten.size > 0) this.#writeSlice(Number.POSITIVE_INFINITY);
  }

  close(): void {
    clearTimeout(this.#timer);
    this.flush();
    this.#closed = true;
    this.#release();
  }

  /** zlib's checksum shows an entry that was damaged, and this label one that is misplaced or from another version. */
  #labelOf(key: string): string {
    return `${this.version} ${key.length} ${key}`;
  }

  #unpack(key: string, stored: Buffer | undefined): string | undefined {
    const label = this.#labelOf(key);
    try {
      const text = stored && inflateSync(stored, { chunkSize: 64 + stored.length * 6 }).toString();
      return text?.startsWith(label) ? text.slice(label.length) : undefined;
    } catch {
      return undefined;
    }
  }

  async #writeInSlices(): Promise<void> {
    // A map's iterator skips what is deleted meanwhile, and reaches what is added.
    for (const [key, text] of this.#unwritten) {
      if (text.length <= INLINE_CHARS) {
        this.#writeSlice(INLINE_CHARS);
        await nextTurn();
        continue;
      }
      const packed = await deflateAside(this.#labelOf(key) + text, FASTEST).catch(() => undefined);
      if (this.#unwritten.get(key) !== text) continue;
      this.#forget(key);
      if (packed) this.#write([[key, packed]]);
    }
    this.#timer = undefined;
  }

  /** Writes the first entries that wait, up to one that is longer than `maxChars`. */
  #writeSlice(maxChars: number): void {
    const until = performance.now() + SLICE_MS;
    const entries: [string, Buffer][] = [];
    for (const [key, text] of this.#unwritten) {
      if (text.length > maxChars) break;
      entries.push([key, deflateSync(this.#labelOf(key) + text, FASTEST)]);
      this.#forget(key);
      if (entries.length >= SLICE_ENTRIES || performance.now() > until) break;
    }
    this.#write(entries);
  }

  #write(entries: [string, Buffer][]): void {
    this.#attempt((file) => {
      if (!file.isInPlace) throw new Error(`${this.path} was deleted or replaced`);
      file.write(entries, this.maxBytes);
    });
  }

  #forget(key: string): void {
    this.#unwrittenChars -= this.#unwritten.get(key)?.length ?? 0;
    this.#unwritten.delete(key);
  }

  /** After a failure the file is removed, and `work` is tried on a new one. */
  #attempt<T>(work: (file: CacheFile) => T): T | undefined {
    if (this.#closed || performance.now() < this.#restsUntil) return undefined;
    for (let tries = 0; tries < 2; tries++) {
      try {
        this.#file ??= new CacheFile(this.path, this.version);
        return work(this.#file);
      } catch {
        this.#discard();
      }
    }
    this.#restsUntil = performance.now() + REST_MS;
    return undefined;
  }

  #discard(): void {
    this.#release();
    try {
      CacheFile.remove(this.path);
    } catch {
      // What cannot be removed fails again, and is then not used.
    }
  }

  #release(): void {
    this.#file?.close();
    this.#file = undefined;
  }
}
