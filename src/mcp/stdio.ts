import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { DeconflictError, messageOf } from "../model/errors.js";
import { type Backend, requestInit } from "./api.js";
import { createMcpServer } from "./tools.js";

export interface StdioOptions {
  url: string;
  token?: string;
  repo?: string;
}

function remoteBackend({ url, token }: StdioOptions): Backend {
  const root = url.replace(/\/+$/, "");
  return (method, path, body) =>
    fetch(root + path, requestInit(method, body, token && `Bearer ${token}`)).catch((cause: Error) => {
      // Only a network failure has a cause. The other messages may quote the token.
      const reason = cause.cause ? messageOf(cause.cause) : "the address or the token is malformed";
      throw new DeconflictError("unavailable", `no Deconflict service answers at ${new URL(root).origin} (${reason})`, {
        hint: "start one with `deconflict serve`, or give its address with --url",
        cause,
      });
    });
}

/** Serves until standard input ends. The service is first contacted by a tool call, so it may start later. */
export function serveOnStdio(options: StdioOptions): void {
  serveStdio(() => createMcpServer(remoteBackend(options), options.repo), {
    onerror: (error) => process.stderr.write(`deconflict mcp: ${error.message}\n`),
  });
}
