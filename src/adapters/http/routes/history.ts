import { createRoute } from "@hono/zod-openapi";
import { z } from "zod";
import { ChainReport, HistoryPage, HistoryQuery } from "../../../model/event.js";
import * as examples from "../examples.js";
import { textBesideJson } from "../generated-clients.js";
import { exportResponse } from "../history-export.js";
import { PROBLEMS } from "../problem.js";
import { createRouter, jsonContent } from "../router.js";
import { withRepoFilter } from "../selector.js";
import { TypedEvent } from "../typed-event.js";

const list = createRoute({
  method: "get",
  path: "/history",
  operationId: "listHistory",
  tags: ["History"],
  summary: "List or export events",
  description: "Oldest first. An event is durable before its request is answered, and is never changed.",
  request: { query: HistoryQuery.strict() },
  responses: {
    200: {
      description: "One page, or with `format` a stream of every match",
      headers: {
        "Deconflict-Archived-Through": {
          description: "On an export that may lack archived events: the `seq` of the last of them",
          schema: { type: "integer" },
        },
        "Deconflict-Archives": {
          description: "The newest of their files, percent-encoded and separated by commas",
          schema: { type: "string" },
        },
      },
      content: {
        ...jsonContent(HistoryPage.extend({ items: z.array(TypedEvent) }), {
          one: { items: [examples.event], next: null },
        }),
        "application/x-ndjson": { schema: textBesideJson("One event a line") },
        "text/csv": { schema: textBesideJson("A header, then one event a row") },
      },
    },
    400: PROBLEMS[400],
    404: PROBLEMS[404],
  },
});

const verify = createRoute({
  method: "get",
  path: "/history/verify",
  operationId: "verifyHistory",
  tags: ["History"],
  summary: "Verify the hash chain",
  description: "Recomputes every hash, and checks the indexes that filters read. One chain spans all repositories.",
  responses: {
    200: {
      description: "The chain's extent, or its first broken event",
      content: jsonContent(ChainReport, { intact: { ok: true, count: 1, first_seq: 1, head: examples.event.hash } }),
    },
  },
});

export const historyRoutes = createRouter()
  .openapi(list, async (c) => {
    const { services, log } = c.var;
    const query = await withRepoFilter(services, c.req.valid("query"));
    if (query.format === "json") return c.json(services.history.list(query), 200);
    return exportResponse(
      services.history.stream(query),
      query.format,
      (err) => log.error({ err }, "export failed"),
      services.history.archived(query),
    );
  })
  .openapi(verify, async (c) => c.json(await c.var.services.history.verify(), 200));
