import type { HistoryEvent } from "../model/event.js";
import { request } from "./api.js";

const RETRY_MS = 2000;
/** The service sends a heartbeat every 15 s, so a longer silence is a dead connection. */
const SILENCE_MS = 40_000;

interface Listener {
  connected(isConnected: boolean): void;
  event(event: HistoryEvent): void;
}

/** Follows `GET /events` for as long as the page is open. EventSource cannot send a token, so this reads the stream itself. */
export async function follow(listener: Listener): Promise<never> {
  for (;;) {
    await listen(listener).catch(() => {});
    listener.connected(false);
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}

async function listen(listener: Listener): Promise<void> {
  const controller = new AbortController();
  const response = await request("events", {}, { signal: controller.signal });
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  listener.connected(true);
  let rest = "";
  while (reader) {
    const watchdog = setTimeout(() => controller.abort(), SILENCE_MS);
    const { done, value } = await reader.read().finally(() => clearTimeout(watchdog));
    if (done) return;
    const lines = (rest + value).split("\n");
    rest = lines.pop() ?? "";
    for (const line of lines) if (line.startsWith("data: ")) listener.event(JSON.parse(line.slice(6)));
  }
}
