import { roleFor } from "./access.js";

interface Operation {
  responses: Record<string, object>;
  security?: object[];
  "x-role"?: string;
}

interface Document {
  paths?: Record<string, object>;
  components?: object;
}

function refusal(description: string): object {
  return { description, content: { "application/problem+json": { schema: { $ref: "#/components/schemas/Problem" } } } };
}

/** Adds to each operation what the middleware in front of it can answer, from the same table that it uses. */
export function withAccess<D extends Document>(document: D): D {
  for (const [path, operations] of Object.entries(document.paths ?? {})) {
    for (const [method, operation] of Object.entries(operations as Record<string, Operation>)) {
      const role = roleFor(method.toUpperCase(), path);
      const misfit = role === "worker" ? "There is no token of the role" : "The token's role is below";
      operation.responses[403] = refusal(`${role ? `${misfit} \`${role}\`, or the` : "The"} origin or host is foreign`);
      if (!role) continue;
      operation["x-role"] = role;
      operation.security = role === "worker" ? [{ token: [] }] : [{ token: [] }, {}];
      operation.responses[401] = refusal("The service has tokens, and the request carries none of them");
      operation.responses[503] ??= refusal("The service cannot answer now; try again after `Retry-After` seconds");
    }
  }
  const securitySchemes = { token: { type: "http", scheme: "bearer", description: "Needed once any token is set" } };
  return { ...document, components: { ...document.components, securitySchemes } };
}
