import { DeconflictError, messageOf } from "../model/errors.js";
import { FORGE_KINDS, type ForgeKind, type ForgeSettings } from "../model/forge.js";
import type { RemoteUrl } from "../model/remote-url.js";
import type { MirrorSettings } from "../model/settings.js";
import { baseUrl } from "./urls.js";
import { boolean, isMap } from "./values.js";

/** A `forge:` map, before the repository's URL and the environment complete it. */
export interface WrittenForge {
  kind: ForgeKind;
  project?: string;
  apiUrl?: string;
  tokenEnv?: string;
  webhookSecretEnv?: string;
  report: ForgeSettings["report"];
  verifyForks: boolean;
}

const KEYS = ["kind", "project", "api_url", "token_env", "webhook_secret_env", "report", "verify_forks"];
const REPORTS = ["status", "comment"] as const;
const NOWHERE = { dir: "", home: "" };
const API_PATHS: Record<ForgeKind, string> = { github: "/api/v3", gitlab: "/api/v4", gitea: "/api/v1" };
const GIT_USERS: Record<ForgeKind, string> = { github: "x-access-token", gitlab: "oauth2", gitea: "oauth2" };
const PUBLIC_FORGES = [
  { kind: "github", hosts: ["github.com", "www.github.com", "ssh.github.com"], apiUrl: "https://api.github.com" },
  { kind: "gitlab", hosts: ["gitlab.com", "altssh.gitlab.com"], apiUrl: "https://gitlab.com/api/v4" },
];

// A slip in the YAML can put a secret anywhere in the map, so no message here repeats a value.

function choice<T extends string>(choices: readonly T[], value: unknown): T {
  const chosen = choices.find((each) => typeof value === "string" && each === value.trim().toLowerCase());
  if (chosen === undefined) throw new Error(`expected one of ${choices.join(", ")}`);
  return chosen;
}

function isProject(kind: ForgeKind, path: string): boolean {
  const names = path.split("/");
  const fits = kind === "gitlab" ? names.length >= 2 || /^\d+$/.test(path) : names.length === 2;
  return fits && names.every((name) => /^(?!\.\.?$)[\w.+-]+$/.test(name));
}

function projectName(kind: ForgeKind, value: unknown): string {
  if (typeof value === "string" && isProject(kind, value.trim())) return value.trim();
  throw new Error("expected a project's path, such as acme/shop");
}

function variableName(value: unknown): string {
  if (typeof value === "string" && /^[A-Za-z_]\w*$/.test(value.trim())) return value.trim();
  throw new Error("expected the name of an environment variable, not its value");
}

function reportsOf(value: unknown): ForgeSettings["report"] {
  const named = [value].flat().map((each) => choice(REPORTS, each));
  return REPORTS.filter((report) => named.includes(report));
}

function isOn(value: unknown): boolean {
  try {
    return boolean(String(value), NOWHERE);
  } catch {
    throw new Error("expected true or false");
  }
}

export function readForge(value: unknown): WrittenForge {
  if (!isMap(value)) throw new Error(`forge: expected a map with the keys ${KEYS.join(", ")}`);
  const entry = new Map(Object.entries(value).map(([key, each]) => [key.replaceAll("-", "_"), each]));
  const unknown = [...entry.keys()].find((key) => !KEYS.includes(key));
  if (unknown !== undefined) {
    const shown = /^[a-z_]{1,20}$/.test(unknown) ? ` '${unknown}'` : "";
    throw new Error(`forge: unknown key${shown}; a forge takes ${KEYS.join(", ")}`);
  }
  function read<T>(key: string, reader: (written: unknown) => T): T | undefined {
    try {
      return (entry.get(key) ?? "") === "" ? undefined : reader(entry.get(key));
    } catch (cause) {
      throw new Error(`forge.${key}: ${messageOf(cause)}`);
    }
  }
  const kind = read("kind", (written) => choice(FORGE_KINDS, written));
  if (kind === undefined) throw new Error(`forge.kind: expected one of ${FORGE_KINDS.join(", ")}`);
  return {
    kind,
    project: read("project", (written) => projectName(kind, written)),
    apiUrl: read("api_url", (written) => baseUrl(written, NOWHERE)),
    tokenEnv: read("token_env", variableName),
    webhookSecretEnv: read("webhook_secret_env", variableName),
    report: read("report", reportsOf) ?? [],
    verifyForks: read("verify_forks", isOn) ?? false,
  };
}

interface Home {
  host: string;
  /** Of the web pages. */
  origin: string;
  names: string[];
  isWeb: boolean;
}

function homeOf(remote: RemoteUrl | undefined): Home | undefined {
  if (remote === undefined) return undefined;
  const text = remote.shown.includes("://") ? remote.shown : `ssh://${remote.shown.replace(":", "/")}`;
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url?.hostname || url.protocol === "file:") return undefined;
  const host = url.hostname.toLowerCase();
  const isWeb = url.protocol.startsWith("http");
  const path = url.pathname.replace(/\.git\/*$/, "");
  return { host, origin: isWeb ? url.origin : `https://${host}`, names: path.split("/").filter(Boolean), isWeb };
}

function apiUrlAt(kind: ForgeKind, home: Home, isTrusted: boolean): string | undefined {
  const known = PUBLIC_FORGES.find(({ hosts }) => hosts.includes(home.host));
  if (known) return known.kind === kind ? known.apiUrl : undefined;
  if (!isTrusted) return undefined;
  if (kind === "github" && home.host.endsWith(".ghe.com")) return `https://api.${home.host}`;
  const folders = kind === "gitea" && home.isWeb ? home.names.slice(0, -2) : [];
  return [home.origin, ...folders].join("/") + API_PATHS[kind];
}

function projectAt(kind: ForgeKind, { names, isWeb }: Home, apiUrl: string): string | undefined {
  // Only the API's URL tells a GitLab that is served from a folder from a group of that name.
  const folder = new URL(apiUrl).pathname.replace(/api\/v4$/, "");
  const whole = `/${names.join("/")}`;
  const nested = whole.slice(isWeb && whole.startsWith(folder) ? folder.length : 1);
  const path = kind === "gitlab" ? nested : names.slice(-2).join("/");
  return isProject(kind, path) ? path : undefined;
}

function refuse(key: string, problem: string): never {
  throw new DeconflictError("startup", `forge.${key}: ${problem}`);
}

function secretIn(env: MirrorSettings["env"], key: string, name: string | undefined): string | undefined {
  if (name === undefined) return undefined;
  // Many a token would pass for a variable's name, but not for one in capitals.
  const shown = /^[A-Z_][A-Z0-9_]*$/.test(name) ? name : "the variable that it names";
  const secret = Object.hasOwn(env, name) ? env[name]?.trim() : undefined;
  return secret || refuse(key, `${shown} is not set, or is empty`);
}

/** An agent can rewrite a clone's origin. So unless `isTrusted`, `remote` does not choose where the token is sent. */
export function forgeOf(
  written: WrittenForge,
  remote: RemoteUrl | undefined,
  isTrusted: boolean,
  env: MirrorSettings["env"],
): ForgeSettings {
  const { kind, report, verifyForks } = written;
  const home = homeOf(remote);
  const source =
    home && !isTrusted ? "is not taken from a clone's origin" : "does not follow from the repository's URL";
  const apiUrl =
    written.apiUrl ??
    (home && apiUrlAt(kind, home, isTrusted)) ??
    refuse("api_url", `it ${source}; give it, as in https://HOST${API_PATHS[kind]}`);
  const project =
    written.project ??
    (home && projectAt(kind, home, apiUrl)) ??
    refuse("project", "it does not follow from the repository's URL; give it, as in acme/shop");
  const token = secretIn(env, "token_env", written.tokenEnv);
  // fetch would refuse such a header with a message that quotes it.
  if (token && /[^!-~]/.test(token))
    refuse("token_env", "expected a token of printable ASCII characters, with no space");
  if (!token && report.length > 0)
    refuse("report", "writing to the forge needs a token; name its variable in token_env");
  const webhookSecret = secretIn(env, "webhook_secret_env", written.webhookSecretEnv);
  return { kind, project, apiUrl, token, webhookSecret, report, verifyForks };
}

/** Lets git fetch with the forge's token, from the forge alone. */
export function withForgeLogin(remote: RemoteUrl, { kind, apiUrl, token }: ForgeSettings): RemoteUrl {
  if (!token || remote.login || !/^https?:\/\//i.test(remote.address)) return remote;
  const { origin, username } = new URL(remote.address);
  const api = new URL(apiUrl).origin;
  const web = api.replace(/^https:\/\/api\.(github\.com|[\w-]+\.ghe\.com)$/, "https://$1");
  if (username || (origin !== api && origin !== web)) return remote;
  const secrets = [...new Set([...remote.secrets, token, encodeURIComponent(token)])];
  return { ...remote, login: { user: GIT_USERS[kind], password: token }, secrets };
}
