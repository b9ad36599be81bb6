import { setTimeout as sleep } from "node:timers/promises";
import { type Redis, ReplyError } from "ioredis";
import { ProblemLog } from "../../base/problem-log.js";
import { messageOf } from "../../model/errors.js";
import type { Log } from "../../model/settings.js";
import type { ConnectionJob } from "./connections.js";
import { type CountedRead, countedRead, type GroupEntry } from "./counted-read.js";
import { COMPLETIONS, type Intake, type IntakeResult, type RedisMessage } from "./intake.js";

/** Only one instance serves a repository, and under a fixed name it finds what it left pending before a restart. */
const CONSUMER = "deconflict";
const BATCH = 50;
const BLOCK_MS = 2000;
const RETRY_MS = 1000;
const FULL_RETRY_MS = 100;

export const groupOf = (repo: string): string => `deconflict:${repo}`;

export async function groupExists(client: Redis, repo: string): Promise<boolean> {
  if ((await client.type(COMPLETIONS)) !== "stream") return false;
  const groups = (await client.xinfo("GROUPS", COMPLETIONS)) as unknown[][];
  return groups.some((fields) => fields[fields.indexOf("name") + 1] === groupOf(repo));
}

function arrivalOf([id, fields]: GroupEntry): RedisMessage {
  if (!fields) return { problem: `stream entry ${id} was deleted while it was pending`, lost: true };
  const data = fields.find((_value, index) => index % 2 === 1 && fields[index - 1] === "data");
  return data ?? { problem: `stream entry ${id} has no field named data` };
}

/** Reads the stream through one repository's group. An entry stays pending until it is stored, rejected or skipped. */
export function streamReader(repo: string, intake: Intake, log: Log): ConnectionJob {
  const group = groupOf(repo);
  const reader = { group, consumer: CONSUMER, batch: BATCH };
  const failing = "cannot tell whether Redis trims unread signals";
  const blindness = new ProblemLog(log, { repo }, { failing }, { firstOnly: true });
  /** When to read the pending entries again. */
  let retryAt = 0;

  async function prepare(client: Redis): Promise<void> {
    retryAt = 0;
    await client.xgroup("CREATE", COMPLETIONS, group, "0", "MKSTREAM").catch((error: unknown) => {
      if (!messageOf(error).startsWith("BUSYGROUP")) throw error;
    });
  }

  /** While the queue is full the backlog stays unread in Redis, in order, and costs nothing here. */
  async function takeWhenRoom(entry: GroupEntry, ended: AbortSignal): Promise<IntakeResult> {
    for (;;) {
      const outcome = await intake.take(arrivalOf(entry), { id: entry[0], repo });
      if (outcome !== "full") return outcome;
      await sleep(FULL_RETRY_MS, undefined, { signal: ended });
    }
  }

  /** The pending entries after an id, or new ones for `>`. */
  async function read(client: Redis, after: string): Promise<GroupEntry[]> {
    const reading = ["GROUP", group, CONSUMER, "COUNT", BATCH, "BLOCK", BLOCK_MS, "STREAMS", COMPLETIONS, after];
    const reply = (await client.call("XREADGROUP", reading)) as [string, GroupEntry[]][] | null;
    return reply?.[0]?.[1] ?? [];
  }

  async function recordLoss({ loss, after }: CountedRead, ended: AbortSignal): Promise<void> {
    if (!loss) return;
    const what = loss.count === 1 ? "1 stream entry was" : `${loss.count} stream entries were`;
    const range = [after !== "0-0" && `after ${after}`, loss.before && `before ${loss.before}`].filter(Boolean);
    const where = range.length > 0 ? ` (${range.join(" and ")})` : "";
    const problem = `${what} trimmed or deleted before the group ${group} could read that far${where}`;
    while ((await intake.take({ problem, lost: true }, { id: loss.mark, repo })) !== "done")
      await sleep(RETRY_MS, undefined, { signal: ended });
    log.warn({ repo, problem }, "signals were lost in Redis");
  }

  async function readCounting(client: Redis, ended: AbortSignal): Promise<GroupEntry[]> {
    let found = await countedRead(client, reader);
    if (!found.entries) {
      await recordLoss(found, ended);
      found = await countedRead(client, reader, found.removed);
      await recordLoss(found, ended);
    }
    const { entries = [], after } = found;
    // Unlike the group's own, this wait takes nothing, and so passes over no gap.
    if (entries.length === 0) await client.xread("COUNT", 1, "BLOCK", BLOCK_MS, "STREAMS", COMPLETIONS, after);
    return entries;
  }

  /** An old Redis, or a user who may run no script, is read without the count. A missing group fails both ways. */
  async function readNew(client: Redis, ended: AbortSignal): Promise<GroupEntry[]> {
    try {
      return await readCounting(client, ended);
    } catch (error) {
      if (!(error instanceof ReplyError)) throw error;
      const entries = await read(client, ">");
      blindness.report(error);
      return entries;
    }
  }

  /** Returns the last id that it saw. */
  async function takeBatch(client: Redis, entries: GroupEntry[], ended: AbortSignal): Promise<string | undefined> {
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
    while (after !== undefined) after = await takeBatch(client, await read(client, after), ended);
  }

  async function work(client: Redis, ended: AbortSignal): Promise<void> {
    while (!ended.aborted) {
      try {
        if (performance.now() >= retryAt) await takePending(client, ended);
        await takeBatch(client, await readNew(client, ended), ended);
      } catch (error) {
        // Someone deleted the stream or the group, or flushed the database.
        if (!/^(NOGROUP|UNBLOCKED)/.test(messageOf(error))) throw error;
        await prepare(client);
      }
    }
  }

  return { prepare, work };
}
