// Installs and builds what is missing or stale. It runs before any dependency exists, so it uses none.
import { execFileSync, spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { cpSync, existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("..", import.meta.url));

const inRoot = (...parts) => join(ROOT, ...parts);
const read = (path) => (existsSync(inRoot(path)) ? readFileSync(inRoot(path), "utf8") : undefined);
const readJson = (path) => JSON.parse(read(path) ?? "{}");

const STAMP = "dist/.inputs";
const TSC = inRoot("node_modules/typescript/bin/tsc");
const BUILD_FILES = ["tsconfig.json", "package-lock.json", "scripts/setup.mjs", "scripts/bundle.mjs"];
const PAGE_FILES = ["index.html", "icon.svg"];
const SWAGGER_FILES = ["swagger-ui-bundle.js", "swagger-ui.css", "LICENSE", "NOTICE"];

function fail(message) {
  console.error(`deconflict: ${message}`);
  process.exit(1);
}

/** A step prints to stderr, because stdout belongs to the command that asked for the set-up. */
function step(title, command, args) {
  console.error(`deconflict: ${title}`);
  const { status, error } = spawnSync(command, args, { cwd: ROOT, stdio: ["ignore", 2, 2] });
  if (status !== 0) fail(`${title} failed${error ? `: ${error.message}` : ""}`);
}

function npm(title, ...args) {
  const cli = process.env.npm_execpath;
  if (cli?.endsWith("npm-cli.js")) step(title, process.execPath, [cli, ...args]);
  else step(title, "npm", args);
}

function packagesMatchLock() {
  return Object.entries(readJson("package-lock.json").packages).every(
    ([path, { version, optional }]) => path === "" || optional || readJson(`${path}/package.json`).version === version,
  );
}

/** False when the addon was never built, or was built for another version of Node. */
function sqliteLoads() {
  const probe = 'new (require("better-sqlite3"))(":memory:")';
  return spawnSync(process.execPath, ["-e", probe], { cwd: ROOT, stdio: "ignore" }).status === 0;
}

export function install() {
  if (!packagesMatchLock()) {
    // `ci` starts from nothing, which would compile SQLite again where only one package changed.
    const command = existsSync(inRoot("node_modules")) ? ["install", "--no-save"] : ["ci"];
    npm("installing dependencies (SQLite may compile for a few minutes)", ...command, "--include=dev");
  }
  if (sqliteLoads()) return;
  npm("building better-sqlite3", "rebuild", "better-sqlite3");
  if (!sqliteLoads()) fail("better-sqlite3 is not built; allow its install script, and install python3, make and g++");
}

function hashOfInputs() {
  const sources = readdirSync(inRoot("src"), { recursive: true }).map((path) => join("src", path));
  const hash = createHash("sha256");
  for (const path of [...sources.sort(), ...BUILD_FILES]) {
    if (statSync(inRoot(path)).isFile()) hash.update(`${path}\0${read(path)}\0`);
  }
  return hash.digest("hex");
}

/** tsc declares every module, but a user of the library can reach only those that its entry's types import. */
function dropUnreachedDeclarations() {
  const args = [TSC, "--ignoreConfig", "--listFilesOnly", "--module", "nodenext", inRoot("dist/index.d.ts")];
  const listing = execFileSync(process.execPath, args, { cwd: ROOT, encoding: "utf8" });
  const reached = new Set(listing.split("\n").map((path) => resolve(ROOT, path)));
  for (const path of readdirSync(inRoot("dist"), { recursive: true })) {
    if (path.endsWith(".d.ts") && !reached.has(inRoot("dist", path))) rmSync(inRoot("dist", path));
  }
}

export function build() {
  const inputs = hashOfInputs();
  if (read(STAMP) === inputs && existsSync(inRoot("dist/main.js"))) return;
  rmSync(inRoot("dist"), { recursive: true, force: true });
  step("building", process.execPath, [TSC]);
  dropUnreachedDeclarations();
  step("bundling the check command and the dashboard", process.execPath, [inRoot("scripts/bundle.mjs")]);
  for (const file of PAGE_FILES) cpSync(inRoot("src/dashboard", file), inRoot("dist/dashboard", file));
  for (const file of SWAGGER_FILES)
    cpSync(inRoot("node_modules/swagger-ui-dist", file), inRoot("dist/swagger-ui", file));
  writeFileSync(inRoot(STAMP), inputs);
}

export function setUp() {
  install();
  build();
}

/** npm runs a script in the package's folder, but the user's paths start where they typed the command. */
export function returnToCallersFolder() {
  process.chdir(process.env.INIT_CWD ?? ".");
}
