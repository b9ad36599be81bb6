import type { MiddlewareHandler } from "hono";
import { bodyLimit } from "hono/body-limit";
import { DeconflictError, messageOf } from "../model/errors.js";
import { LIMITS } from "../model/limits.js";
import { decodeText } from "../model/text.js";

/** Runs before parsing, so that nothing recursive ever sees a deep value. */
function checkDepth(json: string): void {
  let depth = 0;
  let inString = false;
  for (let index = 0; index < json.length; index++) {
    const char = json[index];
    if (char === '"') inString = !inString;
    else if (inString) index += char === "\\" ? 1 : 0;
    else if (char === "]" || char === "}") depth--;
    else if ((char === "[" || char === "{") && ++depth > LIMITS.jsonDepth) {
      throw new DeconflictError("invalid_request", `the body is nested over the limit of ${LIMITS.jsonDepth} levels`);
    }
  }
}

function orInvalidJson<T>(read: () => T): T {
  try {
    return read();
  } catch (cause) {
    throw new DeconflictError("invalid_json", `the body is not JSON: ${messageOf(cause)}`, { cause });
  }
}

const limitSize = bodyLimit({
  maxSize: LIMITS.bodyBytes,
  onError: () => {
    throw new DeconflictError("too_large", `the body is over the limit of ${LIMITS.bodyBytes} bytes`);
  },
});

const readAsJson: MiddlewareHandler = async (c, next) => {
  const bytes = await c.req.raw.arrayBuffer().catch((cause: unknown) => {
    throw new DeconflictError("invalid_request", "the body ended early", { cause });
  });
  const body = orInvalidJson(() => decodeText(new Uint8Array(bytes)));
  if (body.trim() === "")
    throw new DeconflictError("invalid_json", "the body is empty", { hint: "send a JSON object" });
  checkDepth(body);
  orInvalidJson(() => JSON.parse(body));

  // The validator that follows reads only a body that is labelled as JSON, and curl labels it as a form.
  const headers = new Headers(c.req.raw.headers);
  headers.set("Content-Type", "application/json");
  c.req.raw = new Request(c.req.url, { method: c.req.method, headers, body });
  await next();
};

/** For a route with a body: enforces the limits, and reads it as JSON whatever its `Content-Type`. */
export const jsonBody = [limitSize, readAsJson];
