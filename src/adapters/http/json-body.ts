import type { Context, MiddlewareHandler } from "hono";
import { bodyLimit } from "hono/body-limit";
import { decodeText } from "../../base/text.js";
import { DeconflictError, messageOf } from "../../model/errors.js";
import { LIMITS } from "../../model/limits.js";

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

function tooLarge(limit: number, hint?: string): DeconflictError {
  return new DeconflictError("too_large", `the body is over the limit of ${limit} bytes`, { hint });
}

function limitSize(maxSize: number): MiddlewareHandler {
  return bodyLimit({
    maxSize,
    onError: () => {
      throw tooLarge(maxSize);
    },
  });
}

async function bytesOf(c: Context): Promise<Uint8Array> {
  const bytes = await c.req.raw.arrayBuffer().catch((cause: unknown) => {
    throw new DeconflictError("invalid_request", "the body ended early", { cause });
  });
  return new Uint8Array(bytes);
}

/** The body as text, whatever its `Content-Type`. */
export async function textOf(c: Context): Promise<string> {
  const bytes = await bytesOf(c);
  return orInvalidJson(() => decodeText(bytes));
}

/** Only `tasks` may make a body large, so that no other key costs more to validate than on any other route. */
function checkSizeBesideTasks(value: unknown, size: number): void {
  if (size <= LIMITS.bodyBytes) return;
  const { tasks } = Object(value);
  const restSize = () => Buffer.byteLength(JSON.stringify({ ...Object(value), tasks: undefined }));
  if (tasks === undefined || restSize() > LIMITS.bodyBytes) {
    throw tooLarge(LIMITS.bodyBytes, `only tasks may take it further, to ${LIMITS.taskSetBytes}`);
  }
}

/** The body as text, for a route that must see a refusal of its size too. */
export async function boundedTextOf(c: Context): Promise<string> {
  let text = "";
  await limitSize(LIMITS.bodyBytes)(c, async () => {
    text = await textOf(c);
  });
  return text;
}

export function parseJson(body: string): unknown {
  if (body.trim() === "")
    throw new DeconflictError("invalid_json", "the body is empty", { hint: "send a JSON object" });
  checkDepth(body);
  return orInvalidJson(() => JSON.parse(body));
}

function readAsJson(whenEmpty = ""): MiddlewareHandler {
  return async (c, next) => {
    const bytes = await bytesOf(c);
    const text = orInvalidJson(() => decodeText(bytes));
    const body = text.trim() === "" ? whenEmpty : text;
    checkSizeBesideTasks(parseJson(body), bytes.length);

    // The validator that follows reads only a body that is labelled as JSON, and curl labels it as a form.
    const headers = new Headers(c.req.raw.headers);
    headers.set("Content-Type", "application/json");
    c.req.raw = new Request(c.req.url, { method: c.req.method, headers, body });
    await next();
  };
}

/** For a route with a body: enforces the limits, and reads it as JSON whatever its `Content-Type`. */
export const jsonBody = [limitSize(LIMITS.bodyBytes), readAsJson()];

/** The same, where no body means `{}`. */
export const optionalJsonBody = [limitSize(LIMITS.bodyBytes), readAsJson("{}")];

/** The same, where the key `tasks` may hold a whole task set. */
export const jsonBodyWithTasks = [limitSize(LIMITS.taskSetBytes), readAsJson()];

/** The same, where no body means `{}`. */
export const optionalJsonBodyWithTasks = [limitSize(LIMITS.taskSetBytes), readAsJson("{}")];

/** For a body that is a task set, which may be JSON Lines; `textOf` reads it. */
export const taskSetBody = [limitSize(LIMITS.taskSetBytes)];
