import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { GIT_ENV, lines, TestRepo, tempDir } from "../support/repo.js";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const MAIN = `${ROOT}dist/main.js`;

/** `left` is what the command left in its home and temporary folders. */
export function start(args: string[], cwd = tempDir(), env = {}) {
  const home = tempDir();
  const child = spawn(process.execPath, [MAIN, ...args], {
    cwd,
    env: { ...GIT_ENV, HOME: home, TMPDIR: home, ...env },
  });
  const read = (stream) => text(stream).catch(() => "");
  const done = Promise.all([once(child, "exit"), read(child.stdout), read(child.stderr)]).then(
    ([[status], stdout, stderr]) => ({ status, stdout, stderr, left: readdirSync(home) }),
  );
  return { child, home, done };
}

export const deconflict = (...args: Parameters<typeof start>) => start(...args).done;

/** agent/a and agent/b clash in a.txt, and agent/call makes a call that agent/sign breaks. */
export function fleet() {
  const repo = TestRepo.create({ "a.txt": lines(), "shop.py": "def price(item):\n    return 1\n" });
  repo.branch("agent/a", { "a.txt": lines({ 3: "from a \x1b[2J\x9b" }) });
  repo.branch("agent/b", { "a.txt": lines({ 3: "from b" }) });
  repo.branch("agent/sign", { "shop.py": "def price(item, tax):\n    return 1\n" });
  repo.branch("agent/call", { "cart.py": "from shop import price\n\nprice(1)\n" });
  return repo;
}
