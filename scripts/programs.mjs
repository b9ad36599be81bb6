// Finds or installs the programs that tests need besides git.
import { spawnSync } from "node:child_process";
import { accessSync, constants, existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { ROOT } from "./setup.mjs";

/** `commands` are the names that it may have on PATH. `conda` and `apt` are its packages, where it has one. */
export const REDIS = { commands: ["redis-server"], conda: "redis-server", apt: "redis-server", brew: "redis" };
export const CHROMIUM = { commands: ["chromium", "chromium-browser", "google-chrome"], apt: "chromium" };
export const GITEA = { commands: ["gitea"], conda: "gitea", brew: "gitea" };
export const OPENSSL = { commands: ["openssl"], conda: "openssl", apt: "openssl", brew: "openssl" };
export const GIT_LFS = { commands: ["git-lfs"], conda: "git-lfs", apt: "git-lfs", brew: "git-lfs" };
/** Its packages bring `ssh` and `ssh-keygen` too. `folders` are where it may be without being on PATH. */
export const SSHD = {
  commands: ["sshd"],
  folders: ["/usr/sbin"],
  // Run by root, it needs a system user that only the system's package makes.
  conda: process.getuid?.() === 0 ? undefined : "openssh",
  apt: "openssh-server",
  opensPort: true,
};
/** It exists only for Linux. */
export const BUBBLEWRAP = { commands: ["bwrap"], conda: "bubblewrap", apt: "bubblewrap" };

export const IN_CI = !["", "0", "false"].includes(process.env.CI ?? "");

const prefixOf = (program) => join(ROOT, ".cache", program.commands[0]);

function isExecutable(path) {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

/** Its path, on PATH or where an earlier run installed it. */
export function find(program) {
  const onPath = (process.env.PATH ?? "").split(delimiter).filter(Boolean);
  const folders = [...onPath, ...(program.folders ?? []), join(prefixOf(program), "bin")];
  return folders.flatMap((folder) => program.commands.map((command) => join(folder, command))).find(isExecutable);
}

const has = (command) => find({ commands: [command] }) !== undefined;

function run(command, ...args) {
  console.error(`deconflict: ${[command, ...args].join(" ")}`);
  return spawnSync(command, args, { stdio: ["ignore", 2, 2] }).status === 0;
}

function installWithConda(program) {
  if (!program.conda || !has("micromamba")) return;
  const source = ["--override-channels", "--channel", "conda-forge"];
  run("micromamba", "create", "--yes", "--quiet", "--prefix", prefixOf(program), ...source, program.conda);
}

function installWithApt(program) {
  if (!program.apt || !has("apt-get")) return;
  // systemd would start it for the whole network, which is for the machine's owner to decide.
  if (program.opensPort && existsSync("/run/systemd/system")) return;
  const isRoot = process.getuid?.() === 0;
  if (!isRoot && spawnSync("sudo", ["-n", "true"], { stdio: "ignore" }).status !== 0) return;
  const apt = [...(isRoot ? [] : ["sudo", "-n"]), "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"];
  const install = () => run(...apt, "install", "--yes", "--no-install-recommends", program.apt);
  // A new container has no package lists yet.
  if (!install() && run(...apt, "update")) install();
}

/** Its path, after installing it if need be. conda-forge comes first, since that changes nothing in the system. */
export function provide(program) {
  for (const install of [installWithConda, installWithApt]) {
    if (!find(program)) install(program);
  }
  return find(program);
}

/** Why bubblewrap cannot confine a command here, or undefined. Many containers refuse it its namespaces. */
export function bubblewrapRefusal() {
  if (process.platform !== "linux") return "bubblewrap needs Linux";
  const program = find(BUBBLEWRAP);
  if (!program) return adviceFor(BUBBLEWRAP);
  const probe = ["--unshare-all", "--ro-bind", "/", "/", "--proc", "/proc", "--dev", "/dev", "true"];
  const { status, stderr } = spawnSync(program, probe, { encoding: "utf8" });
  return status === 0 ? undefined : `the kernel refuses bubblewrap (${stderr?.trim()})`;
}

export function adviceFor({ commands: [command], conda, apt, brew }) {
  const ways = [
    apt && `run \`sudo apt-get install ${apt}\``,
    brew && `run \`brew install ${brew}\``,
    conda && "install micromamba, with which `npm test` fetches it",
  ];
  return `${command} is not on PATH and was not installed; ${ways.filter(Boolean).join(", or ")}`;
}
