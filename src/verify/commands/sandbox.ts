import { readdir, readlink, realpath, stat } from "node:fs/promises";
import { join, relative, resolve } from "node:path";
import type { Sandbox } from "../../model/verifier.js";
import { isWithin } from "./folder.js";
import { AREAS } from "./layout.js";
import { Unworkable } from "./problem.js";

export type ServiceEnv = Record<string, string | undefined>;

export interface Confinement {
  sandbox: Sandbox;
  /** The folder that holds the workspace's areas. */
  live: string;
  hidden: string[];
  mounts: string[];
  network: boolean;
  serviceEnv: ServiceEnv;
  env: Record<string, string>;
}

/** How to start a confined command, which is appended to `argv`. */
export interface Launch {
  argv: string[];
  cwd: string;
  env: Record<string, string>;
  /** For descriptor 4, so that no secret shows in the list of processes. */
  input?: string;
  /** An entry of the environment by which to know the command's processes, where no namespace holds them. */
  mark?: string;
}

const DEFAULT_PATH = "/usr/local/bin:/usr/bin:/bin";
/** The same for every workspace, so that neither messages nor caches depend on where it is. */
const INSIDE = "/deconflict";
const SYSTEM = ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/nix/store"];
/** Only what toolchains need of /etc, which also holds keys and the settings of services. */
const ETC =
  `alternatives ca-certificates crypto-policies debian_version fonts gai.conf group host.conf hosts ld.so.cache
  ld.so.conf ld.so.conf.d locale.alias localtime mime.types nsswitch.conf os-release passwd pki/ca-trust pki/java
  pki/tls/cert.pem pki/tls/certs protocols resolv.conf services ssl/cert.pem ssl/certs ssl/openssl.cnf timezone`.split(
    /\s+/,
  );
const ETC_OF_LANGUAGES = /^(?:java|maven|perl|php|python|R$|ld-musl)/;

/** The folder that holds the areas, as a command sees it. */
export function liveAsSeen(sandbox: Sandbox, live: string): string {
  return sandbox === "bubblewrap" ? INSIDE : live;
}

export async function launchOf(confinement: Confinement): Promise<Launch> {
  const { sandbox, live, serviceEnv } = confinement;
  const seen = liveAsSeen(sandbox, live);
  const PATH = serviceEnv.PATH ?? DEFAULT_PATH;
  const env: Record<string, string> = { PATH, HOME: join(seen, AREAS.home) };
  for (const [name, value] of Object.entries(serviceEnv))
    if (value !== undefined && /^(?:LANG|LANGUAGE|LC_[A-Z]+)$/.test(name)) env[name] = value;

  if (sandbox === "bubblewrap") {
    const variables = Object.entries({ ...env, TMPDIR: "/tmp", ...confinement.env });
    const options = [...(await bubblewrapOptions(confinement)), ...variables.flatMap((pair) => ["--setenv", ...pair])];
    if (options.some((option) => option.includes("\0"))) throw new Error("a setting of the verifier holds a NUL");
    // bubblewrap itself starts outside the tree and without the verifier's variables, which may name files in it.
    return { argv: ["bwrap", "--args", "4"], cwd: "/", env: { PATH }, input: `${options.join("\0")}\0` };
  }
  // The data folder may lie in a repository, which git must not take for the tree's.
  Object.assign(env, { TMPDIR: join(live, AREAS.tmp), GIT_CEILING_DIRECTORIES: live }, confinement.env);
  return {
    argv: sandbox === "none" ? [] : ["/bin/sh", "-c", `${sandbox.prefix.trimEnd()} "$@"`, "sandbox"],
    cwd: join(live, AREAS.tree),
    env: { ...env, DECONFLICT_WORKSPACE: live },
    mark: `DECONFLICT_WORKSPACE=${live}`,
  };
}

const realOrNone = (path: string) => realpath(path).catch(() => undefined);

async function bubblewrapOptions({ live, hidden, mounts, network }: Confinement): Promise<string[]> {
  const steps: { at: string; options: string[] }[] = [];
  const step = (at: string, ...options: string[]) => steps.push({ at, options: [...options, at] });
  const shown = new Map<string, string>();
  const etc = [...ETC, ...(await readdir("/etc")).filter((name) => ETC_OF_LANGUAGES.test(name))];
  const links: string[] = [];
  for (const path of [...SYSTEM, ...etc.map((name) => `/etc/${name}`)]) {
    const link = SYSTEM.includes(path) ? await readlink(path).catch(() => undefined) : undefined;
    const real = link ? undefined : await realOrNone(path);
    if (real) shown.set(path, real);
    if (!link) continue;
    step(path, "--symlink", link);
    links.push(path);
  }
  for (const mount of mounts.map((path) => resolve(path))) {
    const real = await realOrNone(mount);
    if (!real) throw new Unworkable("verifier_crashed", `${mount}, which is in mounts, does not exist`);
    // bubblewrap cannot mount on a link, and a link that it shows already leads to the real place.
    const isReached = [...links, ...shown.keys()].some((path) => isWithin(mount, path));
    shown.set(isReached ? real : mount, real);
  }
  for (const [at, real] of shown) step(at, "--ro-bind", real);

  const covers = new Set<string>();
  for (const secret of await Promise.all(hidden.map(realOrNone))) {
    for (const [path, real] of shown) {
      if (!secret || !isWithin(secret, real)) continue;
      const at = join(path, relative(real, secret));
      if ((await stat(secret)).isDirectory()) covers.add(at);
      else step(at, "--ro-bind", "/dev/null");
    }
  }
  for (const at of covers) step(at, "--tmpfs");

  step("/proc", "--proc");
  step("/dev", "--dev");
  step("/tmp", "--bind", join(live, AREAS.tmp));
  step("/dev/shm", "--bind", join(live, AREAS.shm));
  for (const area of [AREAS.tree, AREAS.home]) step(join(INSIDE, area), "--bind", join(live, area));
  return [
    // There is no terminal to shield with --new-session, and the session is how its processes are found.
    ...["--unshare-all", ...(network ? ["--share-net"] : []), "--die-with-parent", "--cap-drop", "ALL"],
    // The outer first, so that a hidden folder covers part of a mount, and a mount shows part of a hidden folder.
    ...steps.sort((a, b) => a.at.length - b.at.length).flatMap(({ options }) => options),
    // These are in memory, and would take writes without a bound.
    ...[...covers, "/dev", "/"].flatMap((path) => ["--remount-ro", path]),
    ...["--chdir", join(INSIDE, AREAS.tree)],
  ];
}
