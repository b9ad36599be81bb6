import { readFile, stat } from "node:fs/promises";
import { messageOf } from "../../model/errors.js";

/** A file's bytes, or why there are none. */
export type Reading = Buffer | string;

/** Some file systems keep times to 2 s, so a newer file may change again and keep its size and times. */
const COARSEST_TIME_MS = 2500;

export function sameReading(a: Reading, b: Reading | undefined): boolean {
  return typeof a === "string" || typeof b !== "object" ? a === b : a.equals(b);
}

/** Polls by path, so that it sees through a rename or a changed link, and works on mounts that send no events. */
export class SteadyFile {
  #last: Reading | undefined;
  #stamp = "";
  #stampSince = 0;
  #trustStamp = false;
  /** In bytes, at the last poll. */
  size = 0;

  constructor(
    private readonly path: string,
    private readonly maxBytes: number,
  ) {}

  /** What the file holds, or undefined when the poll before found something else. */
  async poll(): Promise<Reading | undefined> {
    const reading = await this.#read().catch((error: NodeJS.ErrnoException) => {
      this.#stamp = "";
      return error.code === "ENOENT" ? "the file is missing" : messageOf(error);
    });
    if (sameReading(reading, this.#last)) return this.#last;
    this.#last = reading;
    return undefined;
  }

  async #read(): Promise<Reading> {
    const stats = await stat(this.path, { bigint: true });
    this.size = Number(stats.size);
    const stamp = [stats.dev, stats.ino, stats.size, stats.mtimeNs, stats.ctimeNs].join();
    if (stamp !== this.#stamp) [this.#stamp, this.#stampSince] = [stamp, performance.now()];
    else if (this.#trustStamp && this.#last !== undefined) return this.#last;
    this.#trustStamp = performance.now() - this.#stampSince > COARSEST_TIME_MS;

    if (!stats.isFile()) return "it is not a regular file";
    if (stats.size > this.maxBytes) return `the file is over the limit of ${this.maxBytes} bytes`;
    return readFile(this.path);
  }
}
