import pLimit from "p-limit";
import { messageOf } from "../model/errors.js";
import { canLaunch, launch } from "./launcher.js";
import { Pool } from "./pool.js";
import { GitProcess, type GitResult } from "./process.js";

export type { GitResult };

export interface GitCall {
  args: string[];
  cwd: string;
  input?: string | Buffer;
  /**
   * For a command that answers its input as it reads it: the text that ends the answer.
   * A runner may then keep the process for the next call with the same arguments.
   */
  answerEnd?: string;
  /** Such an answer is worthless without what git complained of meanwhile, so the runner has to wait for that too. */
  withComplaints?: boolean;
}

/** Runs one git command. Every failure is a result, never a rejection. */
export type GitRunner = (call: GitCall) => Promise<GitResult>;

export interface RunnerOptions {
  gitPath: string;
  env: Record<string, string | undefined>;
  gitTimeoutMs?: number;
  gitConcurrency?: number;
}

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
  const pool = new Pool(gitTimeoutMs);
  const run = async ({ args, cwd, input = "", answerEnd, withComplaints }: GitCall): Promise<GitResult> => {
    const command = { program: gitPath, args, cwd, env: childEnv };
    if (answerEnd !== undefined) return pool.ask(command, input, { stdout: answerEnd, withComplaints });
    return canLaunch(command, input) ? launch(pool, command, input) : new GitProcess(command).ask(input, gitTimeoutMs);
  };
  // Node throws some failures to start, such as a folder that is a file, instead of emitting them.
  const notStarted = (error: unknown) => ({
    stdout: Buffer.alloc(0),
    stderr: `cannot run ${gitPath}: ${messageOf(error)}`,
    exitCode: null,
    timedOut: false,
  });
  return (call) => limit(run, call).catch(notStarted);
}
