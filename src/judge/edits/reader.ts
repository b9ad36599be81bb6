import { BatchCache, MEGABYTE } from "../../base/batch.js";
import { perOwner, zip } from "../../base/collections.js";
import { decodeBlob } from "../../base/text.js";
import { Comparer } from "../../code/text/comparer.js";
import type { TextComparisons } from "../../code/text/comparisons.js";
import { type FileText, idOf } from "../../code/text/versions.js";
import type { Engine, Objects } from "../../git/index.js";
import { type Attempt, failed, orThrow } from "../../model/errors.js";
import { LIMITS } from "../../model/limits.js";
import type { Version } from "./edit.js";

/** Why some versions were not compared. */
export type Uncompared = "binary" | "past_limit";

type VersionsFor<Files> = { [Index in keyof Files]: Version };

interface Question {
  name: keyof TextComparisons;
  versions: Version[];
  detail: unknown;
}

interface Answer {
  value: unknown;
  bytes: number;
}

/** An engine's reader, whose caches end with it. */
export const readerOf = perOwner((engine: Engine) => new Reader(engine.objects));

/** Compares versions of files by their lines and settings, and remembers the answers by blob id. */
export class Reader {
  readonly #comparer = new Comparer();
  readonly #texts = new BatchCache<string, { text: string; fault?: Uncompared }>({
    key: (oid) => oid,
    compute: async (oids) =>
      (await this.objects.blobsOrSizes(oids, LIMITS.quotedFileBytes)).map((blob) => {
        if (typeof blob === "number") return { text: "", fault: "past_limit" };
        const text = blob && decodeBlob(blob);
        return text === undefined ? { text: "", fault: "binary" } : { text };
      }),
    sizeOf: ({ text }) => 100 + text.length * 2,
    maxBytes: 8 * MEGABYTE,
  });
  readonly #answers = new BatchCache<Question, Answer>({
    key: ({ name, versions, detail }) => [name, ...versions.map(idOf), JSON.stringify(detail)].join("\0"),
    compute: (questions) => Promise.all(questions.map((question) => this.#answer(question))),
    sizeOf: ({ bytes }) => 300 + bytes,
    maxBytes: 12 * MEGABYTE,
  });

  constructor(private readonly objects: Objects) {}

  async compare<Name extends keyof TextComparisons>(
    name: Name,
    versions: VersionsFor<Parameters<TextComparisons[Name]>[1]> & Version[],
    detail?: Parameters<TextComparisons[Name]>[2],
  ): Promise<ReturnType<TextComparisons[Name]> | Uncompared> {
    const answer = await this.#answers.one({ name, versions, detail });
    // The thread ran out of time or memory. That is not remembered, since it may have enough later.
    if (failed(answer) && answer.code === "analysis_failed") return "past_limit";
    return orThrow(answer).value as ReturnType<TextComparisons[Name]> | Uncompared;
  }

  async #answer({ name, versions, detail }: Question): Promise<Attempt<Answer>> {
    const oids = versions.map(({ oid }) => oid).filter(Boolean);
    const read = new Map(zip(oids, (await this.#texts.many(oids)).map(orThrow)));
    const fault = [...read.values()].find((each) => each.fault)?.fault;
    if (fault) return { value: fault, bytes: 0 };
    const files = versions.map(({ path, oid }): FileText => ({ path, oid, text: read.get(oid)?.text ?? "" }));
    const json = await this.#comparer.run({ name, files, detail });
    if (json === undefined) return { value: "past_limit", bytes: 0 };
    return failed(json) ? json : { value: JSON.parse(json), bytes: json.length * 3 };
  }
}
