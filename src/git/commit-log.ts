import { BatchCache, MEGABYTE } from "../base/batch.js";
import { zip } from "../base/collections.js";
import { failed } from "../model/errors.js";
import { missingObjects } from "./failure.js";
import type { Objects } from "./objects.js";

/** What a commit says of itself. Times are in seconds. */
export interface LogEntry {
  sha: string;
  parents: string[];
  authoredAt: number;
  committedAt: number;
  /** Its first lines. */
  message: string;
}

const MESSAGE_BYTES = 1000;

export class CommitLog {
  readonly #cache = new BatchCache<string, LogEntry>({
    key: (sha) => sha,
    compute: async (shas) =>
      zip(shas, await this.objects.bodies(shas)).map(([sha, body]) =>
        body ? entryOf(sha, body) : missingObjects(`cannot read commit ${sha}`),
      ),
    sizeOf: ({ message }) => 800 + message.length,
    maxBytes: 4 * MEGABYTE,
  });

  constructor(private readonly objects: Objects) {}

  /** Undefined for a commit that the repository lacks, as behind a shallow boundary. */
  async entry(sha: string | undefined): Promise<LogEntry | undefined> {
    const entry = sha === undefined ? undefined : await this.#cache.one(sha);
    if (failed(entry) && entry.code !== "missing_objects") throw entry;
    return failed(entry) ? undefined : entry;
  }
}

function entryOf(sha: string, body: Buffer): LogEntry {
  const end = body.indexOf("\n\n");
  const header = body.toString("latin1", 0, end < 0 ? undefined : end);
  const timeOf = (role: string) => Number(new RegExp(`^${role} .*> (\\d+) `, "m").exec(header)?.[1] ?? 0);
  return {
    sha,
    parents: [...header.matchAll(/^parent (\w+)$/gm)].map(([, parent]) => parent as string),
    authoredAt: timeOf("author"),
    committedAt: timeOf("committer"),
    message: end < 0 ? "" : body.toString("utf8", end + 2, end + 2 + MESSAGE_BYTES),
  };
}
