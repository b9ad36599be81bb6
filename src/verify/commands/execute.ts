import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { writeFile } from "node:fs/promises";
import { getPriority, setPriority } from "node:os";
import type { Writable } from "node:stream";
import { unlessAborted } from "../../base/abort.js";
import { RUN_LIMITS } from "./limits.js";
import { Unworkable } from "./problem.js";
import { ProcessTree } from "./process-tree.js";
import type { Launch } from "./sandbox.js";

/**
 * Waits for a word, so that its priority is lowered before anything starts. Its input closes when the service dies,
 * and the command then dies too. `cat` gives the command a real pipe, since /dev/stdout cannot be opened on Node's
 * sockets. The word comes back after all the output, even if a child that was left behind holds the pipe open.
 */
const SUPERVISOR = `read -r last_word || exit
exec 3<&0
{ read -r _ <&3; kill -KILL 0; } >/dev/null 4<&- &
{ "$@" </dev/null 2>&1 3<&-; echo "$last_word $?."; } | command -p cat`;

/** Tells a sandbox that fails from a command that fails, since both may exit with 1. */
const ANNOUNCER = 'printf %s "$0"; exec /bin/sh -c "$1" 4<&-';

export interface Execution {
  /** Both streams, in the order written. */
  output: Buffer;
  /** The exit code, or why there is none. */
  end: number | Error;
}

/** Runs a shell command until it ends or `stop` is aborted. None of its processes is left afterwards. */
export async function execute(command: string, launch: Launch, stop: AbortSignal): Promise<Execution> {
  stop.throwIfAborted();
  const [firstWord, lastWord] = [randomUUID(), randomUUID()];
  const argv = [...launch.argv, "/bin/sh", "-c", ANNOUNCER, firstWord, command];
  const child = spawn("/bin/sh", ["-c", SUPERVISOR, "deconflict-verifier", ...argv], {
    cwd: launch.cwd,
    env: launch.env,
    detached: true,
    stdio: ["pipe", "pipe", "ignore", "ignore", launch.input === undefined ? "ignore" : "pipe"],
  });
  if (child.pid === undefined) throw (await once(child, "error"))[0];
  const processes = new ProcessTree(child.pid, launch.mark);
  for (const stream of child.stdio) stream?.on("error", () => {});

  const chunks: Buffer[] = [];
  const ending = new Promise<number>((resolve, reject) => {
    const status = new RegExp(`${lastWord} (\\d+)\\.`);
    let [bytes, tail] = [0, ""];
    child.stdout?.on("data", (chunk: Buffer) => {
      chunks.push(chunk);
      bytes += chunk.length;
      tail = tail.slice(-64) + chunk.toString("latin1");
      const code = status.exec(tail)?.[1];
      if (code !== undefined) resolve(Number(code));
      else if (bytes > RUN_LIMITS.outputBytes) reject(crash(`it printed more than ${RUN_LIMITS.outputBytes} bytes`));
      else return;
      child.stdout?.destroy();
    });
    // Without a signal, the status is still on its way.
    child.on("exit", (_code, signal) => signal && reject(crash(`it was killed by ${signal}`)));
    child.stdout?.on("end", () => reject(crash("it was killed")));
  });
  const outcome = unlessAborted(ending, stop).catch((error: Error) => error);

  await lowerPriority(child.pid);
  (child.stdio[4] as Writable | null)?.end(launch.input);
  child.stdin?.write(`${lastWord}\n`);
  let end = await outcome;
  if (!(await processes.end())) end = crash("one of its processes could not be killed");
  for (const stream of child.stdio) stream?.destroy();

  const all = Buffer.concat(chunks);
  const [first, last] = [all.indexOf(firstWord), all.lastIndexOf(lastWord)];
  if (first < 0 && typeof end === "number") end = crash("the sandbox did not start");
  return { output: all.subarray(first < 0 ? 0 : first + firstWord.length, last < 0 ? undefined : last), end };
}

function crash(reason: string): Unworkable {
  return new Unworkable("verifier_crashed", `the command did not run to its end: ${reason}`);
}

async function lowerPriority(pid: number): Promise<void> {
  try {
    setPriority(pid, Math.max(getPriority(), RUN_LIMITS.niceness));
    // Where Linux shares the processor by session, only this one counts.
    await writeFile(`/proc/${pid}/autogroup`, String(RUN_LIMITS.niceness), { flag: "r+" });
  } catch {
    // The command is still worth running.
  }
}
