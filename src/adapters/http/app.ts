import { type Context, Hono } from "hono";
import { methodNotAllowed } from "hono/method-not-allowed";
import type { Logger } from "pino";
import type { Services } from "../../app/services.js";
import type { AccessSettings } from "../../model/access.js";
import { asDeconflictError, DeconflictError, failed, orThrow } from "../../model/errors.js";
import { LIMITS } from "../../model/limits.js";
import { authorize } from "./access.js";
import { api } from "./api.js";
import { readBodies } from "./body-reader.js";
import { dashboard } from "./dashboard.js";
import { docs } from "./docs.js";
import { sameSite } from "./origins.js";
import { limitRequests } from "./overload.js";
import { problemResponse, requestCodeOf } from "./problem.js";
import { requestLog } from "./request-log.js";
import type { AppEnv } from "./router.js";

function answerError(thrown: unknown, c: Context<AppEnv>): Response {
  const error = asDeconflictError(thrown);
  if (requestCodeOf(error) === "internal") c.var.log.error({ err: thrown }, "request failed");
  return problemResponse(error, c.var.requestId);
}

function answerWrongMethod(c: Context<AppEnv>, methods: string[]): Response {
  const allowed = methods.join(", ");
  const response = answerError(new DeconflictError("method_not_allowed", `${c.req.path} takes ${allowed}`), c);
  response.headers.set("Allow", allowed);
  return response;
}

/** The request with its body put back. The MCP handler refuses a large one in its protocol's form, by its length. */
function mcpRequest({ req, var: { body } }: Context<AppEnv>): Request {
  const { url, method, signal } = req.raw;
  const headers = new Headers(req.raw.headers);
  const tooLarge = failed(body) && body.code === "too_large";
  if (tooLarge) headers.set("Content-Length", String(LIMITS.bodyBytes + 1));
  return new Request(url, { method, headers, signal, body: tooLarge ? "" : orThrow(body) });
}

type Handler = (request: Request) => Response | Promise<Response>;

export function createApp(
  services: Services,
  log: Logger,
  mcp: Handler,
  guard: { access: AccessSettings; maxRequests: number },
): Hono<AppEnv> {
  const app = new Hono<AppEnv>({ strict: false });
  return app
    .use(requestLog(log))
    .use(sameSite(guard.access), authorize(guard.access.tokens), readBodies(), limitRequests(guard.maxRequests))
    .use(methodNotAllowed({ app, onMethodNotAllowed: answerWrongMethod }))
    .use((c, next) => {
      c.set("services", services);
      c.set("needsToken", guard.access.tokens.length > 0);
      return next();
    })
    .route("/", api)
    .post("/mcp", (c) => mcp(mcpRequest(c)))
    .route("/", docs)
    .route("/", dashboard)
    .onError(answerError)
    .notFound((c) => answerError(new DeconflictError("not_found", `no route ${c.req.path}`, { hint: "see /docs" }), c));
}
