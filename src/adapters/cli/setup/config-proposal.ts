import { posix } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { Document, isScalar, parseDocument, visit } from "yaml";
import { sandboxFault } from "../../../app/survey.js";
import { DEFAULT_URL } from "../../../config.js";
import { isLoopback } from "../../../model/access.js";
import { printable } from "../terminal.js";
import type { FileProposal } from "./client-settings.js";
import { mapIn, withBlock } from "./settings-text.js";
import { CONFIG_FILE, programPath, type SetupSite } from "./site.js";
import { type VerifierRecipe, verifierRecipes } from "./verifier-recipes.js";

const HEADER = `# Read only when it is named: deconflict serve --config ${CONFIG_FILE}
# Agents can edit this file, and it can run commands, so review its changes.
`;
const AGENT_PREFIXES = ["agent", "agents", "claude", "codex", "copilot", "cursor", "devin", "gemini", "jules"];
const LOCK_FILE =
  /^(?:(?:package-lock|npm-shrinkwrap|packages\.lock)\.json|pnpm-lock\.yaml|go\.sum|bun\.lockb|gradle\.lockfile|[\w-]+\.lock)$/;
const CHANGELOG = /^(?:changelog|changes|history|news)(?:\.(?:md|rst|txt|adoc))?$/i;
/** What bubblewrap shows without `mounts`. */
const SYSTEM_FOLDER = /^\/(?:usr|s?bin|lib\w*|nix\/store)\//;

/** Short lists stay on one line. */
function yamlOf(value: unknown): string {
  const document = new Document(value, { aliasDuplicateObjects: false });
  visit(document, {
    Seq(_key, list) {
      list.flow = list.items.every(isScalar);
    },
  });
  return document.toString({ lineWidth: 0, flowCollectionPadding: false });
}

const prefixed = (prefix: string, text: string) => text.replace(/^(?=.)/gm, prefix);

function rulesFor({ files }: SetupSite): object[] {
  const names = [...new Set(files.map((path) => posix.basename(path)))];
  const paths = names.filter((name) => LOCK_FILE.test(name) || CHANGELOG.test(name)).map((name) => `**/${name}`);
  if (paths.length === 0) return [];
  return [
    { rule: ["claim_overlap", "concurrent_edit"], severity: "low", paths },
    { rule: "merge_conflict", severity: "medium", paths },
  ];
}

/** Why a verifier would not work on this machine as the service first starts; undefined when it would. */
function obstacleTo(site: SetupSite, { program, entry }: VerifierRecipe, sandbox?: string): string | undefined {
  const path = programPath(site, program);
  const obstacles = [
    sandbox && `it needs a sandbox (${sandbox})`,
    entry.setup && "its setup has the network only when the service has a token",
    !path && `${program} is not on PATH`,
    path && !SYSTEM_FOLDER.test(path) && `${program} is outside /usr, so its toolchain must be listed under mounts`,
  ].filter(Boolean);
  return obstacles.length > 0 ? printable(obstacles.join("; ")) : undefined;
}

async function verifiersBlock(site: SetupSite): Promise<string> {
  const recipes = verifierRecipes(site);
  if (recipes.length === 0) return "";
  // The file names no sandbox, so it is the default one that must work.
  const sandbox = await sandboxFault({ ...site.config, verify: { ...site.config.verify, sandbox: "bubblewrap" } });
  const entries = recipes.map((recipe) => {
    const [obstacle, text] = [obstacleTo(site, recipe, sandbox), yamlOf([recipe.entry])];
    return prefixed("  ", obstacle ? `# Off: ${obstacle}.\n${prefixed("# ", text)}` : text);
  });
  return `# Run on merged work, to find branches that pass alone and fail together.\nverifiers:\n${entries.join("")}`;
}

/** The keys of a config file. No message quotes it. */
export function configKeys(text: string): Record<string, unknown> {
  const document = parseDocument(text, { merge: true, logLevel: "silent" });
  const [fault] = document.errors;
  if (fault) throw new Error(`it is not valid YAML at line ${fault.linePos?.[0].line ?? 1}`);
  return mapIn(document.toJS() ?? undefined, "it");
}

export async function configProposal(site: SetupSite, url: string): Promise<FileProposal> {
  const block = (key: string, value: unknown, comment: string) => `# ${comment}\n${yamlOf({ [key]: value })}`;
  const prefixes = AGENT_PREFIXES.filter((prefix) => site.branches.some((name) => name.startsWith(`${prefix}/`)));
  const rules = rulesFor(site);
  const { hostname, port, protocol } = new URL(url);
  const listensThere = url !== DEFAULT_URL && protocol === "http:" && isLoopback(hostname) && port !== "";
  const blocks = Object.entries({
    repos: block("repos", ["."], "Paths start at this file."),
    port: listensThere ? block("port", Number(port), "Where the hooks call.") : "",
    watch: block(
      "watch",
      ["worktree:*", ...prefixes.map((prefix) => `${prefix}/*`)],
      "Work in flight, with no task needed.",
    ),
    logical: block(
      "logical",
      "block",
      "A break that git merges cleanly, such as a call to a renamed function, counts too.",
    ),
    rules:
      rules.length > 0 ? block("rules", rules, "Everyone changes these. A clash is reported, and blocks no task.") : "",
    verifiers: await verifiersBlock(site),
  }).filter(([, text]) => text !== "");

  function addTo(before: string): string {
    const held = configKeys(before);
    const has = (key: string) => [key, `${key}s`, key.replace(/s$/, "")].some((spelling) => spelling in held);
    // Such a file may serve other repositories, which must not get this one's rules and verifiers.
    if (has("repos")) return before;
    const missing = blocks.filter(([key]) => !has(key));
    const text = missing.reduce((text, [, added]) => withBlock(text, added), before === "" ? HEADER : before);
    const keepsAll = (now: Record<string, unknown>) =>
      Object.keys(held).every((key) => isDeepStrictEqual(held[key], now[key]));
    if (parseDocument(text).errors.length === 0 && keepsAll(configKeys(text))) return text;
    throw new Error("it is written in a way that cannot be added to");
  }
  return { path: CONFIG_FILE, addTo };
}
