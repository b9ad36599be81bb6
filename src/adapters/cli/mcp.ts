import { loadRemote, type RemoteFlags } from "../../config.js";
import { serveOnStdio } from "../mcp/stdio.js";
import { Client } from "./client.js";

export async function runMcp(options: RemoteFlags & { repo?: string }): Promise<void> {
  serveOnStdio(new Client(loadRemote(options)).backend, options.repo, process.cwd());
}
