// Installs the last commit outside the checkout, in each way that the manual gives, and uses what was installed.
import { execFileSync, spawnSync } from "node:child_process";
import { chmodSync, chownSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { ROOT } from "../scripts/setup.mjs";
import { buildImage } from "./packaging-image.mjs";
import { repositoryOf, startService, tally } from "./soak-service.mjs";
import { git } from "./support/git.mjs";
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

function installed(spec) {
  const folder = openFolder("project");
  writeFileSync(join(folder, "package.json"), JSON.stringify({ private: true }));
  npm(folder, "install", spec);
  return { command: [join(folder, "node_modules/.bin/deconflict")] };
}

const WAYS = {
  pack() {
    const clone = cleanClone();
    npm(clone, "ci");
    return installed(join(clone, npm(clone, "pack").split("\n").at(-1)));
  },
  git: () => installed(`git+${pathToFileURL(cleanClone())}`),
  image() {
    const { root, ...image } = buildImage(cleanClone(), openFolder, env);
    return { ...image, command: [process.execPath, join(root, "app/dist/main.js")] };
  },
};

/** `a` and `b` change one line. `c` calls a function to which `a` adds a parameter. */
function sampleRepository() {
  const users = (parameters) => ({ "users.ts": `export function getUser(${parameters}) {}\n` });
  return repositoryOf(users("id: string"), [
    { id: "a", files: users("id: string, org: string") },
    { id: "b", files: users("id: number") },
    { id: "c", files: { "report.ts": 'import { getUser } from "./users";\ngetUser("7");\n' } },
  ]).path;
}

async function tryOut(way, { command, env: variables, healthCheck }) {
  const [repo, dataDir] = [sampleRepository(), scratchDir("data")];
  if (USER.uid) chownSync(dataDir, USER.uid, USER.gid);
  execFileSync("chmod", ["-R", "a=rX", repo]);
  const options = { ...USER, cwd: "/", env: { ...variables, PATH: process.env.PATH } };
  options.env.DECONFLICT_TOKEN = `agent:packaging:${TOKEN}`;
  const args = ["--repo", repo, "--data-dir", dataDir, "--host", "127.0.0.1"];
  const service = await startService(args, { command, token: TOKEN, ...options });
  const gate = (base_ref, topic_ref) => service.send("POST", "/merge-gate", { base_ref, topic_ref });
  const serves = async (path) => (await fetch(new URL(path, service.url))).ok;
  const page = await (await fetch(service.url)).text();
  const assets = [...page.matchAll(/<(?:script|link)\b[^>]*(?:src|href)="([^"]+)"/g)].map(([, path]) => path);
  const seen = {
    clean: (await gate("main", "agent/a")).outcome === "clean",
    conflict: (await gate("agent/a", "agent/b")).outcome === "conflict",
    logical: (await gate("agent/a", "agent/c")).findings.some(({ rule }) => rule === "signature_mismatch"),
    dashboard: assets.length > 0 && (await Promise.all(assets.map(serves))).every(Boolean),
    docs: await serves("/docs"),
  };
  if (healthCheck) {
    options.env.DECONFLICT_PORT = new URL(service.url).port;
    seen.health = spawnSync(healthCheck[0], healthCheck.slice(1), options).status === 0;
  }
  await service.kill("SIGTERM");
  execFileSync("chmod", ["-R", "u+w", repo]);
  tally(`${way}: things that work`, Object.keys(seen), (name) => seen[name]);
}

const ways = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(WAYS);
if (!ways.every((way) => Object.hasOwn(WAYS, way))) {
  console.error(`Usage: node bench/packaging.mjs [${Object.keys(WAYS).join("] [")}]`);
  process.exit(2);
}
for (const way of ways) await tryOut(way, WAYS[way]());
