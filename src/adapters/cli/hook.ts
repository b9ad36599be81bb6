// This runs around every edit of an agent's, so it imports next to nothing.
import { buffer } from "node:stream/consumers";
import { parseArgs } from "node:util";
import { remoteOf } from "../../config/remote.js";
import { messageOf } from "../../model/errors.js";
import { printable } from "./terminal.js";

/** Just over the service's own limit, after which it counts nothing as told. */
const WAIT_MS = 3000;

const OPTIONS = { url: { type: "string" }, token: { type: "string" } } as const;

async function ask(args: string[]): Promise<string> {
  // The input is read first, so that a client which is still writing it meets no closed pipe.
  const input = process.stdin.isTTY ? undefined : await buffer(process.stdin);
  const { values, positionals } = parseArgs({ args, options: OPTIONS, allowPositionals: true });
  const [client = ""] = positionals;
  if (!input || positionals.length !== 1 || !/^[\w-]+$/.test(client))
    throw new Error("expected a client's name, and its hook input on stdin");
  const { url, token } = remoteOf(values);
  // fetch takes longer to load than all the rest.
  const { request } = await (url.startsWith("https:") ? import("node:https") : import("node:http"));
  const headers = { "Content-Type": "application/json", ...(token && { Authorization: `Bearer ${token}` }) };
  const response = await new Promise<import("node:http").IncomingMessage>((resolve, reject) => {
    request(`${url}/hooks/${client}`, { method: "POST", headers }, resolve).on("error", reject).end(input);
  });
  if (response.statusCode !== 200) throw new Error(`${url}/hooks/${client} answered HTTP ${response.statusCode}`);
  const output: unknown = JSON.parse((await buffer(response)).toString());
  if (!(output instanceof Object) || Array.isArray(output)) throw new Error(`the answer of ${url} is not Deconflict's`);
  return JSON.stringify(output);
}

/** Whatever goes wrong, it prints `{}` and exits with 0, since a client may take any other status for a refusal. */
export async function runHook(args: string[]): Promise<void> {
  for (const stream of [process.stdout, process.stderr]) stream.on("error", () => undefined);
  const late = new Promise<never>((_, reject) => {
    setTimeout(() => reject(new Error(`no answer within ${WAIT_MS / 1000} s`)), WAIT_MS);
  });
  const output = await Promise.race([ask(args), late]).catch((error) => {
    process.stderr.write(`deconflict: nothing was checked: ${printable(messageOf(error) || String(error?.code))}\n`);
    return "{}";
  });
  process.stdout.write(`${output}\n`, () => process.exit(0));
}
