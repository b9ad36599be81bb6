import type { HistoryEvent } from "../../model/event.js";

/** Well under the 60 s after which common proxies drop a silent connection. */
const HEARTBEAT_MS = 15_000;

export const EVENT_STREAM_HEADERS = {
  "Content-Type": "text/event-stream",
  "Cache-Control": "no-cache, no-transform",
  "X-Accel-Buffering": "no",
  // Without it the server reads ahead to find a length.
  "Transfer-Encoding": "chunked",
};

interface StreamOptions {
  /** The opening id, from which a client goes on that reconnects before its first event. */
  start: number;
  /** Whether each message has its type as its `event`. */
  named: boolean;
  /** Aborts when the client leaves. One that leaves before the answer begins never cancels the stream. */
  left: AbortSignal;
  onFailure(error: unknown): void;
}

function message(event: HistoryEvent, named: boolean): string {
  return `id: ${event.seq}\n${named ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`;
}

/** Server-sent events. The tail is read only as fast as the client takes them. */
export function eventStream(
  tailUntil: (signal: AbortSignal) => AsyncGenerator<HistoryEvent[]>,
  { start, named, left, onFailure }: StreamOptions,
): ReadableStream<Uint8Array> {
  const stop = new AbortController();
  const tail = tailUntil(stop.signal);
  let heartbeat: NodeJS.Timeout | undefined;
  let cancelled = false;

  function end(): void {
    clearInterval(heartbeat);
    stop.abort();
  }

  // A client reconnects from its last id, so a failure needs no more than an end.
  const read = () => tail.next().catch((error: unknown) => void onFailure(error));
  // Asked for now, so that "the present" is fixed before the client hears that it is connected.
  let first: ReturnType<typeof read> | undefined = read();

  return new ReadableStream({
    start(controller) {
      controller.enqueue(Buffer.from(`: connected\nid: ${start}\n\n`));
      heartbeat = setInterval(() => {
        if ((controller.desiredSize ?? 0) > 0) controller.enqueue(Buffer.from(": heartbeat\n\n"));
      }, HEARTBEAT_MS);
      if (left.aborted) end();
      else left.addEventListener("abort", end);
    },
    async pull(controller) {
      const batch = await (first ?? read());
      first = undefined;
      if (cancelled) return;
      if (batch && !batch.done) {
        return controller.enqueue(Buffer.from(batch.value.map((event) => message(event, named)).join("")));
      }
      end();
      controller.close();
    },
    async cancel() {
      cancelled = true;
      end();
      await tail.return(undefined);
    },
  });
}
