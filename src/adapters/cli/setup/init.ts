import { join, relative } from "node:path";
import { DEFAULT_URL, type Flags, loadRemote } from "../../../config.js";
import { messageOf } from "../../../model/errors.js";
import { counted, EXIT, type Line, print, render, styled } from "../terminal.js";
import { clientProposals, type FileProposal } from "./client-settings.js";
import { configKeys, configProposal } from "./config-proposal.js";
import { refuseLinks, replaceTextAt, textAt } from "./files.js";
import { ownCommand, shellLine } from "./invocation.js";
import { CONFIG_FILE, clientsInUse, type NamedClient, namedClients, type SetupSite, siteOf } from "./site.js";

interface InitOptions {
  repo?: string;
  client?: string[];
  url?: string;
  write?: boolean;
}

/** The address that was given, else that of the port in a config file that is there already. */
function serviceUrl({ root, config }: SetupSite, given?: string): string {
  if (given !== undefined || config.env.DECONFLICT_URL) return loadRemote({ url: given }).url;
  try {
    const port = String(configKeys(textAt(root, CONFIG_FILE)).port);
    return /^[1-9]\d*$/.test(port) ? loadRemote({ url: `http://127.0.0.1:${port}` }).url : DEFAULT_URL;
  } catch {
    // The file is refused in its turn.
    return DEFAULT_URL;
  }
}

/** It shows only what it proposes, since what a file holds may be secret. */
async function carryOut(root: string, { path, addTo }: FileProposal, write?: boolean): Promise<Line[]> {
  const proposed = ["", ...addTo("").split("\n")].map((line) => `    ${line}`);
  try {
    refuseLinks(root, path);
    const before = textAt(root, path);
    const after = addTo(before);
    if (after === before) return [styled("quiet", `${path}: set up already, and left as it is`)];
    if (!write)
      return [styled("heading", `${path}: ${before ? "would get what it lacks of" : "would be created"}`), ...proposed];
    await replaceTextAt(root, path, after);
    const off = after.slice(before.length).match(/^ {2}# Off: /gm)?.length;
    const note = off ? `, with ${counted(off, "verifier")} commented out; it says why` : "";
    return [styled("clean", `${path}: ${before ? "added to" : "created"}${note}`)];
  } catch (error) {
    process.exitCode = EXIT.unknown;
    return [
      styled("conflict", `${path}: not touched, because ${messageOf(error)}. Mend it, or add this:`),
      ...proposed,
    ];
  }
}

function nextSteps(site: SetupSite, clients: NamedClient[], words: string[], flags: string[]): Line[] {
  const config = ["--config", relative(".", join(site.root, CONFIG_FILE))];
  const repo = relative(site.root, ".").startsWith("..") ? ["--repo", site.root] : [];
  const files = [...new Set(clients.flatMap(([, { setup }]) => [setup.hooksFile, setup.mcpFile]))];
  const others = site.worktrees.length - 1;
  return [
    `- Start the service: ${shellLine([...words, "serve", ...config])}`,
    ...clients.map(([, { title, setup }]) => `- In ${title}, ${setup.approval}.`),
    `- An agent reads the settings of its own worktree, so commit ${files.join(", ")}.`,
    ...(others > 0
      ? [`  Merge that commit into the ${counted(others, "other worktree")}, or copy the files there.`]
      : []),
    ...(words.length > 1
      ? ["  They name this machine's paths. For settings that others can use, put deconflict on PATH before init."]
      : []),
    `- Check it all: ${shellLine([...words, "doctor", ...config, ...repo, ...flags])}`,
  ];
}

export async function runInit(settings: Flags, options: InitOptions): Promise<void> {
  const site = await siteOf(settings, options.repo);
  const found = options.client ? namedClients(options.client) : clientsInUse(site);
  const clients = found.length > 0 ? found : namedClients(["claude-code"]);
  const url = serviceUrl(site, options.url);
  const [words, flags] = [ownCommand(site), url === DEFAULT_URL ? [] : ["--url", url]];
  const proposals = [
    await configProposal(site, url),
    ...clients.flatMap((each) => clientProposals(each, { words, flags })),
  ];

  const lines: Line[] = [
    found.length > 0
      ? `Setting up ${site.root} for ${clients.map(([, { title }]) => title).join(", ")}.`
      : `No client was detected, so ${site.root} is set up for Claude Code. Choose others with --client.`,
    "",
  ];
  for (const proposal of proposals) lines.push(...(await carryOut(site.root, proposal, options.write)));
  if (options.write) lines.push("", styled("heading", "Next:"), ...nextSteps(site, clients, words, flags));
  else lines.push("Nothing was written. Add --write to write these files.");
  print(render(lines));
}
