import type { MiddlewareHandler } from "hono";
import { DeconflictError } from "../model/errors.js";

/** Refuses at once a request that would have to wait behind `max` others. Reads are cheap, and are never refused. */
export function limitRequests(max: number): MiddlewareHandler {
  let running = 0;
  return async (c, next) => {
    if (c.req.method === "GET" || c.req.method === "HEAD") return next();
    if (running >= max) throw new DeconflictError("unavailable", `the limit of ${max} requests at once is reached`);
    running += 1;
    try {
      await next();
    } finally {
      running -= 1;
    }
  };
}
