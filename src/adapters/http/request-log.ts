import { randomUUID } from "node:crypto";
import type { MiddlewareHandler } from "hono";
import type { Logger } from "pino";
import { isWorkerPath } from "./access.js";
import type { AppEnv } from "./router.js";

const SANE_ID = /^[\w.:=+/@-]{1,128}$/;
const PROBES = ["/health", "/ready"];

/** Of a worker's requests, only those by which a run changes hands are news. */
function isRoutine(method: string, path: string): boolean {
  if (!isWorkerPath(path)) return PROBES.includes(path);
  return method === "GET" || method === "PUT" || path.endsWith("/blobs");
}

/** Gives each request an id, and writes one log line when it is answered. */
export function requestLog(root: Logger): MiddlewareHandler<AppEnv> {
  return async (c, next) => {
    const started = performance.now();
    const offered = c.req.header("X-Request-Id") ?? "";
    const id = SANE_ID.test(offered) ? offered : randomUUID();
    const log = root.child({ request_id: id });
    c.set("requestId", id);
    c.set("log", log);

    await next();

    c.res.headers.set("X-Request-Id", id);
    const { method, path } = c.req;
    const fields = { method, path, status: c.res.status, ms: Math.round((performance.now() - started) * 10) / 10 };
    log[c.res.ok && isRoutine(method, path) ? "debug" : "info"](fields, "request");
  };
}
