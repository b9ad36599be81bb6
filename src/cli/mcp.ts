import { type StdioOptions, serveOnStdio } from "../mcp/stdio.js";

export async function runMcp(options: StdioOptions): Promise<void> {
  serveOnStdio(options);
}
