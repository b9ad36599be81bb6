import { createRoute } from "@hono/zod-openapi";
import type { Context } from "hono";
import { z } from "zod";
import { PageQuery, pageOf } from "../../../model/page.js";
import { AuditRequest, Scan } from "../../../model/scan.js";
import { optionalJsonBody } from "../json-body.js";
import { PreferHeader, waitMsOf } from "../prefer.js";
import { PROBLEMS } from "../problem.js";
import { type AppEnv, createRouter, jsonContent } from "../router.js";
import { blocking, clean, queued } from "../scan-examples.js";
import { inRepo, RepoQuery, withRepo, withRepoFilter } from "../selector.js";
import { signalContent, signalOf } from "../signal-input.js";

const refusals = { 400: PROBLEMS[400], 404: PROBLEMS[404] };

function scanAnswers(signal: Scan["signal"]) {
  return {
    200: {
      description: "The finished scan",
      content: jsonContent(Scan, { clean: { ...clean, signal }, conflict: { ...blocking, signal } }),
    },
    202: {
      description: "It is stored and will run, but the wait is over",
      headers: { Location: { description: "Where to read the scan", schema: { type: "string" as const } } },
      content: jsonContent(Scan, { queued: { ...queued, signal } }),
    },
    ...refusals,
    413: PROBLEMS[413],
  };
}

const complete = createRoute({
  method: "post",
  path: "/completions",
  operationId: "submitCompletion",
  tags: ["Scans"],
  summary: "Signal that a task is finished, and scan its work",
  description:
    "The signal is stored before anything else, and the same signal again returns the same scan. A high finding " +
    "blocks dependent tasks and is escalated. A malformed signal is recorded as `signal.rejected`.",
  request: { query: RepoQuery, headers: PreferHeader, body: { required: true, content: signalContent } },
  responses: scanAnswers(queued.signal),
});

const audit = createRoute({
  method: "post",
  path: "/scans",
  operationId: "auditRepository",
  tags: ["Scans"],
  summary: "Audit a repository",
  description: "Scans all work in flight, and the completions of the last 24 hours. A high finding blocks.",
  middleware: optionalJsonBody,
  request: {
    query: RepoQuery,
    headers: PreferHeader,
    body: { required: false, content: jsonContent(AuditRequest, { the_only_repository: {} }) },
  },
  responses: scanAnswers(undefined),
});

const ScanQuery = RepoQuery.extend({
  wp_id: z.string().min(1).optional().describe("Only the scans of this task's completions"),
  ...PageQuery.shape,
});

const list = createRoute({
  method: "get",
  path: "/scans",
  operationId: "listScans",
  tags: ["Scans"],
  summary: "List scans",
  description: "Those of completions and audits, newest first.",
  request: { query: ScanQuery },
  responses: {
    200: { description: "One page", content: jsonContent(pageOf(Scan), { one: { items: [clean], next: null } }) },
    ...refusals,
  },
});

const read = createRoute({
  method: "get",
  path: "/scans/{id}",
  operationId: "getScan",
  tags: ["Scans"],
  summary: "Read a scan",
  description: "Whatever its status. A scan that has run again shows its latest result.",
  request: { params: z.object({ id: z.string().describe("A `scan_id`") }), query: RepoQuery },
  responses: { 200: { description: "The scan", content: jsonContent(Scan, { blocking, queued }) }, ...refusals },
});

async function answerWhenScanned(c: Context<AppEnv>, accepted: Scan) {
  const waitMs = waitMsOf(c.req.header("Prefer"));
  const scan =
    waitMs > 0 && accepted.status === "queued" ? await c.var.services.scans.wait(accepted.scan_id, waitMs) : accepted;
  if (scan.status !== "queued") return c.json(scan, 200);
  return c.json(scan, 202, { Location: `/scans/${scan.scan_id}` });
}

export const scanRoutes = createRouter()
  .openapi(complete, async (c) => {
    const selector = c.req.valid("query");
    const payload = await signalOf(c, selector);
    return answerWhenScanned(c, await c.var.services.scans.submit(payload, { origin: "http", selector }));
  })
  .openapi(audit, async (c) => {
    return answerWhenScanned(c, await c.var.services.scans.audit(withRepo(c.req.valid("json"), c.req.valid("query"))));
  })
  .openapi(list, async (c) => {
    const { services } = c.var;
    return c.json(services.scans.list(await withRepoFilter(services, c.req.valid("query"))), 200);
  })
  .openapi(read, async (c) => {
    const { services } = c.var;
    return c.json(await inRepo(services, c.req.valid("query"), services.scans.get(c.req.valid("param").id)), 200);
  });
