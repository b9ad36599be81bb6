import { randomUUID } from "node:crypto";
import type { Pool } from "./pool.js";
import type { GitResult, ProcessCommand } from "./process.js";

const END = `\n${randomUUID()}\n`;

/** Between single quotes the shell gives no character a meaning, so only the quote itself needs care. */
function quoted(text: string): string {
  return `'${text.replaceAll("'", "'\\''")}'`;
}

/** A shell cannot carry NUL. */
export function canLaunch({ args, cwd }: ProcessCommand, input: string | Buffer): input is string {
  return typeof input === "string" && ![input, cwd, ...args].some((text) => text.includes("\0"));
}

/**
 * Runs a command from a kept shell. Node starts a process by copying itself, which stalls every request for
 * 3 ms at 50 MB of memory and 36 ms at 1 GB; a shell does it in a fraction of that, and beside the event loop.
 */
export async function launch(
  pool: Pool,
  { program, args, cwd, env }: ProcessCommand,
  input: string,
): Promise<GitResult> {
  const feed = input === "" ? "</dev/null" : `printf %s ${quoted(input)} |`;
  const run = `cd ${quoted(cwd)} && ${feed} ${[program, ...args].map(quoted).join(" ")}`;
  const script = `${run}; printf '%03d%s' $? ${quoted(END)}; printf %s ${quoted(END)} >&2\n`;
  const result = await pool.ask({ program: "/bin/sh", args: [], cwd: "/", env }, script, { stdout: END, stderr: END });
  if (result.exitCode !== 0) return { ...result, exitCode: null };

  const length = result.stdout.length - END.length - 3;
  const status = Number(result.stdout.toString("latin1", length, length + 3));
  // The shell reports a program that could not start as 126 or 127, and one that a signal ended as 128 + its number.
  const exited = status < 126 || status === 128;
  const stderr = result.stderr.slice(0, -END.length);
  return { stdout: result.stdout.subarray(0, length), stderr, exitCode: exited ? status : null, timedOut: false };
}
