import type { Remote } from "../../config.js";
import { DeconflictError, messageOf } from "../../model/errors.js";
import { LIMITS } from "../../model/limits.js";
import type { Page } from "../../model/page.js";

export type Query = Record<string, string | number | undefined>;

const TIMEOUT_MS = 120_000;

function withQuery(path: string, query: Query): string {
  const given = Object.entries(query).flatMap(([key, value]) => (value === undefined ? [] : [[key, String(value)]]));
  return given.length > 0 ? `${path}?${new URLSearchParams(given as [string, string][])}` : path;
}

/** A client of a running service. */
export class Client {
  constructor(private readonly remote: Remote) {}

  /** Gives any answer as it is, and rejects only when none comes. */
  async send(method: string, path: string, body?: unknown): Promise<Response> {
    const { url, token } = this.remote;
    const headers = { "Content-Type": "application/json", ...(token && { Authorization: `Bearer ${token}` }) };
    const signal = AbortSignal.timeout(TIMEOUT_MS);
    try {
      return await fetch(url + path, { method, headers, body: JSON.stringify(body), signal, redirect: "manual" });
    } catch (error) {
      const cause = (error as { cause?: NodeJS.ErrnoException }).cause;
      throw new DeconflictError(
        "unavailable",
        `no service answers at ${url} (${cause?.code ?? messageOf(cause ?? error)})`,
        {
          hint: "start one with `deconflict serve`, or give its address with --url or DECONFLICT_URL",
        },
      );
    }
  }

  /** The body of a successful answer, which must have the key `expected`. */
  async json<Answer>(method: string, path: string, expected: keyof Answer, query: Query = {}, body?: unknown) {
    const response = await this.send(method, withQuery(path, query), body);
    const answer: Record<PropertyKey, unknown> = Object(await response.json().catch(() => undefined));
    if (response.ok && expected in answer) return answer as Answer;
    if (!response.ok && typeof answer.detail === "string") {
      const hint = response.status === 401 ? "give a token with --token or DECONFLICT_TOKEN_SECRET" : undefined;
      throw new DeconflictError("invalid_request", answer.detail, { hint });
    }
    const message = `the answer from ${this.remote.url} (HTTP ${response.status}) is not Deconflict's`;
    throw new DeconflictError("unavailable", message, { hint: "check --url or DECONFLICT_URL" });
  }

  /** Follows a list's pages, until it ends or `most` items are read. */
  async *pages<Item>(path: string, query: Query, most = Number.POSITIVE_INFINITY): AsyncGenerator<Page<Item>> {
    let after: string | undefined;
    let left = most;
    do {
      const limit = Math.min(left, LIMITS.pageSize);
      const page = await this.json<Page<Item>>("GET", path, "items", { ...query, limit, after });
      yield page;
      left -= page.items.length;
      after = page.next ?? undefined;
    } while (after !== undefined && left > 0);
  }

  async list<Item>(path: string, query: Query, most?: number): Promise<Page<Item>> {
    const all: Page<Item> = { items: [], next: null };
    for await (const { items, next } of this.pages<Item>(path, query, most)) {
      all.items.push(...items);
      all.next = next;
    }
    return all;
  }
}
