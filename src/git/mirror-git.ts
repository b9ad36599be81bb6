import { dirname } from "node:path";
import { withoutSecrets } from "../model/remote-url.js";
import type { MirrorSettings } from "../model/settings.js";
import { GitProcess } from "./process.js";

/** Defined for each call and never stored. No remote in the user's own config is likely to have this name. */
export const REMOTE = "deconflict-source";

/** Variables that would point git at another repository, print a login, or hand our own secrets to a helper. */
const WITHHELD =
  /^(?:DECONFLICT_|GIT_TRACE|GIT_CURL_VERBOSE$|GIT_(?:DIR|COMMON_DIR|WORK_TREE|INDEX_FILE|NAMESPACE|SHALLOW_FILE|GRAFT_FILE|QUARANTINE_PATH|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES)$)/;

const UNATTENDED = { GIT_TERMINAL_PROMPT: "0", SSH_ASKPASS_REQUIRE: "never", GCM_INTERACTIVE: "never", LC_ALL: "C" };

// No hook runs, and git starts no clean-up of its own, which could take objects from under a running check.
const FIXED_CONFIG = ["core.hooksPath=/dev/null", "gc.auto=0", "maintenance.auto=false", "core.logAllRefUpdates=false"];

const LOGIN_HELPER = `!f() { printf 'username=%s\\npassword=%s\\n' "$DECONFLICT_FETCH_USER" "$DECONFLICT_FETCH_PASSWORD"; }; f`;

/** Runs git on a mirror, one command at a time. Unlike a check, it has the user's config, and so their credentials. */
export class MirrorGit {
  readonly #options: string[];
  readonly #env: NodeJS.ProcessEnv;
  #child: GitProcess | undefined;
  #stopped = false;

  constructor(private readonly settings: MirrorSettings) {
    const { url, dir, env } = settings;
    // The empty entry keeps the user's helpers from storing the password. It is in no argument, which `ps` would show.
    const helpers = url.login
      ? ["credential.helper=", `credential.${new URL(url.shown).origin}.helper=${LOGIN_HELPER}`]
      : [];
    this.#options = [
      `--git-dir=${dir}`,
      `--config-env=remote.${REMOTE}.url=DECONFLICT_FETCH_URL`,
      ...[...FIXED_CONFIG, ...helpers].flatMap((setting) => ["-c", setting]),
    ];
    this.#env = {
      ...Object.fromEntries(Object.entries(env).filter(([name]) => !WITHHELD.test(name))),
      ...UNATTENDED,
      DECONFLICT_FETCH_URL: url.address,
      DECONFLICT_FETCH_USER: url.login?.user,
      DECONFLICT_FETCH_PASSWORD: url.login?.password,
    };
  }

  /** What git printed. `deadline` is on the clock of `performance.now()`. */
  async run(args: string[], deadline: number): Promise<string> {
    if (this.#stopped) throw new Error("the service is stopping");
    const { gitPath, dir, url, timeoutMs } = this.settings;
    const command = { program: gitPath, args: [...this.#options, ...args], cwd: dirname(dir), env: this.#env };
    this.#child = new GitProcess(command);
    const result = await this.#child.ask("", Math.max(1, deadline - performance.now()));
    if (result.exitCode === 0) return result.stdout.toString();
    if (result.timedOut) throw new Error(`the fetch did not finish within ${timeoutMs / 1000} s`);
    throw new Error(causeIn(withoutSecrets(result.stderr, url)) || `git exited with code ${result.exitCode}`);
  }

  stop(): void {
    this.#stopped = true;
    this.#child?.stop("the service is stopping");
  }
}

/** The first lines, since ssh or the server states the cause before git sums up. */
function causeIn(stderr: string): string {
  const [paragraph = ""] = stderr.trim().split(/\r?\n\r?\n/);
  const lines = paragraph.split("\n").map((line) => line.replace(/^(?:fatal|error): /, "").trim());
  return lines.slice(0, 3).join(" ").slice(0, 500);
}
