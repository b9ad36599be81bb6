import type { Redis } from "ioredis";
import type { RepoSelector } from "../../model/check.js";
import { ChannelQueue } from "./channel-queue.js";
import { RedisConnection, type RedisServer } from "./connections.js";
import { COMPLETIONS, Intake, type IntakeDeps } from "./intake.js";
import { groupExists, streamReader } from "./stream-reader.js";

/** Takes completion signals from the channel and from the stream. */
export class RedisConsumer {
  readonly #channel: ChannelQueue;
  /** The others are subscribed, or wait in a blocking read. */
  readonly #lookups: RedisConnection;
  readonly #readers: RedisConnection[];

  constructor(
    server: RedisServer,
    { shared }: { shared: boolean },
    { services, log }: Pick<IntakeDeps, "services" | "log">,
  ) {
    const intake = new Intake({
      services,
      log,
      shared,
      servedElsewhere: (selector) => this.#servedElsewhere(selector),
    });
    this.#channel = new ChannelQueue(intake, log);
    this.#lookups = new RedisConnection(server);
    this.#readers = [
      new RedisConnection(server, { prepare: (client) => this.#subscribe(client) }),
      ...services.repos.all.map(({ name }) => new RedisConnection(server, streamReader(name, intake, log))),
    ];
  }

  async start(): Promise<void> {
    await Promise.all([this.#lookups, ...this.#readers].map((connection) => connection.start()));
  }

  async stop(): Promise<void> {
    await Promise.all(this.#readers.map((connection) => connection.stop()));
    await Promise.all([this.#channel.stop(), this.#lookups.stop()]);
  }

  #subscribe(client: Redis): Promise<unknown> {
    client.on("message", (_channel: string, text: string) => this.#channel.add(text));
    return client.subscribe(COMPLETIONS);
  }

  async #servedElsewhere({ repo }: RepoSelector): Promise<boolean> {
    if (repo === undefined) return false;
    const { client } = this.#lookups;
    if (!client) throw new Error(`Redis cannot say yet whether another instance serves '${repo}'`);
    return groupExists(client, repo);
  }
}
