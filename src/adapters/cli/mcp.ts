import { loadRemote, type RemoteFlags } from "../../config.js";
import { serveOnStdio } from "../mcp/stdio.js";
import { Client } from "./client.js";

export async function runMcp(options: RemoteFlags & { repo?: string }): Promise<void> {
  const client = new Client(loadRemote(options));
  serveOnStdio((method, path, body) => client.send(method, path, body), options.repo);
}
