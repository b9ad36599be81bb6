import { createHash, createHmac } from "node:crypto";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import type { Services } from "../../app/services.js";
import { messageOf } from "../../model/errors.js";
import type { HistoryEvent } from "../../model/event.js";
import type { Log } from "../../model/settings.js";
import { VERSION } from "../../model/version.js";

const TIME_LIMIT_MS = 20_000;
const LONGEST_PAUSE_MS = 3_600_000;
/** How often an event is refused before it is given up; a receiver that is being deployed may refuse a few. */
const REFUSALS = 5;
/** The 4xx answers that mean "not now". */
const TRY_LATER = [408, 425, 429];

export interface WebhookTarget {
  url: string;
  key: Buffer;
  events: string[];
  timeLimitMs?: number;
}

/** As Standard Webhooks defines them. The id is the same on every attempt, and the timestamp is the attempt's. */
function signatureHeaders(event: HistoryEvent, body: string, key: Buffer): Record<string, string> {
  const id = `evt_${event.hash}`;
  const timestamp = String(Math.floor(Date.now() / 1000));
  const signature = createHmac("sha256", key).update(`${id}.${timestamp}.${body}`).digest("base64");
  return { "webhook-id": id, "webhook-timestamp": timestamp, "webhook-signature": `v1,${signature}` };
}

/** `fetch` says only "fetch failed", and keeps the reason in `cause`. */
function reasonOf(error: unknown): string {
  const cause = (error instanceof Error && error.cause) || error;
  return messageOf(cause instanceof AggregateError ? cause.errors[0] : cause);
}

/** `Retry-After` is a number of seconds, or a date. */
function pauseAskedFor(retryAfter: string): number {
  return /^\d+$/.test(retryAfter) ? Number(retryAfter) * 1000 : Date.parse(retryAfter) - Date.now();
}

/** Posts events to one URL, in order. */
export class WebhookSender {
  /** Names the cursor, and the webhook in logs. A URL's path and query often hold a token, so they are hashed. */
  readonly #name: string;
  #following: ReturnType<Services["feed"]["follow"]> | undefined;
  #refusals = 0;

  constructor(
    private readonly target: WebhookTarget,
    private readonly deps: { feed: Services["feed"]; log: Log },
  ) {
    const digest = createHash("sha256").update(target.url).digest("hex").slice(0, 12);
    this.#name = `webhook:${new URL(target.url).host}:${digest}`;
  }

  async start(): Promise<void> {
    const options = { types: this.target.events, from: "head" } as const;
    this.#following = this.deps.feed.follow(this.#name, (event, stopping) => this.#deliver(event, stopping), options);
  }

  async stop(): Promise<void> {
    await this.#following?.stop();
  }

  async #deliver(event: HistoryEvent, stopping: AbortSignal): Promise<void> {
    const { status, headers } = await this.#post(event, stopping);
    if (status === 410) {
      this.deps.log.error({ follower: this.#name, seq: event.seq }, "the webhook is gone, and is off until a restart");
      if (!stopping.aborted) await once(stopping, "abort");
      throw new Error("the webhook answered 410");
    }
    const pauseMs = status >= 300 ? pauseAskedFor(headers.get("retry-after") ?? "") : 0;
    if (pauseMs > 0) await sleep(Math.min(pauseMs, LONGEST_PAUSE_MS), undefined, { signal: stopping });
    if (status >= 300) {
      const refused = status < 500 && !TRY_LATER.includes(status);
      if (!refused || ++this.#refusals < REFUSALS) throw new Error(`the webhook answered ${status}`);
      const fields = { follower: this.#name, seq: event.seq, status };
      this.deps.log.error(fields, "gave up an event that the webhook keeps refusing");
    }
    this.#refusals = 0;
  }

  async #post(event: HistoryEvent, stopping: AbortSignal): Promise<Response> {
    const { url, key, timeLimitMs = TIME_LIMIT_MS } = this.target;
    const body = JSON.stringify(event);
    const headers = {
      "content-type": "application/json",
      "user-agent": `deconflict/${VERSION}`,
      ...signatureHeaders(event, body, key),
    };
    // Not `AbortSignal.any`, which in Node 20 leaks with every use of a long-lived signal.
    const request = new AbortController();
    const abort = () => request.abort();
    const timer = setTimeout(() => request.abort(new Error(`no answer within ${timeLimitMs} ms`)), timeLimitMs);
    stopping.addEventListener("abort", abort);
    try {
      const response = await fetch(url, { method: "POST", headers, body, redirect: "manual", signal: request.signal });
      await response.body?.cancel().catch(() => undefined);
      return response;
    } catch (error) {
      throw new Error(`cannot reach the webhook: ${reasonOf(error)}`);
    } finally {
      clearTimeout(timer);
      stopping.removeEventListener("abort", abort);
    }
  }
}
