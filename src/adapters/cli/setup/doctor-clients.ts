import { existsSync } from "node:fs";
import { isAbsolute } from "node:path";
import { DEFAULT_URL } from "../../../config.js";
import { messageOf } from "../../../model/errors.js";
import { MOMENTS } from "../../hooks/registry.js";
import { counted } from "../terminal.js";
import { ownHook, ownServer } from "./client-settings.js";
import { textAt } from "./files.js";
import { parseSettings } from "./settings-text.js";
import { type NamedClient, programPath, type SetupSite } from "./site.js";

export interface Diagnosis {
  check: string;
  /** A `note` is something that was not or cannot be checked. */
  status: "ok" | "problem" | "note";
  detail: string;
}

const SHOWN_WORKTREES = 3;

/** `look` says what is well, or throws what is not. */
export async function diagnose(check: string, look: () => string | Promise<string>): Promise<Diagnosis> {
  try {
    return { check, status: "ok", detail: await look() };
  } catch (error) {
    const { hint } = Object(error);
    return { check, status: "problem", detail: `${messageOf(error)}${hint ? `; ${hint}` : ""}` };
  }
}

function settingsIn(root: string, path: string) {
  try {
    return parseSettings(path, textAt(root, path));
  } catch (error) {
    throw new Error(`${path} cannot be read: ${messageOf(error)}`);
  }
}

/** The command is looked at and never run, since agents can write these files. */
function requireWorking(site: SetupSite, words: string[], path: string, url: string): void {
  const [first = ""] = words;
  const isUrl = /^https?:/.test(first);
  const program = words.find((word) => !/^\w+=/.test(word)) ?? "";
  const script = words.find((word) => isAbsolute(word) && word.endsWith(".js") && !existsSync(word));
  const lost = isUrl || /^[.$~]/.test(program) || programPath(site, program) ? script : program;
  if (lost !== undefined)
    throw new Error(`${path} starts ${lost}, which is not found; remove that entry and run init again`);
  const called = isUrl ? first : words.find((_, index) => words[index - 1] === "--url");
  const originOf = (address: string) =>
    URL.canParse(address) && new URL(address).origin.replace("localhost", "127.0.0.1");
  const expected = called ?? site.config.env.DECONFLICT_URL ?? "";
  if (originOf(expected || DEFAULT_URL) !== originOf(url))
    throw new Error(`${path} calls ${originOf(expected || DEFAULT_URL) || "no valid address"}, and not ${url}`);
}

export function diagnoseClient(site: SetupSite, [name, client]: NamedClient, url: string): Promise<Diagnosis[]> {
  const { hooksFile, mcpFile, approval } = client.setup;
  const events = MOMENTS.map((moment) => client.events[moment]);
  const mend = `run deconflict init --write --client ${name}`;

  function hooksIn(root: string): string {
    const settings = settingsIn(root, hooksFile);
    if (settings.disableAllHooks === true || Object(settings.hooksConfig).enabled === false)
      throw new Error(`${hooksFile} turns all hooks off`);
    const missing = events.filter((event) => !ownHook(settings, name, event));
    if (missing.length > 0) throw new Error(`${hooksFile} has no hook for ${missing.join(", ")}; ${mend}`);
    for (const event of events) requireWorking(site, ownHook(settings, name, event) ?? [], hooksFile, url);
    return `${events.join(", ")} in ${hooksFile}`;
  }

  function server(): string {
    const words = ownServer(settingsIn(site.root, mcpFile), mcpFile);
    if (!words) throw new Error(`${mcpFile} has no server named deconflict; ${mend}`);
    requireWorking(site, words, mcpFile, url);
    return `in ${mcpFile}`;
  }

  async function worktrees(): Promise<string> {
    const others = site.worktrees.filter((root) => root !== site.root && existsSync(root));
    const results = await Promise.all(others.map((root) => diagnose(root, () => hooksIn(root))));
    const bare = results.filter(({ status }) => status === "problem").map(({ check }) => check);
    const shown = `${bare.slice(0, SHOWN_WORKTREES).join(", ")}${bare.length > SHOWN_WORKTREES ? ", ..." : ""}`;
    if (bare.length > 0)
      throw new Error(
        `no working hooks in ${counted(bare.length, "worktree")} (${shown}); merge or copy ${hooksFile} there`,
      );
    return others.length > 0 ? `hooks in ${counted(others.length, "other worktree")}` : "there is no other worktree";
  }

  const notes = [
    ...(site.files.includes(hooksFile) ? [] : [`${hooksFile} is not committed, so a new worktree will lack it`]),
    `not seen from here: ${approval}`,
  ];
  return Promise.all([
    diagnose(`${name} hooks`, () => hooksIn(site.root)),
    diagnose(`${name} MCP`, server),
    diagnose(`${name} worktrees`, worktrees),
    ...notes.map((detail): Diagnosis => ({ check: name, status: "note", detail })),
  ]);
}
