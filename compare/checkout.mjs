import { execFileSync } from "node:child_process";
import { existsSync, lstatSync, mkdirSync, readFileSync, rmSync, symlinkSync, unlinkSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../scripts/setup.mjs";
import { callersPath } from "./options.mjs";

const git = (...args) => execFileSync("git", args, { cwd: ROOT, maxBuffer: 2 ** 30, stdio: "pipe" });
const packagesOf = (dir) => JSON.parse(readFileSync(join(dir, "package-lock.json"), "utf8")).packages;

function commitOf(name) {
  try {
    return String(git("rev-parse", "--verify", "--end-of-options", `${name}^{commit}`)).trim();
  } catch {
    throw new Error(`'${name}' is neither a commit of this repository nor a built checkout`);
  }
}

/** True when the working tree has every package of `dir`, in the same version. */
function canSharePackages(dir) {
  const ours = packagesOf(ROOT);
  return Object.entries(packagesOf(dir)).every(([path, { version }]) => !path || ours[path]?.version === version);
}

/** The folder of a build of that commit, which is kept in `.cache/` for the next time. */
export function builtCheckout(name) {
  if (existsSync(join(callersPath(name), "dist/main.js"))) return callersPath(name);
  const commit = commitOf(name);
  const dir = join(ROOT, ".cache/compare", commit);
  const modules = join(dir, "node_modules");
  const run = (script) => execFileSync(process.execPath, [script], { cwd: dir, stdio: ["ignore", 2, 2] });
  if (!existsSync(join(dir, "dist/.inputs"))) {
    rmSync(dir, { recursive: true, force: true });
    mkdirSync(dir, { recursive: true });
    execFileSync("tar", ["-x", "-C", dir], { input: git("archive", commit) });
    symlinkSync(join(ROOT, "node_modules"), modules);
  }
  if (!canSharePackages(dir)) {
    // Installing through the link would change the working tree's packages.
    if (lstatSync(modules, { throwIfNoEntry: false })?.isSymbolicLink()) unlinkSync(modules);
    run("scripts/install.mjs");
  }
  run("scripts/build.mjs");
  return dir;
}
