import { createRoute } from "@hono/zod-openapi";
import { z } from "zod";
import { createRouter } from "../router.js";

const scrape = createRoute({
  method: "get",
  path: "/metrics",
  operationId: "getMetrics",
  tags: ["Service"],
  summary: "Metrics for Prometheus",
  description: "Verdicts, latencies, the scan queue, open conflicts, blocks, cache hits and undelivered events.",
  responses: {
    200: {
      description: "The Prometheus text format",
      content: { "text/plain": { schema: z.string(), example: 'deconflict_open_conflicts{repo="api"} 2\n' } },
    },
  },
});

export const metricsRoutes = createRouter().openapi(scrape, async (c) => {
  const { metrics } = c.var.services;
  return c.text(await metrics.scrape(), 200, { "Content-Type": metrics.contentType });
});
