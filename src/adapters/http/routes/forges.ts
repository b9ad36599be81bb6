import { z } from "zod";
import { DeconflictError, orThrow } from "../../../model/errors.js";
import { PROBLEMS } from "../problem.js";
import { createRouter, jsonContent } from "../router.js";

export const forgeRoutes = createRouter();

// It has no validator, since the signature is of the bytes as they came.
forgeRoutes.openAPIRegistry.registerPath({
  method: "post",
  path: "/forges/{repo}/webhook",
  operationId: "hearForge",
  tags: ["Work"],
  summary: "Take a forge's webhook",
  description:
    "Any signed event has the pull requests listed and fetched at once. Nothing else is taken from it, so one that is " +
    "missed, repeated or late changes nothing in the end. It needs the forge's signature, and no token.",
  request: {
    params: z.object({ repo: z.string() }),
    body: {
      required: true,
      content: jsonContent(z.looseObject({}).describe("As the forge defines it"), { push: { ref: "refs/heads/main" } }),
    },
  },
  responses: {
    202: { description: "Taken", content: jsonContent(z.object({}), { taken: {} }) },
    401: { ...PROBLEMS[404], description: "The signature is missing or wrong, or no secret is configured" },
    404: { ...PROBLEMS[404], description: "No such repository has a forge" },
  },
});

forgeRoutes.post("/forges/:repo/webhook", (c) => {
  const forge = c.var.services.repos.named(c.req.param("repo"))?.forge;
  if (!forge) throw new DeconflictError("not_found", "no repository of that name has a forge");
  forge.hear(c.req.raw.headers, orThrow(c.var.body));
  return c.json({}, 202);
});
