import { setImmediate } from "node:timers/promises";
import type { ArchivedEvents, HistoryEvent } from "../../model/event.js";

const COLUMNS = ["seq", "at", "repo", "type", "actor", "task_ids", "conflict_id", "data", "hash"] as const;
const CHUNK_CHARS = 64 * 1024;

function csvCell(value: unknown): string {
  const text = typeof value === "object" && value !== null ? JSON.stringify(value) : String(value ?? "");
  // A spreadsheet runs a cell that starts like a formula, even a quoted one.
  const inert = /^(\s*[=+\-@]|[\t\r\n])/.test(text) ? `'${text}` : text;
  return /[",;\t\r\n]/.test(inert) ? `"${inert.replaceAll('"', '""')}"` : inert;
}

const csvRow = (cells: readonly unknown[]) => `${cells.map(csvCell).join(",")}\r\n`;

const FORMATS = {
  ndjson: { type: "application/x-ndjson", head: "", line: (event: HistoryEvent) => `${JSON.stringify(event)}\n` },
  csv: {
    type: "text/csv; charset=utf-8",
    head: csvRow(COLUMNS),
    line: (event: HistoryEvent) => csvRow(COLUMNS.map((column) => event[column])),
  },
};

/** Proxies allow headers a few kilobytes. */
const ARCHIVES_NAMED = 10;

function archiveHeaders({ last_seq, files }: ArchivedEvents): Record<string, string> {
  const names = files.slice(-ARCHIVES_NAMED).map(({ file }) => encodeURIComponent(file));
  return { "Deconflict-Archived-Through": String(last_seq), "Deconflict-Archives": names.join(",") };
}

/** Streams events, reading them only as fast as the client takes them. A failure on the way cuts the connection. */
export function exportResponse(
  events: Iterable<HistoryEvent>,
  format: keyof typeof FORMATS,
  onFailure: (error: unknown) => void,
  archived?: ArchivedEvents,
): Response {
  const { type, head, line } = FORMATS[format];
  const iterator = events[Symbol.iterator]();
  // Read now, while a bad filter or cursor can still become an HTTP error.
  let next = iterator.next();

  function nextChunk(): string {
    let chunk = "";
    for (; !next.done && chunk.length < CHUNK_CHARS; next = iterator.next()) chunk += line(next.value);
    return chunk;
  }

  const body = new ReadableStream<Uint8Array>({
    start: (controller) => controller.enqueue(Buffer.from(head + nextChunk())),
    async pull(controller) {
      // A fast client never fills the socket, and would otherwise keep other requests waiting.
      await setImmediate();
      if (next.done) return controller.close();
      let chunk: string;
      try {
        chunk = nextChunk();
      } catch (error) {
        onFailure(error);
        throw error;
      }
      controller.enqueue(Buffer.from(chunk));
    },
  });
  // Without `Transfer-Encoding` the server reads ahead to find a length, and takes a failure there for the end.
  return new Response(body, {
    headers: { "Content-Type": type, "Transfer-Encoding": "chunked", ...(archived && archiveHeaders(archived)) },
  });
}
