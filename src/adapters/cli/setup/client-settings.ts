import { stringify as tomlOf } from "smol-toml";
import type { HookFields } from "../../hooks/client.js";
import { MOMENTS, toolsAt } from "../../hooks/registry.js";
import { shellLine, wordsOfLine } from "./invocation.js";
import { mapIn, parseSettings, withBlock, withJsonValue } from "./settings-text.js";
import type { NamedClient } from "./site.js";

/** What one file should hold. `addTo` gives its text with whatever was missing, and throws if it cannot. */
export interface FileProposal {
  path: string;
  addTo(text: string): string;
}

/** How a client starts this program: `words` comes before a command's name, and `flags` after it. */
export interface OwnInvocation {
  words: string[];
  flags: string[];
}

const SERVER = "deconflict";

const serversKey = (path: string) => (path.endsWith(".toml") ? "mcp_servers" : "mcpServers");

/** Our hook under one event: the words of its command, or its URL alone. Undefined when there is none. */
export function ownHook(settings: HookFields, name: string, event: string): string[] | undefined {
  const entries = mapIn(settings.hooks, "hooks")[event] ?? [];
  if (!Array.isArray(entries)) throw new Error(`hooks.${event} is not a list`);
  for (const hook of entries.flatMap((entry) => entry?.hooks ?? entry)) {
    const { command, url }: HookFields = Object(hook);
    if (typeof url === "string" && url.endsWith(`/hooks/${name}`)) return [url];
    const words = typeof command === "string" ? wordsOfLine(command) : [];
    const at = words.findIndex((word, index) => word === "hook" && words[index + 1] === name);
    if (/(?:^|\/)(?:deconflict(?:@[^/]*)?|dist\/main\.js)$/.test(words[at - 1] ?? "")) return words;
  }
  return undefined;
}

/** Our MCP server: the words of its command, or its URL alone. Undefined when there is none. */
export function ownServer(settings: HookFields, path: string): string[] | undefined {
  const entry = mapIn(settings[serversKey(path)], serversKey(path))[SERVER];
  if (entry === undefined) return undefined;
  const { command, args = [], url, httpUrl } = mapIn(entry, `${serversKey(path)}.${SERVER}`);
  return [command ?? url ?? httpUrl, args].flat().filter((word) => typeof word === "string");
}

function hooksProposal([name, client]: NamedClient, { words, flags }: OwnInvocation): FileProposal {
  const { hooksFile: path, preamble = {}, hookEntry } = client.setup;
  const command = shellLine([...words, "hook", name, ...flags]);
  function addTo(before: string): string {
    const held = parseSettings(path, before);
    let text = before;
    for (const [key, value] of Object.entries(preamble)) if (!(key in held)) text = withJsonValue(text, [key], value);
    for (const moment of MOMENTS) {
      const event = client.events[moment];
      if (ownHook(held, name, event)) continue;
      text = withJsonValue(text, ["hooks", event, -1], hookEntry(command, toolsAt(client, moment)?.join("|")));
      if (!ownHook(parseSettings(path, text), name, event)) throw new Error("it has a key twice");
    }
    return text;
  }
  return { path, addTo };
}

function serverProposal([, { setup }]: NamedClient, { words, flags }: OwnInvocation): FileProposal {
  const path = setup.mcpFile;
  // On stdio, the server knows from its folder whose work is asking.
  const server = { command: words[0], args: [...words.slice(1), "mcp", ...flags], ...setup.mcpExtras };
  function addTo(before: string): string {
    if (ownServer(parseSettings(path, before), path)) return before;
    const text = path.endsWith(".toml")
      ? withBlock(before, `${tomlOf({ mcp_servers: { [SERVER]: server } }).trim()}\n`)
      : withJsonValue(before, [serversKey(path), SERVER], server);
    try {
      if (ownServer(parseSettings(path, text), path)) return text;
    } catch {
      // A TOML table that is written inline takes no more keys.
    }
    throw new Error(`${serversKey(path)} is written in a way that cannot be added to`);
  }
  return { path, addTo };
}

export function clientProposals(client: NamedClient, invocation: OwnInvocation): FileProposal[] {
  const [hooks, server] = [hooksProposal(client, invocation), serverProposal(client, invocation)];
  if (hooks.path !== server.path) return [hooks, server];
  return [{ path: hooks.path, addTo: (text) => server.addTo(hooks.addTo(text)) }];
}
