import type { Services } from "../../app/services.js";
import { ProblemLog } from "../../base/problem-log.js";
import { messageOf } from "../../model/errors.js";
import type { HistoryEvent } from "../../model/event.js";
import type { Log } from "../../model/settings.js";
import { RedisConnection, type RedisServer } from "./connections.js";

/** About how many entries each outgoing stream keeps. */
const STREAM_LENGTH = 100_000;

interface Message {
  name: string;
  payload: object;
}

function detected({ conflict_id, data, at }: HistoryEvent): Message | undefined {
  if (data.seen_by !== "scan") return undefined;
  // An audit has no task that completed.
  const { wp_id = "", type, severity, files, agents, description } = data;
  const payload = { conflict_id, wp_id, type, severity, files, agents, description, timestamp: at };
  return { name: "conflicts.detected", payload };
}

function blocked({ conflict_id, data: { blocked_wp_ids, reason }, at }: HistoryEvent): Message {
  const payload = { blocked_wp_ids, reason, blocking_conflict_id: conflict_id, timestamp: at };
  return { name: "conflicts.blocked", payload };
}

function unblocked({ conflict_id, data, at }: HistoryEvent): Message {
  const { unblocked_wp_ids, freed_wp_ids, still_blocked_wp_ids } = data;
  const payload = { unblocked_wp_ids, freed_wp_ids, still_blocked_wp_ids, conflict_id, timestamp: at };
  return { name: "conflicts.unblocked", payload };
}

const MESSAGES: Record<string, (event: HistoryEvent) => Message | undefined> = {
  "conflict.detected": detected,
  "task.blocked": blocked,
  "task.unblocked": unblocked,
};

/** Sends conflicts and blocks to Redis, each to a stream and to the channel of the same name. */
export class RedisPublisher {
  readonly #connection: RedisConnection;
  #following: ReturnType<Services["feed"]["follow"]> | undefined;
  /** Keeps a `PUBLISH` that fails again and again from adding its event to the stream each time. */
  #lastInStream = 0;
  readonly #refusals: ProblemLog;

  constructor(
    server: RedisServer,
    private readonly feed: Services["feed"],
    log: Log,
  ) {
    this.#refusals = new ProblemLog(
      log,
      {},
      { failing: "Redis allows no channel; only streams are written" },
      { firstOnly: true },
    );
    this.#connection = new RedisConnection(server);
  }

  async start(): Promise<void> {
    const options = { types: Object.keys(MESSAGES), from: "head" } as const;
    this.#following = this.feed.follow("redis", (event, stopping) => this.#send(event, stopping), options);
    await this.#connection.start();
  }

  async stop(): Promise<void> {
    await Promise.all([this.#following?.stop(), this.#connection.stop()]);
  }

  async #send(event: HistoryEvent, stopping: AbortSignal): Promise<void> {
    const message = MESSAGES[event.type]?.(event);
    if (!message) return;
    const json = JSON.stringify({ ...message.payload, repo: event.repo, seq: event.seq });
    const client = await this.#connection.ready(stopping);
    if (this.#lastInStream !== event.seq)
      await client.xadd(message.name, "MAXLEN", "~", STREAM_LENGTH, "*", "data", json);
    this.#lastInStream = event.seq;
    await client.publish(message.name, json).catch((error: unknown) => {
      if (!messageOf(error).startsWith("NOPERM")) throw error;
      this.#refusals.report(error);
    });
  }
}
