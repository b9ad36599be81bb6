import type { HonoRequest, MiddlewareHandler } from "hono";
import { matchedRoutes } from "hono/route";
import { type Attempt, DeconflictError } from "../../model/errors.js";
import { LIMITS } from "../../model/limits.js";
import type { AppEnv } from "./router.js";

/** About what a chunk costs beside its bytes, so that a body sent byte by byte is counted at its true size. */
const CHUNK_OVERHEAD = 512;
const FULL_CREDIT = LIMITS.bodyStallSeconds * LIMITS.bodyBytesPerSecond;

interface Upload {
  held: number;
  drop(reason: DeconflictError): void;
}

export function bodyTooLarge(limit: number, hint?: string): DeconflictError {
  return new DeconflictError("too_large", `the body is over the limit of ${limit} bytes`, { hint });
}

function tooSlow(): DeconflictError {
  const { bodyStallSeconds, bodyBytesPerSecond } = LIMITS;
  const message = `the body fell ${bodyStallSeconds} s behind the limit of ${bodyBytesPerSecond} bytes a second`;
  return new DeconflictError("invalid_request", message);
}

/** The bodies that are arriving. */
class Uploads {
  readonly #all = new Set<Upload>();
  #held = 0;

  /** Throws for a body that is dropped. Any other refusal is returned, for the route to answer in its own way. */
  async read(request: HonoRequest, limit: number): Promise<Attempt<Uint8Array<ArrayBuffer>>> {
    if (Number(request.header("Content-Length")) > limit) return bodyTooLarge(limit);
    const reader = request.raw.body?.getReader();
    if (!reader) return new Uint8Array();

    let dropped: DeconflictError | undefined;
    const upload: Upload = {
      held: 0,
      drop: (reason) => {
        dropped = reason;
        this.#forget(upload);
        // This fails the read in progress. To cancel would close the connection before the answer.
        reader.releaseLock();
      },
    };
    // Counted in ticks and not by the clock, so that time in which the service was busy is not held against a client.
    let credit = FULL_CREDIT;
    const ticks = setInterval(() => {
      credit -= LIMITS.bodyBytesPerSecond;
      if (credit <= 0) upload.drop(tooSlow());
    }, 1000);
    const chunks: Uint8Array[] = [];
    let size = 0;
    try {
      for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
        if (dropped) throw dropped;
        size += chunk.value.length;
        if (size > limit) return bodyTooLarge(limit);
        chunks.push(chunk.value);
        credit = Math.min(credit + chunk.value.length, FULL_CREDIT);
        this.#hold(upload, chunk.value.length + CHUNK_OVERHEAD);
      }
      return Buffer.concat(chunks);
    } catch (cause) {
      if (dropped) throw dropped;
      return new DeconflictError("invalid_request", "the body ended early", { cause });
    } finally {
      clearInterval(ticks);
      this.#forget(upload);
    }
  }

  /** The largest body makes room, so that large ones cannot shut out a check, whose body is small. */
  #hold(upload: Upload, bytes: number): void {
    this.#all.add(upload);
    upload.held += bytes;
    this.#held += bytes;
    if (this.#held <= LIMITS.arrivingBytes) return;
    const largest = [...this.#all].reduce((one, other) => (other.held > one.held ? other : one));
    const message = `the limit of ${LIMITS.arrivingBytes} bytes of bodies arriving at once is reached`;
    largest.drop(new DeconflictError("unavailable", message, { hint: "try again shortly" }));
  }

  #forget(upload: Upload): void {
    if (this.#all.delete(upload)) this.#held -= upload.held;
  }
}

/** Marks a route whose body may be as large as a task set. `readBodies` looks for it before the route runs. */
export const allowTaskSet: MiddlewareHandler = (_c, next) => next();

/** Reads a body to its end. It goes before `limitRequests`, so that a request takes no place until it can run. */
export function readBodies(): MiddlewareHandler<AppEnv> {
  const uploads = new Uploads();
  return async (c, next) => {
    if (c.req.method !== "GET" && c.req.method !== "HEAD") {
      const takesTaskSet = matchedRoutes(c).some(({ handler }) => handler === allowTaskSet);
      c.set("body", await uploads.read(c.req, takesTaskSet ? LIMITS.taskSetBytes : LIMITS.bodyBytes));
    }
    await next();
  };
}
