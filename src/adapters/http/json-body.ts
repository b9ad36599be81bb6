import type { Context, MiddlewareHandler } from "hono";
import { asJsonText, describeFault, type JsonShape, parseJson } from "../../base/json.js";
import { decodeText } from "../../base/text.js";
import { DeconflictError, messageOf, orThrow } from "../../model/errors.js";
import { LIMITS } from "../../model/limits.js";
import { allowTaskSet, bodyTooLarge } from "./body-reader.js";

/** The body as text, whatever its `Content-Type`. */
export function textOf(c: Context, expected = "JSON"): string {
  const bytes = orThrow<Uint8Array>(c.get("body"));
  try {
    return decodeText(bytes);
  } catch (cause) {
    throw new DeconflictError("invalid_json", `the body is not ${expected}: ${messageOf(cause)}`, { cause });
  }
}

export function parseBody(text: string, shape?: JsonShape): unknown {
  if (text.trim() === "")
    throw new DeconflictError("invalid_json", "the body is empty", { hint: "send a JSON object" });
  const parsed = parseJson(text, shape);
  if ("value" in parsed) return parsed.value;
  const code = parsed.kind === "deep" ? "invalid_request" : "invalid_json";
  throw new DeconflictError(code, `the body is ${describeFault(text, parsed)}`);
}

const tooLargeBesideTasks = () =>
  bodyTooLarge(LIMITS.bodyBytes, `only tasks may take it further, to ${LIMITS.taskSetBytes}`);

/** Only `tasks` may make a body large, so that no other key costs more to validate than on any other route. */
function checkSizeBesideTasks(value: unknown): void {
  const { tasks } = Object(value);
  const restSize = () => Buffer.byteLength(JSON.stringify({ ...Object(value), tasks: undefined }));
  if (tasks === undefined || restSize() > LIMITS.bodyBytes) throw tooLargeBesideTasks();
}

/**
 * For a body with too many values to build. `tasks` stays text, which the reader of task sets takes too, and the other
 * keys are given up on as soon as they cannot pass `checkSizeBesideTasks`.
 */
function bodyShape(): JsonShape {
  let leastBytes = 0;
  const rest: JsonShape = (_index, key) => {
    leastBytes += key === undefined ? "0,".length : key.length + '"":0,'.length;
    if (leastBytes > LIMITS.bodyBytes) throw tooLargeBesideTasks();
    return rest;
  };
  return (index, key) => (key === "tasks" ? asJsonText : rest(index, key));
}

function readAsJson(whenEmpty = ""): MiddlewareHandler {
  return async (c, next) => {
    const text = textOf(c);
    const value = parseBody(text.trim() === "" ? whenEmpty : text, bodyShape());
    if (c.get("body").length > LIMITS.bodyBytes) checkSizeBesideTasks(value);

    // The validator that follows reads only a body that is labelled as JSON, and curl labels it as a form.
    const headers = new Headers(c.req.raw.headers);
    headers.set("Content-Type", "application/json");
    c.req.raw = new Request(c.req.url, { method: c.req.method, headers });
    c.req.json = async <Value>() => value as Value;
    await next();
  };
}

/** For a route with a body: reads it as JSON whatever its `Content-Type`. */
export const jsonBody = [readAsJson()];

/** The same, where no body means `{}`. */
export const optionalJsonBody = [readAsJson("{}")];

/** The same, where the key `tasks` may hold a whole task set. */
export const jsonBodyWithTasks = [allowTaskSet, readAsJson()];

/** The same, where no body means `{}`. */
export const optionalJsonBodyWithTasks = [allowTaskSet, readAsJson("{}")];

/** For a body that is a task set, which may be JSON Lines, Markdown or CSV; `textOf` reads it. */
export const taskSetBody = [allowTaskSet];
