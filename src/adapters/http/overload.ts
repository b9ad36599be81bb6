import type { HonoRequest, MiddlewareHandler } from "hono";
import { DeconflictError } from "../../model/errors.js";
import { LIMITS } from "../../model/limits.js";
import { isWorkerPath } from "./access.js";

const FLEET_PATHS = ["/matrix", "/merge-train", "/plan", "/scans"];
/** An operator needs these most under load, and they wait for nothing. */
const UNLIMITED_PATHS = ["/health", "/metrics"];

/** Room for one kind of request, so that a flood of one kind cannot shut out another. */
class Lane {
  #running = 0;

  constructor(
    private readonly max: number,
    private readonly what: string,
  ) {}

  /** Returns the way to leave, which may be called more than once. */
  enter(): () => void {
    if (this.#running >= this.max) {
      const hint = "try again shortly";
      throw new DeconflictError("unavailable", `the limit of ${this.max} ${this.what} at once is reached`, { hint });
    }
    this.#running += 1;
    let inside = true;
    return () => {
      if (inside) this.#running -= 1;
      inside = false;
    };
  }
}

/** Refuses at once a request whose lane is full. `max` is the room for checks and other writes. */
export function limitRequests(max: number): MiddlewareHandler {
  const lanes = {
    writes: new Lane(max, "requests"),
    // These mostly wait for their scans, and must not keep the gate waiting too.
    signals: new Lane(max, "completion signals"),
    verifications: new Lane(max, "verifications"),
    // A tool call makes a request of its own, which needs room in its usual lane.
    tools: new Lane(max, "MCP requests"),
    fleet: new Lane(LIMITS.fleetRequests, "matrices, trains, plans and audits"),
    streams: new Lane(LIMITS.streams, "event streams and exports"),
    reads: new Lane(LIMITS.reads, "reads"),
    files: new Lane(LIMITS.reads, "workers' reads"),
  };

  function laneOf(request: HonoRequest): Lane | undefined {
    const { method, path } = request;
    // A worker's other requests wait for nothing, and to refuse a renewal or a result would waste its run.
    if (isWorkerPath(path)) return /\/(?:tree|blobs)$/.test(path) ? lanes.files : undefined;
    if (method === "GET" && isStream(request)) return lanes.streams;
    if (method === "GET" || method === "HEAD") return UNLIMITED_PATHS.includes(path) ? undefined : lanes.reads;
    if (path === "/completions") return lanes.signals;
    if (path === "/verify" || path === "/verifications") return lanes.verifications;
    if (path === "/mcp") return lanes.tools;
    return FLEET_PATHS.includes(path) ? lanes.fleet : lanes.writes;
  }

  return async (c, next) => {
    const lane = laneOf(c.req);
    if (!lane) return next();
    const leave = lane.enter();
    // A client that leaves before the answer begins never cancels its body.
    if (lane === lanes.streams) whenAborted(c.req.raw.signal, leave);
    let streaming = false;
    try {
      await next();
      if (lane !== lanes.streams || !c.res.ok || !c.res.body) return;
      c.res = new Response(watched(c.res.body, leave), c.res);
      streaming = true;
    } finally {
      if (!streaming) leave();
    }
  };
}

function isStream(request: HonoRequest): boolean {
  return request.path === "/events" || (request.path === "/history" && request.query("format") !== undefined);
}

function whenAborted(signal: AbortSignal, act: () => void): void {
  if (signal.aborted) act();
  else signal.addEventListener("abort", act, { once: true });
}

/** The same body, read no further ahead than its reader asks. */
function watched(body: ReadableStream<Uint8Array>, onEnd: () => void): ReadableStream<Uint8Array> {
  const reader = body.getReader();
  reader.closed.then(onEnd, onEnd);
  let cancelled = false;
  return new ReadableStream(
    {
      async pull(controller) {
        const { done, value } = await reader.read();
        if (cancelled) return;
        if (done) controller.close();
        else controller.enqueue(value);
      },
      cancel(reason) {
        cancelled = true;
        return reader.cancel(reason);
      },
    },
    { highWaterMark: 0 },
  );
}
