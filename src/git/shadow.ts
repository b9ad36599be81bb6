import { createHash, randomUUID } from "node:crypto";
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { deflateSync } from "node:zlib";
import type { Layout } from "./discover.js";
import type { MergeInputs } from "./merge-inputs.js";
import type { GitResult } from "./process.js";
import type { GitCall, GitRunner } from "./runner.js";

export interface Commit {
  sha: string;
  tree: string;
  parents: string[];
}

/** Long enough that no line of a real file is mistaken for a conflict marker. */
export const MARKER_SIZE = 41;

/** Sent after the questions to a kept git process, which echoes it. Random, so that no file can imitate it. */
export const END_MARK = `#${randomUUID()}`;

// Fixed, so that a scratch commit's id repeats. In 2100, since git walks history newest first
// and would read all of it before reaching a commit with an old date.
const SCRATCH_SIGNATURE = "Deconflict <deconflict@invalid> 4102444800 +0000";

/** Padded, since a tree's names must be sorted. */
export const flatName = (place: number): string => String(place).padStart(6, "0");

/** Whether git found no such folder when it started. Its words for that differ by version. */
function isAway(objectsDir: string, stderr: string): boolean {
  const complaints = [`alternate object path: ${objectsDir}\n`, `object directory ${objectsDir} does not exist`];
  return complaints.some((complaint) => stderr.includes(complaint));
}

/**
 * A private bare repository that borrows the served one's objects. Everything git writes lands here,
 * and since it has none of the served repository's config, no hook, filter or merge driver can run.
 */
export class Shadow {
  readonly dir: string;
  /** git knows this tree without it being stored. */
  readonly emptyTree: string;
  readonly #gitDir: string;
  readonly #options: string[];
  readonly #made = new WeakSet<Commit>();
  /** Once the borrowed objects have been away, the kept processes may never see them again. */
  #cutOff = false;

  constructor(
    private readonly runner: GitRunner,
    private readonly layout: Layout,
    readonly inputs: MergeInputs,
    scratchDir: string,
    /** A second folder of objects to borrow. */
    readonly forgeObjects?: string,
  ) {
    this.emptyTree = createHash(layout.objectFormat).update("tree 0\0").digest("hex");
    mkdirSync(scratchDir, { recursive: true });
    this.dir = mkdtempSync(join(scratchDir, "shadow-"));
    this.#gitDir = join(this.dir, "git");
    // Always named, since git would otherwise read the user's ~/.config/git/attributes.
    const config = [...inputs.config, `core.attributesFile=${join(this.#gitDir, "info/configured-attributes")}`];
    this.#options = [`--git-dir=${this.#gitDir}`, ...config.flatMap((setting) => ["-c", setting])];
    try {
      this.#create();
    } catch (error) {
      // On a full disk, each check would otherwise leave half a shadow behind.
      rmSync(this.dir, { recursive: true, force: true });
      throw error;
    }
  }

  #create(): void {
    const { layout, inputs } = this;
    for (const folder of ["objects/info", "objects/pack", "refs", "info"])
      mkdirSync(join(this.#gitDir, folder), { recursive: true });
    const config = [
      "[core]",
      "repositoryformatversion = 1",
      "bare = true",
      // Scratch objects are disposable, so speed beats durability and size.
      "fsync = none",
      "looseCompression = 1",
      "[extensions]",
      `objectformat = ${layout.objectFormat}`,
    ];
    this.#write("HEAD", "ref: refs/heads/none\n");
    this.#write("config", `${config.join("\n")}\n`);
    this.#write("objects/info/alternates", `${layout.objectsDir}\n${this.forgeObjects ?? ""}\n`);
    this.#write(
      "info/attributes",
      Buffer.from(`${inputs.infoAttributes}\n* conflict-marker-size=${MARKER_SIZE}\n`, "latin1"),
    );
    this.#write("info/configured-attributes", Buffer.from(inputs.configuredAttributes, "latin1"));
    if (inputs.shallow) this.#write("shallow", inputs.shallow);
  }

  /** A bare repository ignores `.gitattributes`; git reads them from `attributesDir` only when that is the current folder. */
  async git(
    args: string[],
    { attributesDir, ...call }: Omit<GitCall, "args" | "cwd"> & { attributesDir?: string } = {},
  ): Promise<GitResult> {
    const workTree = attributesDir ? ["--work-tree=."] : [];
    const cwd = attributesDir ?? this.dir;
    const { objectsDir } = this.layout;
    this.#cutOff ||= !existsSync(objectsDir);
    const result = await this.runner({ args: [...this.#options, ...workTree, ...args], cwd, ...call });
    // Without the borrowed objects git calls every file missing, which would be cached as "nothing to analyse".
    this.#cutOff ||= !existsSync(objectsDir) || isAway(objectsDir, result.stderr);
    if (!this.#cutOff) return result;
    return { stdout: Buffer.alloc(0), stderr: `${objectsDir} went away`, exitCode: null, timedOut: false };
  }

  /** Writes the loose object itself, since `commit-tree` would cost a process for each commit. */
  commit(tree: string, parents: string[]): Commit {
    const header = [`tree ${tree}`, ...parents.map((parent) => `parent ${parent}`)].join("\n");
    const body = `${header}\nauthor ${SCRATCH_SIGNATURE}\ncommitter ${SCRATCH_SIGNATURE}\n\nscratch\n`;
    const sha = this.write("commit", Buffer.from(body));
    const commit = { sha, tree, parents };
    this.#made.add(commit);
    return commit;
  }

  /** A tree without folders. Each file is named by its place. */
  flatTree(blobs: string[]): string {
    const entries = blobs.flatMap((blob, place) => [
      Buffer.from(`100644 ${flatName(place)}\0`),
      Buffer.from(blob, "hex"),
    ]);
    return this.write("tree", Buffer.concat(entries));
  }

  /** Stores an object, and returns its id. */
  write(type: "commit" | "tree" | "blob", body: Buffer): string {
    const object = Buffer.concat([Buffer.from(`${type} ${body.length}\0`), body]);
    const sha = createHash(this.layout.objectFormat).update(object).digest("hex");
    const folder = join(this.#gitDir, "objects", sha.slice(0, 2));
    const file = join(folder, sha.slice(2));
    if (!existsSync(file)) {
      mkdirSync(folder, { recursive: true });
      writeFileSync(`${file}.tmp`, deflateSync(object, { level: 1 }));
      renameSync(`${file}.tmp`, file);
    }
    return sha;
  }

  hasMade(commit: Commit): boolean {
    return this.#made.has(commit);
  }

  get objectsDir(): string {
    return join(this.#gitDir, "objects");
  }

  /** False once something else has removed the scratch folder or the borrowed objects. */
  get intact(): boolean {
    return !this.#cutOff && existsSync(join(this.#gitDir, "HEAD"));
  }

  remove(): Promise<void> {
    return rm(this.dir, { recursive: true, force: true, maxRetries: 3 });
  }

  #write(name: string, content: string | Buffer): void {
    writeFileSync(join(this.#gitDir, name), content);
  }
}
