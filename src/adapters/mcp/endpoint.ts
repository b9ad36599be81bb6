import { createMcpHandler } from "@modelcontextprotocol/server";
import type { Backend } from "../../base/api-client.js";
import { LIMITS } from "../../model/limits.js";
import { createMcpServer } from "./tools.js";

type Handler = (request: Request) => Response | Promise<Response>;

/** Calls the API in this process, with the credentials of the MCP request. */
function backendFor(api: Handler, { url, headers }: Request): Backend {
  const authorization = headers.get("Authorization");
  const passed = { "Content-Type": "application/json", ...(authorization && { Authorization: authorization }) };
  return async (method, path, body) =>
    api(new Request(new URL(path, url), { method, headers: passed, body: JSON.stringify(body) }));
}

/** Answers `/mcp`, behind the origin check that the protocol requires. It keeps nothing between requests. */
export function createEndpoint(api: Handler, onerror: (error: Error) => void): Handler {
  const handler = createMcpHandler(
    ({ requestInfo }) => {
      if (!requestInfo) throw new Error("the MCP handler gave no HTTP request");
      return createMcpServer(
        backendFor(api, requestInfo),
        new URL(requestInfo.url).searchParams.get("repo") ?? undefined,
      );
    },
    // The tools never change, and an open subscription would hold up a shutdown.
    { onerror, maxRequestBodySize: LIMITS.bodyBytes, maxSubscriptions: 0 },
  );
  return (request) => handler.fetch(request);
}
