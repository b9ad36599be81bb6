import { STATUS_CODES } from "node:http";
import { z } from "zod";
import { DeconflictError, type RequestErrorCode } from "../../model/errors.js";
import { Finding } from "../../model/finding.js";
import { claimFinding } from "./task-examples.js";

const STATUS = {
  invalid_request: 400,
  invalid_json: 400,
  unauthorized: 401,
  forbidden: 403,
  unknown_repo: 404,
  not_found: 404,
  method_not_allowed: 405,
  claim_overlap: 409,
  task_blocked: 409,
  task_finished: 409,
  task_held: 409,
  not_open: 409,
  conflict_changed: 409,
  too_large: 413,
  internal: 500,
  unavailable: 503,
} as const satisfies Record<RequestErrorCode, number>;

const MEDIA_TYPE = "application/problem+json";
const RETRY_AFTER_SECONDS = "5";

const Problem = z
  .object({
    type: z.literal("about:blank"),
    title: z.string().describe("The name of the HTTP status"),
    status: z.int(),
    code: z.enum(Object.keys(STATUS)).describe("A stable name for the error"),
    detail: z.string().describe("The cause and, where there is one, its remedy"),
    field: z.string().optional().describe("The body key or query parameter at fault"),
    findings: z.array(Finding).optional().describe("With a 409: what stands in the way; it may be empty"),
    request_id: z.string().optional().describe("Finds the request in the log"),
  })
  .meta({ id: "Problem", description: "An RFC 9457 error" });
type Problem = z.infer<typeof Problem>;

/** The codes by which SQLite and the system say that the disk is full or failing. */
const DISK_FAULT = /^(?:SQLITE_FULL|SQLITE_IOERR(?:_\w+)?|ENOSPC|EDQUOT|EFBIG|EIO)$/;

/** An unplanned error that the disk caused is an outage, which the client can wait out. */
function explained(error: DeconflictError): DeconflictError {
  if (error.code !== "internal") return error;
  for (let cause = error.cause; cause instanceof Error; cause = cause.cause) {
    const code = String((cause as NodeJS.ErrnoException).code);
    if (!DISK_FAULT.test(code)) continue;
    const hint = "free some space there and send the request again";
    return new DeconflictError("unavailable", `the disk of the data folder is full or failing (${code})`, { hint });
  }
  return error;
}

/** A fault of the disk is `internal` here, so that it is logged with its cause; the client sees a 503. */
export function requestCodeOf({ code }: DeconflictError): RequestErrorCode {
  return code in STATUS ? (code as RequestErrorCode) : "internal";
}

function problem(code: RequestErrorCode, detail: string): Problem {
  return { type: "about:blank", title: STATUS_CODES[STATUS[code]] ?? "", status: STATUS[code], code, detail };
}

export function problemResponse(thrown: DeconflictError, requestId?: string): Response {
  const error = explained(thrown);
  const code = requestCodeOf(error);
  const detail = code === "internal" ? "the request failed; the log has the cause" : error.explanation;
  const findings = STATUS[code] === 409 ? (error.findings ?? []) : undefined;
  const body: Problem = { ...problem(code, detail), field: error.field, findings, request_id: requestId };
  const headers = {
    "Content-Type": MEDIA_TYPE,
    ...(code === "unavailable" && { "Retry-After": RETRY_AFTER_SECONDS }),
    ...(code === "unauthorized" && { "WWW-Authenticate": "Bearer" }),
  };
  return new Response(JSON.stringify(body), { status: body.status, headers });
}

function documented(description: string, example: Problem) {
  return { description, content: { [MEDIA_TYPE]: { schema: Problem, example } } };
}

/** The error responses that a route lists in the OpenAPI document. */
export const PROBLEMS = {
  400: documented("The request is invalid", {
    ...problem("invalid_request", "unknown key 'inflight_refs'"),
    field: "inflight_refs",
  }),
  404: documented("No such repository or id", problem("unknown_repo", "unknown repository 'shop'")),
  409: documented("The task is held, finished or blocked, or its claim overlaps an active one", {
    ...problem("claim_overlap", claimFinding.description),
    findings: [claimFinding],
  }),
  notOpen: documented(
    "The conflict is already resolved or cleared (`not_open`), or is not at that `revision` (`conflict_changed`)",
    {
      ...problem("not_open", "the conflict is resolved, not open"),
      findings: [],
    },
  ),
  413: documented("The body is too large", problem("too_large", "the body is over the limit of 1048576 bytes")),
  503: {
    ...documented("The service cannot answer now", problem("unavailable", "the database cannot be read")),
    headers: { "Retry-After": { description: "Seconds to wait", schema: { type: "integer" as const } } },
  },
};
