import { posix } from "node:path";
import { DeconflictError, messageOf } from "../model/errors.js";
import type { RepoSettings, VerifySettings } from "../model/settings.js";
import { type CommandVerifier, REPORT_FORMATS, type Sandbox, TYPESCRIPT } from "../model/verifier.js";
import { pathsOf } from "./rules.js";
import {
  boolean,
  duration,
  expected,
  isMap,
  oneOf,
  type PathOrigin,
  path,
  plainName,
  text,
  type ValueReader,
} from "./values.js";

const ENTRY_KEYS = [
  "name",
  "run",
  "report",
  "setup",
  "setup_files",
  "keep",
  "paths",
  "timeout",
  "env",
  "network",
  "mounts",
  "max_disk",
];
const UNIT_BYTES: Record<string, number> = { k: 2 ** 10, m: 2 ** 20, g: 2 ** 30, t: 2 ** 40 };

const listOf = (value: unknown): unknown[] => [value ?? []].flat();

function size(value: unknown): number {
  const [, amount, unit = ""] = /^(\d+(?:\.\d+)?) ?([kmgt])(?:i?b)?$/.exec(text(value).trim().toLowerCase()) ?? [];
  const bytes = Math.round(Number(amount) * (UNIT_BYTES[unit] ?? Number.NaN));
  if (bytes > 0) return bytes;
  throw expected("a size such as 500MB or 10GB", value);
}

function pathInTree(value: unknown): string {
  const plain = posix.normalize(text(value)).replace(/\/$/, "");
  if (/^(\/|~|\.\.?(\/|$)|$)/.test(plain)) throw expected("a path inside the tree", value);
  return plain;
}

/** `~` is the run's own home folder. */
function keptPath(value: unknown): string {
  return text(value).startsWith("~/") ? `~/${pathInTree(text(value).slice(2))}` : pathInTree(value);
}

function reportOf(value: unknown, place: PathOrigin): CommandVerifier["report"] {
  const { format, file, ...rest } = isMap(value) ? value : { format: value ?? "lines", file: undefined };
  if (Object.keys(rest).length > 0) throw expected("only a format and a file", value);
  return { format: oneOf(...REPORT_FORMATS)(format ?? "lines", place), ...(file ? { file: pathInTree(file) } : {}) };
}

/** No message repeats a value, since it may be a secret. */
function variablesOf(value: unknown): Record<string, string> {
  const written = value ?? {};
  if (!isMap(written)) throw new Error('expected a map such as {CI: "1"}');
  return Object.fromEntries(
    Object.entries(written).map(([name, setting]) => {
      if (!/^[A-Za-z_]\w*$/.test(name) || typeof (setting ?? "") !== "string")
        throw new Error(`'${name}' must be a variable's name, with text as its value`);
      return [name, String(setting ?? "")];
    }),
  );
}

function verifierOf(written: unknown, place: PathOrigin): CommandVerifier {
  if (!isMap(written)) throw expected("an entry such as {name: tests, run: npm test}", written);
  const entry = Object.fromEntries(Object.entries(written).map(([key, value]) => [key.replaceAll("-", "_"), value]));
  const unknown = Object.keys(entry).find((key) => !ENTRY_KEYS.includes(key));
  if (unknown !== undefined) throw new Error(`unknown key '${unknown}'; a verifier takes ${ENTRY_KEYS.join(", ")}`);
  function field<T>(key: string, read: ValueReader<T>, fallback?: string): T {
    try {
      return read(entry[key] ?? fallback, place);
    } catch (cause) {
      throw new Error(`${key}${key === "name" ? "" : ` of ${entry.name}`}: ${messageOf(cause)}`, { cause });
    }
  }
  const name = field("name", plainName);
  if (name === TYPESCRIPT.name) throw new Error(`'${name}' is the name of the built-in verifier; choose another`);
  if (entry.setup_files && !entry.setup) throw new Error(`${name} has setup_files and no setup`);
  return {
    name,
    run: field("run", text),
    report: field("report", reportOf),
    ...(entry.setup ? { setup: field("setup", text) } : {}),
    setup_files: field("setup_files", (value) => (listOf(value).length > 0 ? pathsOf(value) : [])),
    keep: field("keep", (value) => listOf(value).map(keptPath)),
    ...(entry.paths ? { paths: field("paths", pathsOf) } : {}),
    timeout_ms: field("timeout", duration(1), "10m"),
    max_disk_bytes: field("max_disk", size, "10GB"),
    env: field("env", variablesOf),
    network: field("network", boolean, "false"),
    mounts: field("mounts", (value) => listOf(value).map((each) => path(each, place))),
  };
}

/** Reads a list of `{name, run, ...}`, or a map from a name to the rest or to a command. */
export const verifiers: ValueReader<CommandVerifier[]> = (value, place) => {
  const entries =
    isMap(value) && !("run" in value)
      ? Object.entries(value).map(([name, entry]) => (isMap(entry) ? { name, ...entry } : { name, run: entry }))
      : listOf(value);
  const all = entries.map((entry) => verifierOf(entry, place));
  const twice = all.find(({ name }, index) => all.findIndex((other) => other.name === name) < index);
  if (twice) throw new Error(`two verifiers are named '${twice.name}'`);
  return all;
};

/** A verifier from the command line, with every default. */
export function verifierRunning(run: string): CommandVerifier {
  return verifierOf({ name: "command", run }, { dir: "/", home: "/" });
}

/** A list is a prefix whose words need no quoting. */
export const sandbox: ValueReader<Sandbox> = (value) => {
  if (Array.isArray(value) && value.length > 0)
    return { prefix: value.map((word) => `'${text(word).replaceAll("'", "'\\''")}'`).join(" ") };
  const written = text(value).trim();
  const word = written.toLowerCase();
  if (word === "bubblewrap" || word === "none") return word;
  // `true` is also a command, which would pass every tree without running anything.
  if (/^(true|false|yes|no|on|off|bwrap)$/.test(word)) throw expected("bubblewrap, none, or a command prefix", value);
  return { prefix: written };
};

export const stillness: ValueReader<number> = (value, place) =>
  /^(never|off|false)$/i.test(text(value).trim()) ? Number.POSITIVE_INFINITY : duration(0)(value, place);

/** A command with the network reaches loopback, where a service without tokens would obey it. Returns the warnings. */
export function checkVerifierAccess(
  repos: RepoSettings[],
  { sandbox, setupHasNetwork, concurrency }: VerifySettings,
): string[] {
  const all = repos.flatMap((repo) => repo.verifiers ?? []);
  if (all.length === 0 || setupHasNetwork || concurrency === 0) return [];
  const hint = "set --token ROLE:NAME:SECRET";
  if (sandbox !== "bubblewrap")
    return [`outside bubblewrap, agents' code may reach this service and lift blocks; ${hint}`];
  const online = all.find(({ network }) => network);
  if (online)
    throw new DeconflictError(
      "startup",
      `the verifier '${online.name}' has the network, so with no token agents' code could lift blocks`,
      { hint },
    );
  return all.some(({ setup }) => setup)
    ? [`a verifier's setup has no network while the service has no token; ${hint}`]
    : [];
}
