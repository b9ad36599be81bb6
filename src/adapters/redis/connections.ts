import { EventEmitter, once } from "node:events";
import { isIP } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { Redis } from "ioredis";
import { ProblemLog } from "../../base/problem-log.js";
import { DeconflictError, messageOf } from "../../model/errors.js";
import type { Log } from "../../model/settings.js";

const FIRST_RETRY_MS = 100;
const LAST_RETRY_MS = 2000;
/** How long start-up waits for a Redis that neither answers nor refuses. */
const START_WAIT_MS = 2000;
const PING_MS = 5000;
/** A connection counts as working once it has lasted this long, so one that fails at once is still one outage. */
const STEADY_MS = 500;

/** The client's own retries are off: a new connection needs its subscription or its group set up again. */
const CLIENT_OPTIONS = {
  lazyConnect: true,
  retryStrategy: null,
  enableOfflineQueue: false,
  // Without retries this changes nothing, but BullMQ refuses any other value.
  maxRetriesPerRequest: null,
  protocol: 2,
  connectionName: "deconflict",
  connectTimeout: 5000,
  commandTimeout: 10_000,
  disconnectTimeout: 100,
} as const;

/** Hosted servers choose their certificate by the name that a client gives, which this one leaves out by itself. */
function clientOf(url: string): Redis {
  const { protocol, hostname } = new URL(url);
  const isNamed = protocol === "rediss:" && isIP(hostname.replace(/^\[|\]$/g, "")) === 0;
  return new Redis(url, { ...CLIENT_OPTIONS, ...(isNamed && { tls: { servername: hostname } }) });
}

/** A TLS socket that is closed in its handshake fails twice. The client hears it once, and the rest would end the process. */
function hangUp(client: Redis): void {
  client.stream?.on("error", () => undefined);
  if (client.status !== "end") client.disconnect();
}

/** What one connection is for. Both steps run again on a new connection whenever either throws. */
export interface ConnectionJob {
  prepare?(client: Redis): Promise<unknown>;
  /** Runs until `ended`. By default it only checks that Redis still answers. */
  work?(client: Redis, ended: AbortSignal): Promise<void>;
}

async function keepPinging(client: Redis, ended: AbortSignal): Promise<void> {
  while (!ended.aborted) {
    await sleep(PING_MS, undefined, { signal: ended });
    await client.ping();
  }
}

/** A connection that is made again until it is stopped. */
export class RedisConnection {
  readonly #changes = new EventEmitter();
  readonly #stopping = new AbortController();
  #client: Redis | undefined;
  #running: Promise<void> | undefined;

  constructor(
    private readonly server: RedisServer,
    private readonly job: ConnectionJob = {},
  ) {}

  /** Undefined while Redis is away. */
  get client(): Redis | undefined {
    return this.#client;
  }

  /** Waits for the first attempt, so that a Redis which is up is in use once the service listens. */
  async start(): Promise<void> {
    const tried = once(this.#changes, "change", { signal: AbortSignal.timeout(START_WAIT_MS) });
    this.#running = this.#run();
    await tried.catch(() => undefined);
  }

  async ready(signal: AbortSignal): Promise<Redis> {
    while (!this.#client) await once(this.#changes, "change", { signal });
    return this.#client;
  }

  async stop(): Promise<void> {
    this.#stopping.abort();
    await this.#running;
  }

  async #run(): Promise<void> {
    const { signal } = this.#stopping;
    for (let delay = FIRST_RETRY_MS; !signal.aborted; delay = Math.min(delay * 2, LAST_RETRY_MS)) {
      const began = performance.now();
      await this.#attempt();
      if (performance.now() - began > LAST_RETRY_MS) delay = FIRST_RETRY_MS;
      await sleep(delay, undefined, { signal }).catch(() => undefined);
    }
  }

  async #attempt(): Promise<void> {
    const { prepare, work = keepPinging } = this.job;
    const client = clientOf(this.server.url);
    const ended = new AbortController();
    // The first reason is the one that stays. A refused password or database comes only as an `error` event.
    const end = (reason: unknown) => {
      if (ended.signal.aborted) return;
      ended.abort(reason);
      this.#client = undefined;
      hangUp(client);
    };
    client.on("error", end).on("end", () => end("the connection was closed"));
    this.#stopping.signal.addEventListener("abort", end);
    let steady: NodeJS.Timeout | undefined;
    try {
      await client.connect();
      await prepare?.(client);
      ended.signal.throwIfAborted();
      this.#client = client;
      steady = setTimeout(() => this.#client && this.server.noteWorking(this), STEADY_MS);
      this.#changes.emit("change");
      await work(client, ended.signal);
    } catch (error) {
      end(error);
    }
    clearTimeout(steady);
    this.#stopping.signal.removeEventListener("abort", end);
    if (!this.#stopping.signal.aborted) this.server.noteFailure(this, ended.signal.reason);
    this.#changes.emit("change");
  }
}

/** One Redis. However many connections lose it, and however often they try again, the log tells of an outage once. */
export class RedisServer {
  readonly #failing = new Set<RedisConnection>();
  readonly #problems: ProblemLog;
  readonly #password: string;
  readonly #shown: string;

  constructor(
    readonly url: string,
    log: Log,
  ) {
    const { protocol, host, pathname, password, searchParams } = new URL(url);
    const messages = { failing: "cannot use Redis; messages wait until it is back", recovered: "Redis is back" };
    this.#shown = `${protocol}//${host}${pathname}`;
    this.#problems = new ProblemLog(log, { redis: this.#shown }, messages, { firstOnly: true });
    this.#password = decodeURIComponent(password) || (searchParams.get("password") ?? "");
  }

  /** Asks one thing on a connection of its own, for a program that must not start without Redis. */
  async visit<Answer>(ask: (client: Redis) => Promise<Answer>): Promise<Answer> {
    const client = clientOf(this.url);
    let first: unknown;
    client.on("error", (error) => {
      first ??= error;
    });
    try {
      await client.connect();
      if (first) throw first;
      return await ask(client);
    } catch (error) {
      const message = `cannot use the Redis at ${this.#shown} (${this.#describe(first ?? error)})`;
      throw new DeconflictError("startup", message, { hint: "check --redis-url or DECONFLICT_REDIS_URL" });
    } finally {
      hangUp(client);
    }
  }

  noteFailure(connection: RedisConnection, error: unknown): void {
    this.#problems.report(this.#describe(error));
    this.#failing.add(connection);
  }

  noteWorking(connection: RedisConnection): void {
    if (this.#failing.delete(connection) && this.#failing.size === 0) this.#problems.recovered();
  }

  #describe(error: unknown): string {
    // A name with several addresses fails with one error for each, and no message of its own.
    const message = messageOf(error instanceof AggregateError ? error.errors[0] : error);
    // Redis quotes the arguments of a command that it does not know.
    return this.#password ? message.replaceAll(this.#password, "***") : message;
  }
}
