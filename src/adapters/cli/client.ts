import { Api, type Backend, type Problem, type Query } from "../../base/api-client.js";
import type { ServiceAddress } from "../../config.js";
import { DeconflictError, messageOf } from "../../model/errors.js";
import { LIMITS } from "../../model/limits.js";
import type { Page } from "../../model/page.js";

const TIMEOUT_MS = 120_000;

/** Gives any answer as it is, and rejects only when none comes. */
function overNetwork({ url, token }: ServiceAddress): Backend {
  const headers = { "Content-Type": "application/json", ...(token && { Authorization: `Bearer ${token}` }) };
  return async (method, path, body) => {
    const signal = AbortSignal.timeout(TIMEOUT_MS);
    try {
      return await fetch(url + path, { method, headers, body: JSON.stringify(body), signal, redirect: "manual" });
    } catch (error) {
      const cause = (error as { cause?: NodeJS.ErrnoException }).cause;
      const hint = "start one with `deconflict serve`, or give its address with --url or DECONFLICT_URL";
      const reason = cause?.code ?? messageOf(cause ?? error);
      throw new DeconflictError("unavailable", `no service answers at ${url} (${reason})`, { hint });
    }
  };
}

/** The API of a running service, with failures worded for a terminal. */
export class Client extends Api {
  constructor(private readonly remote: ServiceAddress) {
    super(overNetwork(remote));
  }

  protected override failure(status: number, problem: Problem | undefined): Error {
    const hint = status === 401 ? "give a token with --token or DECONFLICT_TOKEN_SECRET" : undefined;
    if (problem) return new DeconflictError("invalid_request", problem.detail, { hint });
    const message = `the answer from ${this.remote.url} (HTTP ${status}) is not Deconflict's`;
    return new DeconflictError("unavailable", message, { hint: "check --url or DECONFLICT_URL" });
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
