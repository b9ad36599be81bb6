import { randomUUID } from "node:crypto";
import { hostname } from "node:os";
import type { Redis } from "ioredis";
import { z } from "zod";
import { parseJson } from "../../base/json.js";
import { messageOf } from "../../model/errors.js";
import type { Log } from "../../model/settings.js";
import { RedisConnection, type RedisServer } from "./connections.js";

const CHANNEL = "deconflict.instances";

/** `db` is in it since all of a server's database numbers share the channel, but not the groups. */
const Call = z.object({
  id: z.string(),
  db: z.number(),
  repos: z.array(z.string()),
  host: z.string(),
  url: z.string(),
  isAnswer: z.boolean(),
});

/** Warns of live instances that read through the same consumer group as this one, on whatever machine they run. */
export class RollCall {
  readonly #connection: RedisConnection;
  readonly #id = randomUUID();
  readonly #met = new Set<string>();

  constructor(
    private readonly server: RedisServer,
    private readonly self: { repos: string[]; url: string },
    private readonly log: Log,
  ) {
    this.#connection = new RedisConnection(server, { prepare: (client) => this.#join(client) });
  }

  start(): Promise<void> {
    return this.#connection.start();
  }

  stop(): Promise<void> {
    return this.#connection.stop();
  }

  async #join(client: Redis): Promise<void> {
    const db = client.options.db ?? 0;
    client.on("message", (_channel: string, text: string) => this.#hear(text, db));
    try {
      await client.subscribe(CHANNEL);
    } catch (error) {
      if (messageOf(error).startsWith("NOPERM")) return;
      throw error;
    }
    this.#call(db, false);
  }

  #hear(text: string, db: number): void {
    const parsed = parseJson(text);
    const call = "value" in parsed && Call.safeParse(parsed.value).data;
    if (!call || call.id === this.#id || call.db !== db) return;
    const shared = this.self.repos.filter((name) => call.repos.includes(name));
    if (shared.length === 0) return;
    if (!call.isAnswer) this.#call(db, true);
    if (this.#met.has(call.id)) return;
    this.#met.add(call.id);
    for (const repo of shared) {
      this.log.warn(
        { repo, other: { host: call.host, url: call.url } },
        "another service reads this repository's signals from Redis; each gets only some of them",
      );
    }
  }

  /** A subscribed connection cannot publish. If Redis is away, the call is made again on joining. */
  #call(db: number, isAnswer: boolean): void {
    const call: z.infer<typeof Call> = { id: this.#id, db, host: hostname(), ...this.self, isAnswer };
    this.server.visit((client) => client.publish(CHANNEL, JSON.stringify(call))).catch(() => undefined);
  }
}
