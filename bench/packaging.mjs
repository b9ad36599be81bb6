// Installs the last commit outside the checkout, in each way that the manual gives, and uses what was installed.
import { execFileSync, spawnSync } from "node:child_process";
import { chmodSync, chownSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { bubblewrapRefusal } from "../scripts/programs.mjs";
import { ROOT } from "../scripts/setup.mjs";
import { buildImage } from "./packaging-image.mjs";
import { repositoryOf, startService, tally } from "./soak-service.mjs";
import { GIT_ENV, git } from "./support/git.mjs";
import { scratchDir } from "./support/scratch.mjs";

const TOKEN = "a-secret-for-the-packaging-run";
/** Root may write anywhere, so it runs the service as `nobody`. */
const USER = process.getuid() === 0 ? { uid: 65534, gid: 65534 } : {};

function openFolder(name) {
  const folder = scratchDir(name);
  for (const path of [dirname(folder), folder]) chmodSync(path, 0o755);
  return folder;
}

/** Offers the checkout's SQLite addon to better-sqlite3's installer, which would otherwise download or compile one. */
function withBuiltSqlite() {
  const [addon, folder] = [join(ROOT, "node_modules/better-sqlite3"), scratchDir("prebuilds")];
  const { version } = JSON.parse(readFileSync(join(addon, "package.json"), "utf8"));
  const name = `better-sqlite3-v${version}-node-v${process.versions.modules}-${process.platform}-${process.arch}.tar.gz`;
  execFileSync("tar", ["-czhf", join(folder, name), "-C", addon, "build/Release/better_sqlite3.node"]);
  return { ...process.env, npm_config_better_sqlite3_local_prebuilds: folder, npm_config_loglevel: "error" };
}

const env = withBuiltSqlite();
const npm = (cwd, ...args) => execFileSync("npm", args, { cwd, env, encoding: "utf8" }).trim();

function cleanClone() {
  const folder = scratchDir("clone");
  git(folder, ["clone", "--quiet", ROOT, "."]);
  return folder;
}

function installed(...args) {
  const folder = openFolder("project");
  const manifest = { private: true, allowScripts: { "better-sqlite3": true } };
  writeFileSync(join(folder, "package.json"), JSON.stringify(manifest));
  npm(folder, "install", ...args);
  return { command: [join(folder, "node_modules/.bin/deconflict")] };
}

let packed;

function tarball() {
  if (packed) return packed;
  const clone = cleanClone();
  npm(clone, "ci", "--ignore-scripts");
  packed = join(clone, npm(clone, "pack").split("\n").at(-1));
  return packed;
}

function installedGlobally(...args) {
  const prefix = openFolder("prefix");
  npm(prefix, "install", "--global", "--prefix", prefix, ...args);
  return { command: [join(prefix, "bin/deconflict")] };
}

const WAYS = {
  pack: () => installed(tarball()),
  global: () => installedGlobally("--allow-scripts=better-sqlite3", tarball()),
  /** With no addon it checks, and serves after the cure that its error gives. */
  "no-scripts"() {
    const { command } = installedGlobally("--ignore-scripts", tarball());
    const options = { cwd: sampleRepository().repo, env: GIT_ENV, encoding: "utf8" };
    const run = (...args) => spawnSync(command[0], args, options);
    const checks = run("check", "agent/a", "agent/b").stdout.includes("users.ts");
    const { stderr } = run("serve", "--port", "0", "--data-dir", scratchDir("data"));
    npm(stderr.match(/run `npm run install` in (.*?);/)[1], "run", "install");
    return { command, before: { checks } };
  },
  git: () => installed("--allow-git=root", `git+${pathToFileURL(cleanClone())}`),
  image() {
    const { root, ...image } = buildImage(cleanClone(), openFolder, env);
    return { ...image, command: [process.execPath, join(root, "app/dist/main.js")] };
  },
};

/** `a` and `b` change one line. `c` calls a function to which `a` adds a parameter. Two worktrees add one file. */
function sampleRepository() {
  const users = (parameters) => ({ "users.ts": `export function getUser(${parameters}) {}\n` });
  const { path } = repositoryOf({ ...users("id: string"), "tsconfig.json": "{}" }, [
    { id: "a", files: users("id: string, org: string") },
    { id: "b", files: users("id: number") },
    { id: "c", files: { "report.ts": 'import { getUser } from "./users";\ngetUser("7");\n' } },
    { id: "d", files: { "sound.ts": "export const sound = true;\n" } },
  ]);
  const folder = openFolder("code");
  const repo = join(folder, "app");
  git(folder, ["clone", "--quiet", path, repo]);
  git(repo, ["fetch", "--quiet", "origin", "refs/heads/agent/*:refs/heads/agent/*"]);
  for (const name of ["one", "two"]) {
    git(repo, ["worktree", "add", "--quiet", join(folder, name)]);
    writeFileSync(join(folder, name, "notes.txt"), name);
  }
  const config = join(folder, "deconflict.yaml");
  const verifiers = [{ name: "no-report", run: "test ! -e report.ts" }];
  writeFileSync(config, JSON.stringify({ verifiers, sandbox: bubblewrapRefusal() ? "none" : "bubblewrap" }));
  return { folder, repo, config };
}

async function tryOut(way, { command, env: variables, healthCheck, before }) {
  const [{ folder, repo, config }, dataDir] = [sampleRepository(), scratchDir("data")];
  if (USER.uid) chownSync(dataDir, USER.uid, USER.gid);
  execFileSync("chmod", ["-R", "a=rX", folder]);
  const options = { ...USER, cwd: "/", env: { ...variables, PATH: process.env.PATH } };
  options.env.DECONFLICT_TOKEN = `agent:packaging:${TOKEN}`;
  const args = ["--repo", repo, "--config", config, "--data-dir", dataDir, "--host", "127.0.0.1"];
  const service = await startService(args, { command, token: TOKEN, ...options });
  const gate = (base_ref, topic_ref) => service.send("POST", "/merge-gate", { base_ref, topic_ref });
  const verified = async (verifier, ...refs) => {
    const answers = refs.map((topic_ref) =>
      service.send("POST", "/verify", { verifier, base_ref: "agent/a", topic_ref }),
    );
    return (await Promise.all(answers)).map(({ outcome }) => outcome).join();
  };
  const serves = async (path) => (await fetch(new URL(path, service.url))).ok;
  const page = await (await fetch(service.url)).text();
  const assets = [...page.matchAll(/<(?:script|link)\b[^>]*(?:src|href)="([^"]+)"/g)].map(([, path]) => path);
  const seen = {
    ...before,
    clean: (await gate("main", "agent/a")).outcome === "clean",
    conflict: (await gate("agent/a", "agent/b")).outcome === "conflict",
    logical: (await gate("agent/a", "agent/c")).findings.some(({ rule }) => rule === "signature_mismatch"),
    worktrees: (await gate("worktree:one", "worktree:two")).conflicted_files.includes("notes.txt"),
    verifier: (await verified("no-report", "agent/d", "agent/c")) === "clean,conflict",
    types: (await verified("typescript", "agent/d", "agent/c")) === "clean,conflict",
    dashboard: assets.length > 0 && (await Promise.all(assets.map(serves))).every(Boolean),
    docs: await serves("/docs"),
  };
  if (healthCheck) {
    options.env.DECONFLICT_PORT = new URL(service.url).port;
    seen.health = spawnSync(healthCheck[0], healthCheck.slice(1), options).status === 0;
  }
  await service.kill("SIGTERM");
  execFileSync("chmod", ["-R", "u+w", folder]);
  tally(`${way}: things that work`, Object.keys(seen), (name) => seen[name]);
}

const ways = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(WAYS);
if (!ways.every((way) => Object.hasOwn(WAYS, way))) {
  console.error(`Usage: node bench/packaging.mjs [${Object.keys(WAYS).join("] [")}]`);
  process.exit(2);
}
for (const way of ways) await tryOut(way, WAYS[way]());
