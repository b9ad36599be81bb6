import { createRoute } from "@hono/zod-openapi";
import { Block, BlockQuery } from "../../../model/block.js";
import { pageOf } from "../../../model/page.js";
import { PROBLEMS } from "../problem.js";
import { createRouter, jsonContent } from "../router.js";
import { block } from "../scan-examples.js";
import { withRepoFilter } from "../selector.js";

const list = createRoute({
  method: "get",
  path: "/blocks",
  operationId: "listBlocks",
  tags: ["Conflicts"],
  summary: "List blocked tasks",
  description: "One item for each task and open, blocking conflict. A task is free when it has none.",
  request: { query: BlockQuery.strict() },
  responses: {
    200: { description: "One page", content: jsonContent(pageOf(Block), { one: { items: [block], next: null } }) },
    400: PROBLEMS[400],
    404: PROBLEMS[404],
  },
});

export const blockRoutes = createRouter().openapi(list, async (c) => {
  const { services } = c.var;
  return c.json(services.blocks.list(await withRepoFilter(services, c.req.valid("query"))), 200);
});
