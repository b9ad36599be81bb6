import { createHash } from "node:crypto";
import { open, writeFile } from "node:fs/promises";
import { canonicalJson, sha256 } from "../base/canonical.js";
import { DeconflictError } from "../model/errors.js";
import type { HistoryEvent } from "../model/event.js";
import type { RecordFile } from "./cuts.js";
import type { Store } from "./store.js";

const CHUNK_CHARS = 256 * 1024;

export interface WrittenRecords extends Pick<RecordFile, "digest" | "first_check" | "last_check"> {
  /** The digest of each scan's line, by its id. */
  scans: Map<string, string>;
}

/** Records lie beside their archive and not in it, so that archives and an export still join into a chain of events alone. */
export function recordFileOf(archiveFile: string): string {
  return `${archiveFile}.records`;
}

export function scanLine(store: Store, scanId: string): string {
  return canonicalJson({ ...store.scans.get(scanId), result: store.scans.result(scanId) });
}

/** One line for the record of each check among `events`, in their order and as its digest was taken; then one for each scan. */
export async function writeRecords(
  store: Store,
  file: string,
  events: Iterable<HistoryEvent[]>,
  scanIds: string[],
): Promise<WrittenRecords> {
  const written = { first_check: 0, last_check: 0, scans: new Map<string, string>() };
  const hash = createHash("sha256");
  function* lines(): Generator<string> {
    for (const batch of events) {
      for (const { data } of batch) {
        // A missing record is found when the file is read back.
        const stored = data.record_digest === undefined ? undefined : store.checks.stored(String(data.check_id));
        if (!stored) continue;
        written.first_check ||= stored.position;
        written.last_check = stored.position;
        yield stored.text;
      }
    }
    for (const scanId of scanIds) {
      const line = scanLine(store, scanId);
      written.scans.set(scanId, sha256(line));
      yield line;
    }
  }
  function* chunks(): Generator<string> {
    let chunk = "";
    for (const line of lines()) {
      hash.update(`${line}\n`);
      chunk += `${line}\n`;
      if (chunk.length < CHUNK_CHARS) continue;
      yield chunk;
      chunk = "";
    }
    yield chunk;
  }
  await writeFile(file, chunks());
  return { ...written, digest: hash.digest("hex") };
}

/**
 * Lends `read` a function that gives the digest of each line of a file of records in turn. The whole file must then
 * have the digest `expected`. Errors call it `name`.
 */
export async function readRecords<T>(
  { file, name, expected }: { file: string; name: string; expected: string },
  read: (nextDigest: () => Promise<string | undefined>) => Promise<T>,
): Promise<T> {
  const handle = await open(file);
  const hash = createHash("sha256");
  // Split by hand, since `readLines` would buffer a thousand records of any size.
  async function* digests(): AsyncGenerator<string, undefined> {
    let line = createHash("sha256");
    for await (const chunk of handle.createReadStream({ autoClose: false }) as AsyncIterable<Buffer>) {
      hash.update(chunk);
      let from = 0;
      for (let end = chunk.indexOf("\n"); end >= 0; end = chunk.indexOf("\n", from)) {
        yield line.update(chunk.subarray(from, end)).digest("hex");
        line = createHash("sha256");
        from = end + 1;
      }
      line.update(chunk.subarray(from));
    }
  }
  const lines = digests();
  try {
    const result = await read(async () => (await lines.next()).value);
    while (!(await lines.next()).done);
    if (hash.digest("hex") === expected) return result;
    throw new DeconflictError("invalid_request", `${name} does not verify: it is not the file that was archived`);
  } finally {
    await lines.return(undefined);
    await handle.close();
  }
}
