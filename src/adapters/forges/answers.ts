import { z } from "zod";
import { ForgeFailure } from "../../model/forge.js";

export const commitId = z.string().regex(/^(?:[0-9a-f]{40}|[0-9a-f]{64})$/);
export const serial = z.number().int().positive();
export const pageUrl = z.url({ protocol: /^https?$/ });
export const identified = z.object({ id: z.number() });

export function parseAnswer<T>(schema: z.ZodType<T>, body: unknown, what: string): T {
  const { data, error } = schema.safeParse(body);
  if (!error) return data;
  const field = error.issues[0]?.path.join(".");
  throw new ForgeFailure(`the forge's answer is not ${what}${field ? ` (at ${field})` : ""}; check api_url`);
}

/** False when the forge has no such thing. */
export async function isFound(call: Promise<unknown>): Promise<boolean> {
  try {
    await call;
    return true;
  } catch (error) {
    if (error instanceof ForgeFailure && error.status === 404) return false;
    throw error;
  }
}

/** A 403 for what the token may do, and not for how often. */
export function isForbidden(error: unknown): error is ForgeFailure {
  return error instanceof ForgeFailure && error.status === 403 && error.retryAfterMs === undefined;
}

/** One line of at most `limit` characters. GitHub refuses those that take four bytes. */
export function statusLine(description: string, limit: number): string {
  const line = description.replace(/[\s\p{Cc}]+/gu, " ").replace(/[\u{10000}-\u{10ffff}\p{Cs}]/gu, "\ufffd");
  return line.length > limit ? `${line.slice(0, limit - 1)}…` : line;
}
