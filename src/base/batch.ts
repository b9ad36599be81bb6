import { availableParallelism } from "node:os";
import { LRUCache } from "lru-cache";
import pLimit from "p-limit";
import { type Attempt, asDeconflictError, failed } from "../model/errors.js";
import { counting } from "./cache-counts.js";
import { zip } from "./collections.js";

/** Answers many items with one git process, in order. It may answer only the first few. */
export type Batch<Item, Value> = (items: Item[]) => Promise<Attempt<Value>[]>;

/**
 * Answers every item. One bad item ends a git batch, so a batch that throws is halved until the item stands alone.
 * A time-out fails the whole batch instead: halving it would multiply the wait.
 */
export async function isolating<Item, Value>(items: Item[], batch: Batch<Item, Value>): Promise<Attempt<Value>[]> {
  const answers: Attempt<Value>[] = [];
  while (answers.length < items.length) {
    const rest = items.slice(answers.length);
    try {
      answers.push(...(await batch(rest)));
    } catch (thrown) {
      const error = asDeconflictError(thrown);
      if (rest.length === 1 || error.code === "timeout") return [...answers, ...rest.map(() => error)];
      const half = rest.length >> 1;
      answers.push(...(await isolating(rest.slice(0, half), batch)), ...(await isolating(rest.slice(half), batch)));
    }
  }
  return answers;
}

/** Spreads a long batch over the cores, in pieces short enough for the time limit and for other requests to get a turn. */
export async function inChunks<Item, Value>(
  items: Item[],
  size: { min: number; max: number },
  batch: Batch<Item, Value>,
): Promise<Attempt<Value>[]> {
  const cores = availableParallelism();
  const length = Math.min(size.max, Math.max(size.min, Math.ceil(items.length / cores)));
  const chunks = Array.from({ length: Math.ceil(items.length / length) }, (_, n) =>
    items.slice(n * length, (n + 1) * length),
  );
  const limit = pLimit(cores);
  return (await Promise.all(chunks.map((chunk) => limit(() => isolating(chunk, batch))))).flat();
}

export interface CacheOptions<Item, Value> {
  key(item: Item): string;
  /** Must answer every item. */
  compute: Batch<Item, Value>;
  /** Roughly, in bytes. */
  sizeOf(value: Value): number;
  maxBytes: number;
}

/** A bounded cache that computes its misses in one batch, shares work in progress, and never keeps a failure. */
export class BatchCache<Item, Value extends object> {
  readonly #done: LRUCache<string, Value>;
  readonly #running = new Map<string, Promise<Map<string, Attempt<Value>>>>();

  constructor(private readonly options: CacheOptions<Item, Value>) {
    this.#done = new LRUCache({
      maxSize: options.maxBytes,
      sizeCalculation: (value, key) => key.length + Math.ceil(options.sizeOf(value)),
    });
  }

  /** What is known already. */
  peek(item: Item): Value | undefined {
    return this.#done.get(this.options.key(item));
  }

  async one(item: Item): Promise<Attempt<Value>> {
    return (await this.many([item]))[0] as Attempt<Value>;
  }

  async many(items: readonly Item[]): Promise<Attempt<Value>[]> {
    const keys = items.map((item) => this.options.key(item));
    const known = keys.map((key) => counting("git", this.#done.get(key)));
    if (!known.includes(undefined)) return known as Value[];
    const missing = new Map<string, Item>();
    const awaited = new Set<Promise<Map<string, Attempt<Value>>>>();
    for (const [index, key] of keys.entries()) {
      if (known[index]) continue;
      const running = this.#running.get(key);
      if (running) awaited.add(running);
      else missing.set(key, items[index] as Item);
    }
    if (missing.size > 0) {
      const running = this.#compute(missing);
      for (const key of missing.keys()) this.#running.set(key, running);
      awaited.add(running);
    }
    const found = new Map((await Promise.all(awaited)).flatMap((answers) => [...answers]));
    return keys.map((key, index) => known[index] ?? (found.get(key) as Attempt<Value>));
  }

  async #compute(missing: Map<string, Item>): Promise<Map<string, Attempt<Value>>> {
    const keys = [...missing.keys()];
    const values = await this.options
      .compute([...missing.values()])
      .catch((error) => keys.map(() => asDeconflictError(error)));
    for (const key of keys) this.#running.delete(key);
    const answers = new Map(zip(keys, values));
    for (const [key, value] of answers) if (!failed(value)) this.#done.set(key, value);
    return answers;
  }
}

export const MEGABYTE = 1024 * 1024;
