import { BatchCache, MEGABYTE } from "../base/batch.js";
import { orThrow } from "../model/errors.js";
import { Cursor } from "./bytes.js";
import type { Change, Span } from "./diffs.js";
import { outputOf } from "./failure.js";
import type { Shadow } from "./shadow.js";

/** Which of the deletions and additions between two commits git takes for renames. */
export class Renames {
  readonly #cache = new BatchCache<Span, Map<string, string>>({
    key: ({ from, to }) => `${from} ${to}`,
    compute: (spans) => Promise.all(spans.map((span) => this.#find(span))),
    sizeOf: (renames) => 200 + renames.size * 400,
    maxBytes: 2 * MEGABYTE,
  });

  constructor(private readonly shadow: Shadow) {}

  /** The new path for each old one. `changes` are those of the span, and spare a process where there can be none. */
  async of(span: Span, changes: Change[]): Promise<Map<string, string>> {
    const has = (wanted: string) => changes.some(({ status }) => status === wanted);
    return has("A") && has("D") ? orThrow(await this.#cache.one(span)) : new Map();
  }

  async #find({ from, to }: Span): Promise<Map<string, string>> {
    const args = ["diff-tree", "-r", "-M", "--diff-filter=R", "--name-status", "-z", from, to];
    const cursor = new Cursor(outputOf(await this.shadow.git(args)));
    const renames = new Map<string, string>();
    while (cursor.until("\0")) renames.set(cursor.until("\0") ?? "", cursor.until("\0") ?? "");
    return renames;
  }
}
