import { pace } from "../../base/pace.js";
import type { Facts } from "../facts.js";

/** Why a file gave no text or no facts. */
export type Unreadable = { unreadable: "too_large" | "unparsable" };

export function isReadable<T>(content: T | Unreadable | undefined): content is T {
  return content !== undefined && !(typeof content === "object" && content !== null && "unreadable" in content);
}

/** Texts that outlive the process. It may lose any of them. */
export interface KeptTexts {
  has(key: string): boolean;
  get(key: string): string | undefined;
  set(key: string, text: string): void;
}

/** Blobs and their facts. Each gives the content itself when it is cached, and rejects when git or a parser fails. */
export interface Sources {
  kept?: KeptTexts;
  text(blob: string): string | Unreadable | Promise<string | Unreadable>;
  facts(blob: string, extension: string): Facts | Unreadable | Promise<Facts | Unreadable>;
}

/** Thrown by a read that has to wait. It is no Error, since a stack trace would cost more than the work that it interrupts. */
const NOT_LOADED = Symbol("not loaded");

/** Lets analysis be written as if every file were in memory: what it misses is loaded in one batch, and it runs again. */
export class Session {
  hasMetUnparsable = false;
  /** Held here so that no cache can drop a file between its loading and its use. */
  readonly #loaded = new Map<string, unknown>();
  readonly #loading = new Map<string, Promise<unknown>>();

  constructor(private readonly sources: Sources) {}

  text(blob: string): string | Unreadable {
    return this.#read(blob, () => this.sources.text(blob));
  }

  /** Undefined where git cannot give it, as for an earlier version that is pruned, or was never fetched. */
  textIfAny(blob: string): string | Unreadable | undefined {
    return this.#read(`?${blob}`, () => {
      const text = this.sources.text(blob);
      return text instanceof Promise ? text.catch(() => undefined) : text;
    });
  }

  facts(blob: string, extension: string): Facts | Unreadable {
    const facts = this.#read(blob + extension, () => this.sources.facts(blob, extension));
    this.hasMetUnparsable ||= !isReadable(facts) && facts.unreadable === "unparsable";
    return facts;
  }

  /** `work` must have no effect that running it twice would spoil. */
  async map<Item, Result>(items: readonly Item[], work: (item: Item) => Result): Promise<Result[]> {
    const results = new Array<Result>(items.length);
    let waiting = items.map((_, index) => index);
    while (waiting.length > 0) {
      const again: number[] = [];
      for (const index of waiting) {
        const pause = pace();
        if (pause) await pause;
        const attempt = () => {
          results[index] = work(items[index] as Item);
        };
        if (!completes(attempt)) again.push(index);
      }
      if (again.length > 0) await Promise.all(this.#loading.values());
      waiting = again;
    }
    return results;
  }

  async run<Result>(work: () => Result): Promise<Result> {
    return (await this.map([undefined], work))[0] as Result;
  }

  #read<T>(key: string, get: () => T | Promise<T>): T {
    if (this.#loaded.has(key)) return this.#loaded.get(key) as T;
    if (this.#loading.has(key)) throw NOT_LOADED;
    const content = get();
    if (!(content instanceof Promise)) {
      this.#loaded.set(key, content);
      return content;
    }
    const loading = content.then((value) => {
      this.#loaded.set(key, value);
      this.#loading.delete(key);
    });
    // A failure stays in the map, and is thrown to whoever waits next.
    loading.catch(() => {});
    this.#loading.set(key, loading);
    throw NOT_LOADED;
  }
}

function completes(work: () => void): boolean {
  try {
    work();
    return true;
  } catch (thrown) {
    if (thrown !== NOT_LOADED) throw thrown;
    return false;
  }
}

/** Like `map`, but asks for what every item misses before it waits, so that they load together. */
export function mapAll<Item, Result>(items: readonly Item[], work: (item: Item) => Result): Result[] {
  const results: Result[] = [];
  for (const item of items) completes(() => void results.push(work(item)));
  if (results.length < items.length) throw NOT_LOADED;
  return results;
}
