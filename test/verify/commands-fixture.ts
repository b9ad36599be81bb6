import { readdirSync, readFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { describe, onTestFinished } from "vitest";
import { BUBBLEWRAP, bubblewrapRefusal, find } from "../../scripts/programs.mjs";
import type { CommandVerifier } from "../../src/model/verifier.js";
import { CommandRunner } from "../../src/verify/commands/runner.js";
import { type TreeFiles, treeIn } from "../../src/verify/job.js";
import { openRepository } from "../support/engine.js";
import { TestRepo, tempDir } from "../support/repo.js";

const refusal = bubblewrapRefusal();
if (refusal) console.warn(`SKIPPING the tests of the sandbox: ${refusal}`);

/** `describe`, for tests that need bubblewrap. The others use it where it works. */
export const describeSandbox = describe.skipIf(refusal);
export const SANDBOX = refusal ? "none" : "bubblewrap";
export const SANDBOXES = [...new Set([SANDBOX, "none"])];

export const PATH = [process.env.PATH, dirname(find(BUBBLEWRAP) ?? process.execPath)].join(delimiter);

export function verifierOf(run: string, more: Partial<CommandVerifier> = {}): CommandVerifier {
  const limits = { timeout_ms: 60_000, max_disk_bytes: 2 ** 30 };
  const access = { env: {}, network: false, mounts: [] };
  return { name: "tests", run, report: { format: "lines" }, setup_files: [], keep: [], ...limits, ...access, ...more };
}

/** A repository, and a runner for its trees. */
export class Rig {
  readonly dir = join(tempDir(), "verifiers");
  readonly repo: TestRepo;
  runner: CommandRunner;
  /** The ids of the files that the runner has asked for. */
  reads: string[] = [];
  #objects;

  constructor(
    files: object = { "a.txt": "a\n" },
    private readonly options = {},
  ) {
    this.repo = TestRepo.create(files);
    this.runner = this.newRunner();
  }

  newRunner(more = {}) {
    const defaults = { dir: this.dir, sandbox: SANDBOX, hidden: [], setupHasNetwork: false, env: { PATH } } as const;
    const runner = new CommandRunner({ ...defaults, hidden: [], ...this.options, ...more });
    onTestFinished(() => runner.close());
    return runner;
  }

  async restart() {
    await this.runner.close();
    this.runner = this.newRunner();
  }

  async tree(ref = "main"): Promise<TreeFiles> {
    this.#objects ??= openRepository(this.repo).then((repository) => {
      onTestFinished(() => repository.close());
      return repository.view(async ({ engine }) => engine.objects);
    });
    const tree = treeIn(await this.#objects, this.repo.sha(`${ref}^{tree}`));
    const read = (oids: string[]) => {
      this.reads.push(...oids);
      return tree.read(oids);
    };
    return { ...tree, read };
  }

  async run(run: string, more: Partial<CommandVerifier> = {}, ref = "main", signal = new AbortController().signal) {
    return this.runner.run({ repo: "app", verifier: verifierOf(run, more), tree: await this.tree(ref) }, signal);
  }

  /** The output of a command that must pass. */
  async output(run: string, more: Partial<CommandVerifier> = {}, ref = "main") {
    const result = await this.run(run, more, ref);
    if (result.exit_code !== 0) throw new Error(JSON.stringify(result));
    return result.output;
  }

  /** A path in the tree of the only workspace. */
  inTree(path: string) {
    return join(this.dir, readdirSync(this.dir)[0], "live/tree", path);
  }
}

let sleeps = 0;

/** A `sleep` that ends by itself within a minute, and that no other process's command line matches. */
export function uniqueSleep() {
  const seconds = `59.${process.pid}${sleeps++}1`;
  const matches = (pid: string) => {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, "utf8") === `sleep\0${seconds}\0`;
    } catch {
      return false;
    }
  };
  return { command: `sleep ${seconds}`, count: () => readdirSync("/proc").filter(matches).length };
}
