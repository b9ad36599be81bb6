import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Layout } from "./discover.js";
import { outputOf } from "./failure.js";
import type { GitRunner } from "./runner.js";

/** Everything besides objects that decides how a repository merges. File contents are latin1, to keep their bytes. */
export interface MergeInputs {
  /** `key=value` settings that the shadow must share. */
  config: string[];
  /** `merge.default`, when it names a program. */
  customDefaultDriver: string;
  shallow: string;
  infoAttributes: string;
}

export const BUILT_IN_DRIVERS = new Set(["text", "binary", "union"]);

const FORWARDED = "^(merge\\.(directoryrenames|renamelimit|renames|default)|diff\\.(renames|renamelimit))$";

/** Reads the inputs for every check, asking git about the config only when it may have changed. */
export class MergeInputsReader {
  #config: { text: string; settings: string[] } | undefined;

  constructor(
    private readonly run: GitRunner,
    private readonly layout: Layout,
  ) {}

  async read(): Promise<MergeInputs> {
    const settings = await this.#settings();
    const driver =
      settings.findLast((setting) => setting.startsWith("merge.default="))?.slice("merge.default=".length) ?? "text";
    const builtIn = BUILT_IN_DRIVERS.has(driver);
    return {
      config: builtIn ? settings : settings.filter((setting) => !setting.startsWith("merge.default=")),
      customDefaultDriver: builtIn ? "" : driver,
      shallow: this.#file("shallow"),
      infoAttributes: this.#file("info/attributes"),
    };
  }

  async #settings(): Promise<string[]> {
    const text = this.#file("config");
    // An included or per-worktree file can change while this one does not.
    if (this.#config?.text === text && !/\[\s*include|worktreeconfig/i.test(text)) return this.#config.settings;
    const { gitDir } = this.layout;
    const result = await this.run({
      args: [`--git-dir=${gitDir}`, "config", "-z", "--get-regexp", FORWARDED],
      cwd: gitDir,
    });
    const noneSet = result.exitCode === 1;
    const entries = noneSet ? [] : outputOf(result).toString().split("\0").filter(Boolean);
    this.#config = { text, settings: entries.map((entry) => entry.replace("\n", "=")) };
    return this.#config.settings;
  }

  #file(name: string): string {
    try {
      return readFileSync(join(this.layout.commonDir, name), "latin1");
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === "ENOENT") return "";
      throw error;
    }
  }
}
