import { DeconflictError, messageOf } from "../model/errors.js";
import { httpUrl } from "./urls.js";
import { isMap, type ValueReader } from "./values.js";

export interface Webhook {
  url: string;
  /** What signs each request. */
  key: Buffer;
  events: string[];
}

const EVENTS = [
  "conflict.detected",
  "conflict.escalated",
  "conflict.changed",
  "conflict.updated",
  "conflict.resolved",
  "conflict.cleared",
  "task.blocked",
  "task.unblocked",
];
const ENTRY_KEYS = ["url", "secret", "events"];

// A slip in the YAML can put a secret anywhere in an entry, so no message here repeats what it was given.

/** Standard Webhooks writes a key as `whsec_` and its Base64. Any other secret is its own key. */
export function signingKey(value: unknown): Buffer {
  if (typeof value !== "string" || value.trim() === "") throw new Error("expected a secret, as text");
  if (!value.startsWith("whsec_")) return Buffer.from(value);
  const encoded = value.slice("whsec_".length);
  if (!/^[\w+/-]{2,}={0,2}$/.test(encoded)) throw new Error("expected Base64 after the secret's whsec_");
  return Buffer.from(encoded, "base64");
}

function eventsNamed(name: unknown): string[] {
  const events = EVENTS.filter((event) => [event, event.replace(/\..*/, ".*"), "*"].some((match) => match === name));
  if (events.length > 0) return events;
  throw new Error(`unknown event; the events are ${EVENTS.join(", ")}, or a group such as conflict.*`);
}

function webhookOf(entry: unknown): Webhook {
  if (!isMap(entry) || Object.keys(entry).some((key) => !ENTRY_KEYS.includes(key))) {
    throw new Error(`expected a map with only the keys ${ENTRY_KEYS.join(", ")}`);
  }
  const events = [entry.events ?? "*"].flat().flatMap(eventsNamed);
  if (events.length === 0) throw new Error("expected one or more events; leave the key out for all");
  return { url: httpUrl(entry.url), key: signingKey(entry.secret), events };
}

/** Reads one `{url, secret, events}`, or a list of them. */
export const webhooks: ValueReader<Webhook[]> = (value) => {
  const byUrl = new Map<string, Webhook>();
  for (const [index, entry] of [value].flat().entries()) {
    try {
      const webhook = webhookOf(entry);
      if (byUrl.has(webhook.url)) throw new Error("an earlier entry has the same URL; list all its events there");
      byUrl.set(webhook.url, webhook);
    } catch (cause) {
      throw new Error(`entry ${index + 1}: ${messageOf(cause)}`, { cause });
    }
  }
  return [...byUrl.values()];
};

/** Adds the webhook that `webhook_url` and `webhook_secret` give. It replaces a listed one of the same URL. */
export function withSingleWebhook(listed: Webhook[], url: string | undefined, key: Buffer | undefined): Webhook[] {
  if (url === undefined && key === undefined) return listed;
  if (url === undefined || key === undefined) {
    throw new DeconflictError("startup", "a webhook needs both --webhook-url and --webhook-secret");
  }
  return [...listed.filter((webhook) => webhook.url !== url), { url, key, events: EVENTS }];
}
