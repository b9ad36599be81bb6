import { serveStdio } from "@modelcontextprotocol/server/stdio";
import type { Backend } from "../../base/api-client.js";
import { createMcpServer } from "./tools.js";
import { workplaceAround } from "./workplace.js";

/** Serves until standard input ends. The service is first contacted by a tool call, so it may start later. */
export function serveOnStdio(backend: Backend, repo: string | undefined, folder: string): void {
  const workplace = workplaceAround(folder);
  serveStdio(() => createMcpServer(backend, repo, workplace), {
    onerror: (error) => process.stderr.write(`deconflict mcp: ${error.message}\n`),
  });
}
