import { copyFile, mkdir, mkdtemp, readdir, rm, stat, symlink, utimes, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { decodePath, encodePath } from "./bytes.js";
import type { Layout } from "./discover.js";
import { outputOf } from "./failure.js";
import type { GitRunner } from "./runner.js";
import type { Shadow } from "./shadow.js";
import type { LinkedWorktree } from "./worktree-list.js";

/** The settings that say what the files on disk mean. None of them names a program. */
const FORWARDED =
  "^(core\\.(autocrlf|eol|filemode|symlinks|ignorecase|precomposeunicode|excludesfile|attributesfile|sparsecheckout)" +
  "|sparse\\.expectfilesoutsideofpatterns)$";

const PERSONAL = ["~/.config/git/config", "~/.gitconfig"].flatMap((file) => ["-c", `include.path=${file}`]);

export interface IndexSource {
  run: GitRunner;
  layout: Layout;
  shadow: Shadow;
}

/**
 * A copy of a worktree's index in a throwaway repository, which writes its objects into the shadow.
 * It has no hooks, and no config but the forwarded settings, so no filter or fsmonitor can run.
 */
export class ScratchIndex {
  /** When the worktree's own index was written. Undefined if it has none. */
  writtenMs: number | undefined;
  #settings: string[] = [];

  private constructor(
    private readonly source: IndexSource,
    readonly worktree: LinkedWorktree,
    private readonly dir: string,
  ) {}

  static async use<T>(source: IndexSource, worktree: LinkedWorktree, work: (index: ScratchIndex) => Promise<T>) {
    const dir = await mkdtemp(join(source.shadow.dir, "worktree-"));
    try {
      const index = new ScratchIndex(source, worktree, dir);
      await index.#createRepository();
      await index.#copyIndex();
      index.#settings = await readSettings(source.run, worktree);
      return await work(index);
    } finally {
      await rm(dir, { recursive: true, force: true });
    }
  }

  /** Runs git with `paths` as its input, and splits what it prints at each NUL. `nothingCode` is the exit code for an empty answer. */
  async git(args: string[], paths: string[] = [], nothingCode?: number): Promise<string[]> {
    const result = await this.source.run({
      args: [`--git-dir=${this.dir}`, "--work-tree=.", ...this.#settings, ...args],
      cwd: this.worktree.path,
      input: paths.length > 0 ? Buffer.concat(paths.map((path) => encodePath(`${path}\0`))) : "",
    });
    if (result.exitCode === nothingCode) return [];
    return decodePath(outputOf(result)).replace(/\0$/, "").split("\0");
  }

  /** Makes git trust each file's size and time, even for a file as new as the index, while `work` runs. */
  async trustingTimes<T>(work: () => Promise<T>): Promise<T> {
    const file = join(this.dir, "index");
    await setTime(file, Date.now() + 60_000);
    const result = await work();
    await setTime(file, this.writtenMs ?? 0);
    return result;
  }

  async #createRepository(): Promise<void> {
    const { layout, shadow } = this.source;
    const config = [
      "[core]",
      "repositoryformatversion = 1",
      "fsync = none",
      "looseCompression = 1",
      "safecrlf = false",
      "splitIndex = false",
      "untrackedCache = false",
      "[extensions]",
      `objectformat = ${layout.objectFormat}`,
    ];
    for (const folder of ["refs", "info"]) await mkdir(join(this.dir, folder));
    await symlink(shadow.objectsDir, join(this.dir, "objects"));
    await writeFile(join(this.dir, "HEAD"), "ref: refs/heads/none\n");
    await writeFile(join(this.dir, "config"), `${config.join("\n")}\n`);
    await writeFile(join(this.dir, "info/attributes"), shadow.inputs.infoAttributes, "latin1");
    await copyFile(join(layout.commonDir, "info/exclude"), join(this.dir, "info/exclude")).catch(unlessMissing);
  }

  async #copyIndex(): Promise<void> {
    const { gitDir } = this.worktree;
    // Read before the copy: should the index be replaced in between, an older time only makes git look harder.
    this.writtenMs = (await stat(join(gitDir, "index")).catch(unlessMissing))?.mtimeMs;
    if (this.writtenMs === undefined) return;
    await copyFile(join(gitDir, "index"), join(this.dir, "index"));
    // git reads every file that is as new as the index. A fresh time would hide a same-size edit in the same second.
    await setTime(join(this.dir, "index"), this.writtenMs);
    for (const name of (await readdir(gitDir)).filter((name) => name.startsWith("sharedindex."))) {
      await copyFile(join(gitDir, name), join(this.dir, name)).catch(unlessMissing);
    }
  }
}

/** As `-c` options, with the user's own settings first so that the repository's override them. */
async function readSettings(run: GitRunner, { gitDir }: LinkedWorktree): Promise<string[]> {
  const query = [`--git-dir=${gitDir}`, "config", "-z", "--show-scope", "--get-regexp", FORWARDED];
  let result = await run({ args: [...PERSONAL, ...query], cwd: gitDir });
  // A service may have no home folder, or one that it cannot read.
  if (result.exitCode === 128) result = await run({ args: query, cwd: gitDir });
  if (result.exitCode === 1) return [];
  const entries = pairsOf(outputOf(result).toString().split("\0"));
  const personal = entries.filter(([scope]) => scope === "command");
  const own = entries.filter(([scope]) => scope !== "command");
  return [...personal, ...own].flatMap(([, setting]) => ["-c", setting.replace("\n", "=")]);
}

export function pairsOf(fields: string[]): [string, string][] {
  return fields.flatMap((field, at): [string, string][] => (at % 2 ? [[fields[at - 1] ?? "", field]] : []));
}

function setTime(file: string, ms: number): Promise<void> {
  const seconds = Math.floor(ms / 1000);
  return utimes(file, seconds, seconds);
}

export function unlessMissing(error: NodeJS.ErrnoException): undefined {
  if (error.code !== "ENOENT" && error.code !== "ENOTDIR") throw error;
}
