import { createHash } from "node:crypto";
import type { MiddlewareHandler } from "hono";
import { actAs, type Role, requireRole, type Token } from "../../model/access.js";
import { DeconflictError } from "../../model/errors.js";

const OPEN = /^\/(?:health|ready|openapi\.json|docs|(?:docs|dashboard)\/.*)?$/;

export const isWorkerPath = (path: string): boolean => path.startsWith("/runs/");

/** Its own signature stands in for a token. */
export const isWebhookPath = (path: string): boolean => /^\/forges\/[^/]+\/webhook$/.test(path);

/** The least role that a route takes; undefined for one that is open to all. */
export function roleFor(method: string, path: string): Role | undefined {
  if (isWorkerPath(path)) return "worker";
  if (method === "GET" || method === "HEAD") return OPEN.test(path) ? undefined : "reader";
  if (isWebhookPath(path)) return undefined;
  // Each MCP tool calls a route of its own, with the same token.
  if (path === "/mcp") return "reader";
  // These store nothing.
  if (["/matrix", "/merge-train", "/plan"].includes(path)) return "reader";
  return /^\/conflicts\/[^/]+\/resolve$/.test(path) ? "reviewer" : "agent";
}

/** Looking up a digest takes no longer for a secret that is nearly right. */
const digestOf = (secret: string) => createHash("sha256").update(secret).digest("hex");

export function authorize(tokens: Token[]): MiddlewareHandler {
  const callers = new Map(tokens.map(({ secret, ...caller }) => [digestOf(secret), caller]));
  return (c, next) => {
    const { method, path } = c.req;
    if (callers.size === 0 && isWorkerPath(path)) {
      const hint = "start the service with --token worker:NAME:SECRET";
      throw new DeconflictError("forbidden", "a service without tokens takes no workers", { hint });
    }
    const role = callers.size > 0 ? roleFor(method, path) : undefined;
    if (!role) return next();
    const secret = /^Bearer +(\S+) *$/i.exec(c.req.header("Authorization") ?? "")?.[1];
    const caller = secret === undefined ? undefined : callers.get(digestOf(secret));
    if (!caller) {
      const message = secret === undefined ? "this service needs a token" : "the token is not known";
      throw new DeconflictError("unauthorized", message, { hint: "send Authorization: Bearer SECRET" });
    }
    return actAs(caller, () => {
      requireRole(role, `${method} ${path}`);
      return next();
    });
  };
}
