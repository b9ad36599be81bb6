import { execFileSync, spawn } from "node:child_process";
import { mkdtempSync, openSync, readFileSync, readSync, writeFileSync, writeSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const quoted = (text) => `'${String(text).replaceAll("'", "'\\''")}'`;
/** It ends with this process, whose pipe then closes. */
const LOOP =
  'while read -r _; do (. "$0/job") </dev/null >"$0/out" 2>"$0/err"; echo $?; done <"$0/ask" >"$0/answer"; rm -rf "$0"';

let kept: { dir: string; ask: number; answer: number } | undefined;

function keepShell() {
  const dir = mkdtempSync(join(tmpdir(), "deconflict-shell-"));
  execFileSync("mkfifo", ["ask", "answer"], { cwd: dir });
  spawn("sh", ["-c", LOOP, dir], { cwd: "/", env: { PATH: process.env.PATH }, stdio: "ignore" }).unref();
  return { dir, ask: openSync(join(dir, "ask"), "w"), answer: openSync(join(dir, "answer"), "r") };
}

/** Runs a script in a kept shell, and waits. Node starts a process by copying itself, which costs far more than git does. */
export function runScript(script: string, args: unknown[], { cwd, env }) {
  kept ??= keepShell();
  const { dir, ask, answer } = kept;
  const variables = Object.entries(env).map(([name, value]) => `${name}=${quoted(value)}`);
  const start = [
    "set -e",
    `cd ${quoted(cwd)}`,
    `export ${variables.join(" ")}`,
    `set -- ${args.map(quoted).join(" ")}`,
  ];
  writeFileSync(join(dir, "job"), [...start, script].join("\n"));
  writeSync(ask, "\n");
  const line = Buffer.alloc(8);
  const status = Number.parseInt(line.toString("latin1", 0, readSync(answer, line)), 10);
  const [stdout, stderr] = ["out", "err"].map((name) => readFileSync(join(dir, name), "utf8"));
  return { status, stdout, stderr };
}
