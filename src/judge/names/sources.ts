import { LRUCache } from "lru-cache";
import { MEGABYTE } from "../../base/batch.js";
import { counting, PARSED } from "../../base/cache-counts.js";
import { zip } from "../../base/collections.js";
import { decodeBlob } from "../../base/text.js";
import type { KeptTexts } from "../../code/analysis/session.js";
import { isReadable, type Sources, type Unreadable } from "../../code/analysis/session.js";
import type { Facts } from "../../code/facts.js";
import { sizeOfFacts, unpackFacts } from "../../code/packed-facts.js";
import type { Parse } from "../../code/parse.js";
import type { Objects } from "../../git/index.js";
import { missingObjects } from "../../git/index.js";
import { LIMITS } from "../../model/limits.js";

const TOO_LARGE: Unreadable = { unreadable: "too_large" };
const UNPARSABLE: Unreadable = { unreadable: "unparsable" };
const MINIFIED_LINE_BYTES = 1000;
const BLOBS_AT_ONCE = 200;

/** Texts and facts by blob id. They hold for every repository and every shadow, so one process has one of these. */
export class BlobCache {
  hasGivenUp = false;
  readonly texts = new LRUCache<string, string | Unreadable>({
    maxSize: 12 * MEGABYTE,
    sizeCalculation: (text) => 100 + (isReadable(text) ? text.length : 0),
  });
  readonly facts = new LRUCache<string, Facts | Unreadable>({
    maxSize: 40 * MEGABYTE,
    sizeCalculation: (facts) => 100 + (isReadable(facts) ? sizeOfFacts(facts) : 0),
  });

  constructor(
    readonly parse: Parse,
    readonly kept?: KeptTexts,
  ) {}
}

/** Reads what the cache lacks from one shadow. Reads that are asked for in one turn share one git call. */
export class BlobSources implements Sources {
  readonly #running = new Map<string, Promise<unknown>>();
  #batch: { blobs: string[]; texts: Promise<Map<string, string | Unreadable | undefined>> } | undefined;

  constructor(
    private readonly objects: Objects,
    private readonly cache: BlobCache,
  ) {}

  /** A parse has given up, perhaps only because the machine was busy, so what rests on facts is not for keeping. */
  get hasGivenUp(): boolean {
    return this.cache.hasGivenUp;
  }

  get kept(): KeptTexts | undefined {
    return this.cache.kept;
  }

  text(blob: string): string | Unreadable | Promise<string | Unreadable> {
    return counting("text", this.cache.texts.get(blob)) ?? this.#once(blob, this.cache.texts, () => this.#read(blob));
  }

  facts(blob: string, extension: string): Facts | Unreadable | Promise<Facts | Unreadable> {
    const parse = async () => {
      const kept = this.kept?.get(blob + extension);
      if (kept) return unpackFacts(kept);
      const text = await this.text(blob);
      if (!isReadable(text)) return text;
      PARSED.characters += text.length;
      const facts = await this.cache.parse(text, extension, (packed) => this.kept?.set(blob + extension, packed));
      this.cache.hasGivenUp ||= !facts;
      return facts ?? UNPARSABLE;
    };
    return (
      counting("facts", this.cache.facts.get(blob + extension)) ?? this.#once(blob + extension, this.cache.facts, parse)
    );
  }

  /** Resolves once the parse has begun. Facts that are on disk stay there, since what was made of them may be known too. */
  async parseAhead(blob: string, extension: string): Promise<void> {
    const key = blob + extension;
    if (this.cache.facts.has(key) || this.kept?.has(key)) return;
    await this.text(blob);
    // Whoever needs the facts meets the failure.
    Promise.resolve(this.facts(blob, extension)).catch(() => {});
  }

  #once<T extends {}>(key: string, cache: LRUCache<string, T>, load: () => Promise<T>): Promise<T> {
    if (!this.#running.has(key)) {
      const keep = (value: T) => (cache.set(key, value) && value) as T;
      this.#running.set(
        key,
        load()
          .then(keep)
          .finally(() => this.#running.delete(key)),
      );
    }
    return this.#running.get(key) as Promise<T>;
  }

  async #read(blob: string): Promise<string | Unreadable> {
    if (!this.#batch || this.#batch.blobs.length >= BLOBS_AT_ONCE) {
      const blobs: string[] = [];
      const texts = new Promise((resolve) => setImmediate(resolve)).then(() => {
        if (this.#batch?.blobs === blobs) this.#batch = undefined;
        return this.#readAll(blobs);
      });
      this.#batch = { blobs, texts };
    }
    this.#batch.blobs.push(blob);
    const text = (await this.#batch.texts).get(blob);
    if (text === undefined) throw missingObjects(`cannot read blob ${blob}`);
    return text;
  }

  async #readAll(blobs: string[]): Promise<Map<string, string | Unreadable | undefined>> {
    const contents = await this.objects.blobsOrSizes(blobs, LIMITS.analysedFileBytes);
    return new Map(
      zip(blobs, contents).map(([blob, content]) => [
        blob,
        typeof content === "number" || (content && isMinified(content))
          ? TOO_LARGE
          : content && (decodeBlob(content) ?? UNPARSABLE),
      ]),
    );
  }
}

/** Such a file is nearly all tokens, and costs far more than its size suggests. */
function isMinified(content: Buffer): boolean {
  if (content.length <= LIMITS.minifiedFileBytes) return false;
  let lines = 1;
  for (let at = content.indexOf(10); at >= 0; at = content.indexOf(10, at + 1)) lines++;
  return content.length / lines > MINIFIED_LINE_BYTES;
}
