import { readFileSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Warning } from "../model/finding.js";
import type { MergeLike } from "../model/settings.js";
import { gitVersion, isAtLeast, type Layout } from "./discover.js";
import { outputOf } from "./failure.js";
import type { GitResult } from "./process.js";
import type { GitRunner } from "./runner.js";

/** Everything besides objects that decides how a repository merges. File contents are latin1, to keep their bytes. */
export interface MergeInputs {
  /** `key=value` settings that the shadow must share. */
  config: string[];
  /** Options of `merge-tree`, for the settings that only `git merge` reads. */
  mergeOptions: string[];
  renormalizes: boolean;
  /** A rename limit is set, so that any added or deleted file can turn the search for renames off. */
  limitsRenames: boolean;
  /** `merge.default`, when it names a program. */
  customDefaultDriver: string;
  /** One for each setting that can make `git merge` answer otherwise, and that the shadow cannot follow. */
  warnings: Warning[];
  shallow: string;
  infoAttributes: string;
  /** The file that the repository's `core.attributesFile` names. */
  configuredAttributes: string;
}

/** What the config alone decides. */
type MergeSettings = Pick<
  MergeInputs,
  "config" | "mergeOptions" | "renormalizes" | "limitsRenames" | "customDefaultDriver" | "warnings"
> & {
  /** Empty when none is set, and undefined when git cannot expand its path. */
  attributesFile: string | undefined;
};

export const BUILT_IN_DRIVERS = new Set(["text", "binary", "union"]);

// The conflict style counts because the diff3 styles keep the lines that both sides share, which `merge=union` then repeats.
const FORWARDED =
  "merge\\.(directoryrenames|renamelimit|renames|default|renormalize|conflictstyle)|diff\\.(renames|renamelimit)";
/** These play a part only in renormalizing. */
const LINE_ENDINGS = "core\\.(autocrlf|eol)";
const INTERPRETED =
  "diff\\.algorithm|core\\.attributesfile|attr\\.tree|pull\\.twohead|branch\\..*\\.mergeoptions" +
  "|merge\\.(text|binary|union)\\.driver|filter\\..*\\.(clean|process)";

/** `-s`, `-X`, or their long forms, which git lets one shorten. */
const STRATEGY_OPTION = /(?:^|\s)["']?(?:-[neqv]*[sX]|--str)/;

/** Reads the inputs for every check, asking git about the config only when it may have changed. */
export class MergeInputsReader {
  #config: { text: string; settings: MergeSettings } | undefined;
  #version: string | undefined;

  constructor(
    private readonly run: GitRunner,
    private readonly layout: Layout,
    private readonly mergeLike: MergeLike = "git",
  ) {}

  async read(): Promise<MergeInputs> {
    const { attributesFile, warnings, ...settings } = await this.#settings();
    const { commonDir, root } = this.layout;
    const attributes = attributesFile && attributesIn(resolve(root, attributesFile));
    return {
      ...settings,
      warnings: attributes === undefined ? [...warnings, notApplied("core.attributesfile")] : warnings,
      shallow: contentOf(join(commonDir, "shallow")),
      // This file outranks every other, and `!` takes an attribute back.
      infoAttributes: this.mergeLike === "github" ? "* !merge" : contentOf(join(commonDir, "info/attributes")),
      configuredAttributes: attributes ?? "",
    };
  }

  async #settings(): Promise<MergeSettings> {
    const text = contentOf(join(this.layout.commonDir, "config"));
    // An included or per-worktree file can change while this one does not.
    if (this.#config?.text === text && !/\[\s*include|worktreeconfig/i.test(text)) return this.#config.settings;
    const entries = entriesOf(await this.#gitConfig("--get-regexp", `^(${FORWARDED}|${LINE_ENDINGS}|${INTERPRETED})$`));
    // The last value of a key counts, and a key with no value is true.
    const values = new Map(
      entries.map((entry): [string, string] => {
        const [key = "", ...value] = entry.split("\n");
        return [key, value.length > 0 ? value.join("\n") : "true"];
      }),
    );
    const settings = await this.#interpret(values);
    this.#config = { text, settings };
    return settings;
  }

  async #interpret(values: Map<string, string>): Promise<MergeSettings> {
    if (this.mergeLike === "github") values.delete("merge.default");
    const driver = values.get("merge.default") ?? "text";
    const builtIn = BUILT_IN_DRIVERS.has(driver);
    if (!builtIn) values.delete("merge.default");
    const renormalizes = !/^(?:false|no|off|0|)$/i.test(values.get("merge.renormalize") ?? "");
    const forwarded = new RegExp(`^(${FORWARDED}${renormalizes ? `|${LINE_ENDINGS}` : ""})$`);
    // `git merge` honours this from 2.50, while `merge-tree` takes it only as an option.
    const algorithm = values.get("diff.algorithm");
    const mergeOptions = algorithm && (await this.#gitIsAtLeast(2, 50)) ? [`-Xdiff-algorithm=${algorithm}`] : [];
    const warnings: Warning[] = [];
    for (const [key, value] of values) {
      if (await this.#cannotFollow(key, value, renormalizes)) warnings.push(notApplied(key));
    }
    return {
      config: [...values].filter(([key]) => forwarded.test(key)).map(([key, value]) => `${key}=${value}`),
      mergeOptions,
      renormalizes,
      limitsRenames: values.has("merge.renamelimit") || values.has("diff.renamelimit"),
      customDefaultDriver: builtIn ? "" : driver,
      warnings,
      attributesFile: values.has("core.attributesfile") ? await this.#attributesFile() : "",
    };
  }

  /** git expands `~` in the path, and fails where that names no home folder. */
  async #attributesFile(): Promise<string | undefined> {
    const result = await this.#gitConfig("--type=path", "--get", "core.attributesfile");
    return result.exitCode === 128 ? undefined : (entriesOf(result)[0] ?? "");
  }

  async #cannotFollow(key: string, value: string, renormalizes: boolean): Promise<boolean> {
    // From 2.50, `recursive` is another name for `ort`, the only strategy of `merge-tree`.
    if (key === "pull.twohead") return value !== "ort" && !(value === "recursive" && (await this.#gitIsAtLeast(2, 50)));
    // Whoever merges may have a newer git than the service. An older one always uses the histogram algorithm.
    if (key === "diff.algorithm") return value.toLowerCase() !== "histogram" && !(await this.#gitIsAtLeast(2, 50));
    if (key === "attr.tree") return true;
    // Merges are made by commit id, and belong to no branch.
    if (key.startsWith("branch.")) return STRATEGY_OPTION.test(value);
    // No program of the repository runs: neither a filter, nor one that replaces a built-in driver.
    return key.startsWith("filter.") ? renormalizes : key.endsWith(".driver");
  }

  async #gitIsAtLeast(major: number, minor: number): Promise<boolean> {
    this.#version ??= await gitVersion(this.run);
    return isAtLeast(this.#version, { major, minor });
  }

  #gitConfig(...args: string[]): Promise<GitResult> {
    const { gitDir } = this.layout;
    return this.run({ args: [`--git-dir=${gitDir}`, "config", "-z", ...args], cwd: gitDir });
  }
}

function entriesOf(result: GitResult): string[] {
  const noneSet = result.exitCode === 1;
  return noneSet ? [] : outputOf(result).toString().split("\0").filter(Boolean);
}

function notApplied(key: string): Warning {
  const message = `the repository sets ${key}, which was not applied, so \`git merge\` may give another result`;
  return { code: "merge_setting_ignored", message };
}

/** Undefined when the file cannot be read, as when the service sees only the repository's own folder. */
function attributesIn(file: string): string | undefined {
  try {
    // `/dev/null` is a usual value, and reading any other device or a pipe might never end.
    return statSync(file).isFile() ? readFileSync(file, "latin1") : "";
  } catch {
    return undefined;
  }
}

function contentOf(file: string): string {
  try {
    return readFileSync(file, "latin1");
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return "";
    throw error;
  }
}
