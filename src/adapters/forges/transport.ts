import { LRUCache } from "lru-cache";
import { messageOf } from "../../model/errors.js";
import { ForgeFailure, type ForgeSettings } from "../../model/forge.js";
import { VERSION } from "../../model/version.js";

const TIME_LIMIT_MS = 30_000;
const MAX_REDIRECTS = 3;
const REDIRECTS = [301, 302, 303, 307, 308];
/** What GitHub asks for when a limit names no time. */
const DEFAULT_PAUSE_MS = 60_000;
const MAX_PAUSE_MS = 86_400_000;
const CACHED_CHARACTERS = 64 * 2 ** 20;

interface Answer {
  status: number;
  headers: Headers;
  text: string;
}

/** Carries every request of a client library: once, in limited time, and only to the API's own origin. */
export class ForgeTransport {
  readonly #origin: string;
  readonly #token: string | undefined;
  readonly #calls = new Set<AbortController>();
  readonly #tagged = new LRUCache<string, Answer>({
    maxSize: CACHED_CHARACTERS,
    sizeCalculation: ({ text }) => text.length + 2048,
  });
  #isClosed = false;

  constructor(
    { apiUrl, token }: ForgeSettings,
    private readonly timeLimitMs = TIME_LIMIT_MS,
  ) {
    this.#origin = new URL(apiUrl).origin;
    this.#token = token;
  }

  /** Resolves only to a success, with its body read. A 304 becomes the answer that it confirms. */
  async fetch(url: string, init: RequestInit): Promise<Response> {
    const method = init.method ?? "GET";
    const call = `${method} ${new URL(url).pathname}`;
    const headers = new Headers(init.headers);
    headers.set("user-agent", `deconflict/${VERSION}`);
    const known = method === "GET" ? this.#tagged.get(url) : undefined;
    if (known) headers.set("if-none-match", known.headers.get("etag") ?? "");
    const sent = await this.#send(call, url, { method, headers, body: init.body });
    const answer = sent.status === 304 && known ? renewed(known, sent) : sent;
    if (answer.status >= 300) throw this.#refusal(call, answer);
    if (method === "GET" && answer.headers.has("etag")) this.#tagged.set(url, answer);
    return new Response(answer.text || null, { status: answer.status, headers: answer.headers });
  }

  close(): void {
    this.#isClosed = true;
    for (const call of this.#calls) call.abort(new Error("the client was closed"));
  }

  async #send(call: string, url: string, init: RequestInit): Promise<Answer> {
    const controller = new AbortController();
    const timeUp = () => controller.abort(new Error(`it took over ${this.timeLimitMs / 1000} s`));
    const timer = setTimeout(timeUp, this.timeLimitMs);
    this.#calls.add(controller);
    try {
      if (this.#isClosed) throw new Error("the client was closed");
      return await this.#follow(call, new URL(url), { ...init, signal: controller.signal, redirect: "manual" });
    } catch (error) {
      if (error instanceof ForgeFailure) throw error;
      const reason = messageOf((error instanceof Error && error.cause) || error) || messageOf(error);
      throw new ForgeFailure(`the forge did not answer ${call}: ${this.#shown(reason)}`);
    } finally {
      clearTimeout(timer);
      this.#calls.delete(controller);
    }
  }

  /** A renamed project redirects within the API. */
  async #follow(call: string, url: URL, init: RequestInit, hops = 0): Promise<Answer> {
    const response = await fetch(url, init);
    const { status, headers } = response;
    const answer = { status, headers, text: await response.text() };
    const location = headers.get("location");
    if (!REDIRECTS.includes(status) || location === null) return answer;
    const next = new URL(location, url);
    const keepsMethod = init.method === "GET" || status >= 307;
    if (next.origin === this.#origin && keepsMethod && hops < MAX_REDIRECTS) {
      return this.#follow(call, next, init, hops + 1);
    }
    const advice = "which was not followed; check api_url and project";
    throw new ForgeFailure(`the forge redirected ${call} to ${this.#shown(next.origin)}, ${advice}`, status);
  }

  #refusal(call: string, answer: Answer): ForgeFailure {
    const reason = this.#shown(reasonIn(answer.text));
    const message = `the forge answered ${call} with ${answer.status}${reason && `: ${reason}`}`;
    return new ForgeFailure(message, answer.status, pauseOf(answer, reason));
  }

  #shown(text: string): string {
    const safe = this.#token ? text.replaceAll(this.#token, "***") : text;
    return safe.replace(/[\s\p{Cc}]+/gu, " ").slice(0, 300);
  }
}

/** A page may be the same, and have a new one after it. */
function renewed(known: Answer, confirmation: Answer): Answer {
  const headers = new Headers(known.headers);
  for (const name of ["link", "x-next-page"]) {
    const value = confirmation.headers.get(name);
    if (value !== null) headers.set(name, value);
  }
  return { ...known, headers };
}

function reasonIn(text: string): string {
  try {
    const { message, error } = JSON.parse(text);
    const reason = message ?? error ?? "";
    return typeof reason === "string" ? reason : JSON.stringify(reason);
  } catch {
    return "";
  }
}

function pauseOf({ status, headers }: Answer, reason: string): number | undefined {
  const limit = (name: string) => headers.get(`x-ratelimit-${name}`) ?? headers.get(`ratelimit-${name}`);
  // The forge's own clock, since ours may differ.
  const now = Date.parse(headers.get("date") ?? "") || Date.now();
  const after = headers.get("retry-after") ?? "";
  const reset = Number(limit("reset") ?? Number.NaN);
  const isSpent = (status === 403 || status === 429) && limit("remaining") === "0";
  const isLimited = isSpent || status === 429 || (status === 403 && /rate limit|abuse detection/i.test(reason));
  const asked = [
    /^\d+(\.\d+)?$/.test(after) ? Number(after) * 1000 : Date.parse(after) - now,
    // Forges give a time of day, and some proxies the seconds that are left.
    isSpent ? reset * 1000 - (reset > 1e9 ? now : 0) : Number.NaN,
  ].filter(Number.isFinite);
  if (asked.length > 0) return Math.min(Math.max(...asked, 1000), MAX_PAUSE_MS);
  return isLimited ? DEFAULT_PAUSE_MS : undefined;
}
