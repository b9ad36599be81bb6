import type { ValueReader } from "./values.js";

// A URL may hold a password or a token, so no message here repeats what it was given.

function urlOf(value: unknown, protocols: string[]): URL | undefined {
  const url = typeof value === "string" && URL.canParse(value) ? new URL(value) : undefined;
  return url && protocols.includes(url.protocol) && url.hostname !== "" ? url : undefined;
}

function decodes(encoded: string): boolean {
  try {
    decodeURIComponent(encoded);
    return true;
  } catch {
    return false;
  }
}

export const redisUrl: ValueReader<string> = (value) => {
  const url = urlOf(value, ["redis:", "rediss:"]);
  // A `/`, `?` or `#` in a password ends the host early, and the rest of the password lands in these parts.
  const whole = url && /^\/?\d*$/.test(url.pathname) && !`${url.search}${url.hash}`.includes("@");
  if (whole && decodes(`${url.username}:${url.password}`)) return url.href;
  throw new Error("expected redis://[[USER]:PASSWORD@]HOST[:PORT][/DB] or rediss://..., with the password URL-encoded");
};

export function httpUrl(value: unknown): string {
  const url = urlOf(value, ["http:", "https:"]);
  if (!url) throw new Error("expected a URL that starts with http:// or https://");
  if (url.username || url.password) throw new Error("expected a URL without a user name or password");
  return url.href;
}

/** With no slash at the end, so that a route can follow it. */
export const baseUrl: ValueReader<string> = (value) => {
  const url = httpUrl(value);
  if (/[?#]/.test(url)) throw new Error("expected a URL without a query or fragment");
  return url.replace(/\/+$/, "");
};
