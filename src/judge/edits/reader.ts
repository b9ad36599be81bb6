import { LRUCache } from "lru-cache";
import { BatchCache, MEGABYTE } from "../../base/batch.js";
import { perOwner } from "../../base/collections.js";
import { decodeBlob } from "../../base/text.js";
import type { ConfigNode } from "../../code/settings.js";
import { type ConfigEntry, parseConfig } from "../../code/settings.js";
import { conflictsOnlyInFormatting } from "../../code/text/merge.js";
import { readSource, type TokenizedText } from "../../code/text/source.js";
import { type Trace, traceLines } from "../../code/text/trace.js";
import type { Engine, Objects } from "../../git/index.js";
import { orThrow } from "../../model/errors.js";
import { LIMITS } from "../../model/limits.js";
import type { Text, Version } from "./edit.js";

/** Roughly what a byte of text grows to once it is parsed. */
const PARSED_BYTES = 12;

type KeyFinder = () => Promise<ConfigEntry[] | undefined>;

/** An engine's reader, whose caches end with it. */
export const readerOf = perOwner((engine: Engine) => new Reader(engine.objects));

/** Reads versions of files as text, lines and settings, and remembers them by blob id. */
export class Reader {
  readonly #texts = new BatchCache<string, { text?: string }>({
    key: (oid) => oid,
    compute: async (oids) =>
      (await this.objects.blobs(oids, LIMITS.quotedFileBytes)).map((blob) => ({ text: blob && decodeBlob(blob) })),
    sizeOf: ({ text = "" }) => 100 + text.length * 2,
    maxBytes: 8 * MEGABYTE,
  });
  readonly #sources = new Memo<TokenizedText>(16 * MEGABYTE);
  readonly #configs = new Memo<ConfigNode[] | undefined>(16 * MEGABYTE);
  readonly #traces = new Memo<Trace>(4 * MEGABYTE);
  readonly #merges = new Memo<boolean>(MEGABYTE);
  readonly #keysSet = new BatchCache<{ id: string; find: KeyFinder }, { entries?: ConfigEntry[] }>({
    key: ({ id }) => id,
    compute: (requests) => Promise.all(requests.map(async ({ find }) => ({ entries: await find() }))),
    sizeOf: ({ entries = [] }) =>
      entries.reduce((sum, { id, value }) => sum + 200 + (id.length + value.length) * 2, 100),
    maxBytes: 8 * MEGABYTE,
  });

  constructor(private readonly objects: Objects) {}

  /** Undefined unless every one is text, and small enough to compare. */
  async texts<const Versions extends Version[]>(
    versions: Versions,
  ): Promise<{ [Index in keyof Versions]: Text } | undefined> {
    const oids = versions.map(({ oid }) => oid).filter(Boolean);
    const read = (await this.#texts.many(oids)).map(orThrow);
    const texts = versions.map(({ path, oid }) => ({ path, oid, text: oid ? read[oids.indexOf(oid)]?.text : "" }));
    return texts.every(({ text }) => text !== undefined) ? (texts as { [Index in keyof Versions]: Text }) : undefined;
  }

  source(file: Text): TokenizedText {
    return this.#sources.get(idOf(file), file.text.length * PARSED_BYTES, () => readSource(file.path, file.text));
  }

  /** Undefined unless every one can be read by key. */
  configs(files: Text[]): ConfigNode[][] | undefined {
    const configs: ConfigNode[][] = [];
    for (const file of files) {
      const config = this.#configs.get(idOf(file), file.text.length * PARSED_BYTES, () =>
        parseConfig(file.path, file.text),
      );
      if (!config) return undefined;
      configs.push(config);
    }
    return configs;
  }

  /** Remembers the keys that a change set, since it is compared with many others. */
  async keysSet(id: string, find: KeyFinder): ReturnType<KeyFinder> {
    return orThrow(await this.#keysSet.one({ id, find })).entries;
  }

  conflictsOnlyInFormatting(base: Text, ours: Text, theirs: Text): boolean {
    return this.#merges.get(`${base.oid} ${ours.oid} ${idOf(theirs)}`, 0, () =>
      conflictsOnlyInFormatting(theirs.path, base.text, ours.text, theirs.text),
    );
  }

  trace(from: Text, to: Text): Trace {
    const source = this.source(from);
    return this.#traces.get(`${idOf(from)}\0${idOf(to)}`, source.lines.length * 5, () =>
      traceLines(source, this.source(to)),
    );
  }
}

class Memo<Value> {
  readonly #values: LRUCache<string, { value: Value }>;

  constructor(maxSize: number) {
    this.#values = new LRUCache({ maxSize });
  }

  get(key: string, bytes: number, compute: () => Value): Value {
    const known = this.#values.get(key);
    if (known) return known.value;
    const value = compute();
    this.#values.set(key, { value }, { size: 400 + key.length + bytes });
    return value;
  }
}

/** The path takes part, since it decides how the text is read. */
export function idOf({ path, oid }: Version): string {
  return `${oid} ${path}`;
}
