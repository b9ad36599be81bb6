import { spawn } from "node:child_process";
import pLimit from "p-limit";

export interface GitCall {
  args: string[];
  cwd: string;
  input?: string | Buffer;
}

export interface GitResult {
  stdout: Buffer;
  stderr: string;
  /** Null when git did not exit by itself: it could not start, crashed, or was stopped. */
  exitCode: number | null;
  timedOut: boolean;
}

/** Runs one git command. Every failure is a result, never a rejection. */
export type GitRunner = (call: GitCall) => Promise<GitResult>;

export interface RunnerOptions {
  gitPath: string;
  env: Record<string, string | undefined>;
  gitTimeoutMs?: number;
  gitConcurrency?: number;
}

const MAX_OUTPUT_BYTES = 256 * 1024 * 1024;
const MAX_STDERR_CHARS = 64 * 1024;

const FIXED_ENV = {
  // Nobody's personal or machine-wide settings may change a verdict or run a program.
  GIT_CONFIG_NOSYSTEM: "1",
  GIT_CONFIG_GLOBAL: "/dev/null",
  GIT_ATTR_NOSYSTEM: "1",
  // A partial clone would otherwise fetch, and so write to the repository.
  GIT_NO_LAZY_FETCH: "1",
  GIT_OPTIONAL_LOCKS: "0",
  GIT_TERMINAL_PROMPT: "0",
  // Failures are told apart by their text.
  LC_ALL: "C",
};

export function createGitRunner({ gitPath, env, gitTimeoutMs = 30_000, gitConcurrency = 4 }: RunnerOptions): GitRunner {
  // An inherited GIT_DIR or GIT_INDEX_FILE, as inside a hook, would redirect every call.
  const inherited = Object.entries(env).filter(([name]) => !name.startsWith("GIT_"));
  const childEnv = { ...Object.fromEntries(inherited), ...FIXED_ENV };
  const limit = pLimit(gitConcurrency);
  return (call) => limit(() => runOnce(gitPath, call, childEnv, gitTimeoutMs));
}

function runOnce(gitPath: string, call: GitCall, env: NodeJS.ProcessEnv, timeoutMs: number): Promise<GitResult> {
  return new Promise((resolve) => {
    const child = spawn(gitPath, call.args, { cwd: call.cwd, env });
    const chunks: Buffer[] = [];
    let bytes = 0;
    let stderr = "";

    const finish = (exitCode: number | null, timedOut = false) => {
      clearTimeout(timer);
      resolve({ stdout: Buffer.concat(chunks), stderr, exitCode, timedOut });
    };
    // Does not wait for "close": a grandchild could hold the pipes open for ever.
    const abandon = (reason: string, timedOut = false) => {
      stderr = reason;
      child.kill("SIGKILL");
      for (const stream of child.stdio ?? []) stream?.destroy();
      finish(null, timedOut);
    };
    const timer = setTimeout(() => abandon(`git did not finish within ${timeoutMs / 1000} s`, true), timeoutMs);

    child.on("error", (error) => abandon(`cannot run ${gitPath} in ${call.cwd}: ${error.message}`));
    child.on("close", (exitCode) => finish(exitCode));
    child.stdout?.on("data", (chunk: Buffer) => {
      bytes += chunk.length;
      if (bytes > MAX_OUTPUT_BYTES) abandon(`git printed more than ${MAX_OUTPUT_BYTES} bytes`);
      else chunks.push(chunk);
    });
    child.stderr?.on("data", (chunk: Buffer) => {
      if (stderr.length < MAX_STDERR_CHARS) stderr += chunk.toString();
    });
    // git may exit before reading its input; the exit code then tells the story.
    child.stdin?.on("error", () => {});
    child.stdin?.end(call.input);
  });
}
