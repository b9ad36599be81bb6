import { isIP } from "node:net";
import type { MiddlewareHandler } from "hono";
import { cors } from "hono/cors";
import { type AccessSettings, isLoopback } from "../../model/access.js";
import { DeconflictError } from "../../model/errors.js";
import { isWebhookPath } from "./access.js";

/**
 * Keeps other sites' pages out. A browser lets any page post to loopback, and lets a page whose name was pointed at
 * loopback read the answers too, so both the `Origin` and, where no token is asked for, the `Host` must be ours.
 */
export function sameSite({ tokens, origins, hosts, exposed }: AccessSettings): MiddlewareHandler {
  const share = cors({
    origin: origins,
    exposeHeaders: [
      "ETag",
      "Location",
      "Retry-After",
      "X-Request-Id",
      "Deconflict-Archived-Through",
      "Deconflict-Archives",
    ],
    maxAge: 600,
  });
  const isOurs = (name: string) =>
    isLoopback(name) || hosts.includes(name) || (exposed && isIP(name.replace(/^\[|\]$/g, "")) !== 0);
  return (c, next) => {
    const { host, hostname } = new URL(c.req.url);
    if (tokens.length === 0 && !isOurs(hostname) && !isWebhookPath(c.req.path)) {
      throw new DeconflictError("forbidden", `the host '${hostname}' is not this service's`, {
        hint: "set a token, or name it with --allow-host",
      });
    }
    const origin = c.req.header("Origin");
    if (origin === undefined) return next();
    if (origins.includes(origin)) return share(c, next);
    if (URL.canParse(origin) && new URL(origin).host === host) return next();
    throw new DeconflictError("forbidden", `pages from ${origin} may not call this service`, {
      hint: "name it with --allow-origin",
    });
  };
}
