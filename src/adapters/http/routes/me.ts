import { createRoute } from "@hono/zod-openapi";
import { currentCaller } from "../../../model/access.js";
import { Identity } from "../../../model/identity.js";
import { createRouter, jsonContent } from "../router.js";

const me = createRoute({
  method: "get",
  path: "/me",
  operationId: "getIdentity",
  tags: ["Service"],
  summary: "Who am I?",
  description: "The name and role of the request's token.",
  responses: {
    200: { description: "The caller", content: jsonContent(Identity, { lead: { name: "lead", role: "reviewer" } }) },
  },
});

export const meRoutes = createRouter().openapi(me, (c) =>
  c.json(currentCaller() ?? { name: "", role: "reviewer" as const }, 200),
);
