import { LRUCache } from "lru-cache";
import { LIMITS } from "../../model/limits.js";
import { type ConfigNode, parseConfig } from "../settings.js";
import { readSource, type TokenizedText } from "./source.js";
import { type Trace, traceLines } from "./trace.js";

/** One version of a file. Where there is no such file, `oid` and `text` are empty. */
export interface FileText {
  path: string;
  oid: string;
  text: string;
}

/** Roughly what a token, and a byte of a config file, take once they are parsed. */
const TOKEN_BYTES = 60;
const CONFIG_BYTES = 12;

/** Reads versions of files as lines and settings, and remembers them by blob id. */
export class Versions {
  readonly #known: LRUCache<string, { value: unknown }>;

  constructor(maxBytes: number) {
    this.#known = new LRUCache({ maxSize: maxBytes });
  }

  /** Throws `TooManyTokens`. */
  source(file: FileText): TokenizedText {
    return this.#remember(
      `source ${idOf(file)}`,
      () => readSource(file.path, file.text, LIMITS.comparedTokens),
      ({ tokens, text }) => tokens.length * TOKEN_BYTES + text.length * 8 + file.text.length * 2,
    );
  }

  trace(from: FileText, to: FileText): Trace {
    return this.#remember(
      `trace ${idOf(from)}\0${idOf(to)}`,
      () => traceLines(this.source(from), this.source(to)),
      ({ at }) => at.length * 5,
    );
  }

  /** Undefined unless every one can be read by key. */
  configs(files: FileText[]): ConfigNode[][] | undefined {
    const configs: ConfigNode[][] = [];
    for (const file of files) {
      const config = this.#remember(
        `config ${idOf(file)}`,
        () => parseConfig(file.path, file.text),
        () => file.text.length * CONFIG_BYTES,
      );
      if (!config) return undefined;
      configs.push(config);
    }
    return configs;
  }

  #remember<Value>(key: string, compute: () => Value, sizeOf: (value: Value) => number): Value {
    const known = this.#known.get(key);
    if (known) return known.value as Value;
    const value = compute();
    this.#known.set(key, { value }, { size: 400 + key.length + sizeOf(value) });
    return value;
  }
}

/** The path takes part, since it decides how the text is read. */
export function idOf({ path, oid }: Omit<FileText, "text">): string {
  return `${oid} ${path}`;
}
