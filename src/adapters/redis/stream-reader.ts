import { setTimeout as sleep } from "node:timers/promises";
import type { Redis } from "ioredis";
import { messageOf } from "../../model/errors.js";
import type { ConnectionJob } from "./connections.js";
import { COMPLETIONS, type Intake, type IntakeResult, type RedisMessage } from "./intake.js";

/** Only one instance serves a repository, and under a fixed name it finds what it left pending before a restart. */
const CONSUMER = "deconflict";
const BATCH = 50;
const BLOCK_MS = 2000;
const RETRY_MS = 1000;
const FULL_RETRY_MS = 100;

/** The fields are null for a pending entry that has since been deleted. */
type Entry = [id: string, fields: string[] | null];

export const groupOf = (repo: string): string => `deconflict:${repo}`;

export async function groupExists(client: Redis, repo: string): Promise<boolean> {
  if ((await client.type(COMPLETIONS)) !== "stream") return false;
  const groups = (await client.xinfo("GROUPS", COMPLETIONS)) as unknown[][];
  return groups.some((fields) => fields[fields.indexOf("name") + 1] === groupOf(repo));
}

function arrivalOf([id, fields]: Entry): RedisMessage {
  if (!fields) return { problem: `stream entry ${id} was deleted while it was pending` };
  const data = fields.find((_value, index) => index % 2 === 1 && fields[index - 1] === "data");
  return data ?? { problem: `stream entry ${id} has no field named data` };
}

/** Reads the stream through one repository's group. An entry stays pending until it is stored, rejected or skipped. */
export function streamReader(repo: string, intake: Intake): ConnectionJob {
  const group = groupOf(repo);
  /** When to read the pending entries again. */
  let retryAt = 0;

  async function prepare(client: Redis): Promise<void> {
    retryAt = 0;
    await client.xgroup("CREATE", COMPLETIONS, group, "0", "MKSTREAM").catch((error: unknown) => {
      if (!messageOf(error).startsWith("BUSYGROUP")) throw error;
    });
  }

  /** While the queue is full the backlog stays unread in Redis, in order, and costs nothing here. */
  async function takeWhenRoom(entry: Entry, ended: AbortSignal): Promise<IntakeResult> {
    for (;;) {
      const outcome = await intake.take(arrivalOf(entry), { id: entry[0], repo });
      if (outcome !== "full") return outcome;
      await sleep(FULL_RETRY_MS, undefined, { signal: ended });
    }
  }

  /** Takes the pending entries after an id, or new ones for `>`. Returns the last id that it saw. */
  async function takeBatch(client: Redis, after: string, ended: AbortSignal): Promise<string | undefined> {
    const reading = ["GROUP", group, CONSUMER, "COUNT", BATCH, "BLOCK", BLOCK_MS, "STREAMS", COMPLETIONS, after];
    const reply = (await client.call("XREADGROUP", reading)) as [string, Entry[]][] | null;
    const entries = reply?.[0]?.[1] ?? [];
    for (const entry of entries) {
      ended.throwIfAborted();
      if ((await takeWhenRoom(entry, ended)) === "done") await client.xack(COMPLETIONS, group, entry[0]);
      else retryAt = Math.min(retryAt, performance.now() + RETRY_MS);
    }
    return entries.at(-1)?.[0];
  }

  async function takePending(client: Redis, ended: AbortSignal): Promise<void> {
    retryAt = Number.POSITIVE_INFINITY;
    let after: string | undefined = "0";
    while (after !== undefined) after = await takeBatch(client, after, ended);
  }

  async function work(client: Redis, ended: AbortSignal): Promise<void> {
    while (!ended.aborted) {
      try {
        if (performance.now() >= retryAt) await takePending(client, ended);
        await takeBatch(client, ">", ended);
      } catch (error) {
        // Someone deleted the stream or the group, or flushed the database.
        if (!/^(NOGROUP|UNBLOCKED)/.test(messageOf(error))) throw error;
        await prepare(client);
      }
    }
  }

  return { prepare, work };
}
