import { OpenAPIHono } from "@hono/zod-openapi";
import type { Logger } from "pino";
import type { z } from "zod";
import type { Services } from "../../app/services.js";
import type { Attempt } from "../../model/errors.js";
import { invalidInput } from "./invalid-input.js";

export interface AppEnv {
  Variables: {
    services: Services;
    log: Logger;
    requestId: string;
    needsToken: boolean;
    clientLeft: AbortSignal;
    /** Set by `readBodies` for every method but GET and HEAD. */
    body: Attempt<Uint8Array<ArrayBuffer>>;
  };
}

/** Routes take the services from the request's context, so the OpenAPI document can be made without any. */
export function createRouter(): OpenAPIHono<AppEnv> {
  return new OpenAPIHono<AppEnv>({
    defaultHook: (result) => {
      if (result.success) return;
      throw invalidInput(result.error, "data" in result ? result.data : undefined, result.target === "query");
    },
  });
}

/** The `content` of a JSON request or response, with examples by name. */
export function jsonContent<Schema extends z.ZodType>(schema: Schema, named: Record<string, z.input<Schema>>) {
  const examples = Object.fromEntries(Object.entries(named).map(([name, value]) => [name, { value }]));
  return { "application/json": { schema, examples } };
}
