import { createHash } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import { join, posix } from "node:path";
import { BatchCache, MEGABYTE } from "../base/batch.js";
import { zip } from "../base/collections.js";
import { failed, orThrow } from "../model/errors.js";
import { encodePath } from "./bytes.js";
import type { Diffs } from "./diffs.js";
import type { Objects, TreeEntry } from "./objects.js";
import type { Shadow } from "./shadow.js";

/** The `.gitattributes` files of one tree, laid out in a folder where git can read them. */
export interface AttributeSet {
  /** Equal for two sets exactly when they hold the same files. */
  id: string;
  dir: string;
  /** Files whose content the repository lacks. Every file below them is treated as binary, so no guess reads as clean. */
  missing: string[];
  /** Some file may be merged by a program, or by `union`. */
  namesOtherDriver: boolean;
}

export function isAttributesFile(path: string): boolean {
  return path === ".gitattributes" || path.endsWith("/.gitattributes");
}

export class Attributes {
  readonly #byTree = new BatchCache<string, { files: TreeEntry[] }>({
    key: (tree) => tree,
    compute: (trees) => Promise.all(trees.map(async (tree) => ({ files: await this.#list(tree) }))),
    sizeOf: ({ files }) => 100 + files.length * 300,
    maxBytes: MEGABYTE,
  });
  #lastListed: { tree: string; files: TreeEntry[] } | undefined;
  readonly #complete = new Map<string, AttributeSet>();

  constructor(
    private readonly shadow: Shadow,
    private readonly objects: Objects,
    private readonly diffs: Diffs,
  ) {}

  async of(tree: string): Promise<AttributeSet> {
    const { files } = orThrow(await this.#byTree.one(tree));
    const key = JSON.stringify(files);
    return this.#complete.get(key) ?? this.#layOut(key, files);
  }

  /** Comparing a tree with the one before costs less than listing it. */
  async #list(tree: string): Promise<TreeEntry[]> {
    const last = this.#lastListed;
    const changes = last && (await this.diffs.one({ from: last.tree, to: tree, trees: true }));
    const files =
      changes && !failed(changes) && !changesAttributes(changes)
        ? last.files
        : (await this.objects.files(tree)).filter(isUsable);
    this.#lastListed = { tree, files };
    return files;
  }

  async #layOut(key: string, files: TreeEntry[]): Promise<AttributeSet> {
    const contents = await this.objects.blobs(
      files.map((file) => file.oid),
      100 * MEGABYTE,
    );
    // Another request may have laid the folder out meanwhile, and git may be reading it.
    const finished = this.#complete.get(key);
    if (finished) return finished;
    const missing = files.filter((_, index) => !contents[index]).map((file) => file.path);
    const id = createHash("sha1")
      .update(key + missing.join())
      .digest("hex");
    const dir = join(this.shadow.dir, "attributes", id);
    mkdirSync(dir, { recursive: true });
    for (const [file, content] of zip(files, contents)) {
      mkdirSync(encodePath(join(dir, posix.dirname(file.path))), { recursive: true });
      writeOnce(encodePath(join(dir, file.path)), content ?? "* -merge\n");
    }
    const { infoAttributes, configuredAttributes, customDefaultDriver, config } = this.shadow.inputs;
    const all = [infoAttributes, configuredAttributes, ...config, ...contents].join("\n");
    const namesOtherDriver = customDefaultDriver !== "" || /\bmerge(\.default)?=(?!(text|binary)\b)/.test(all);
    const set = { id, dir, missing, namesOtherDriver };
    if (missing.length === 0) this.#complete.set(key, set);
    return set;
  }
}

/** git follows no symlink for attributes, and a crafted tree must not lead outside the folder. */
function isUsable({ mode, path }: TreeEntry): boolean {
  return (
    isAttributesFile(path) &&
    mode.startsWith("100") &&
    !path.split("/").some((part) => part === ".." || part === ".git")
  );
}

function writeOnce(path: Buffer, content: string | Buffer): void {
  try {
    writeFileSync(path, content, { flag: "wx" });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
  }
}

export function changesAttributes(changes: { path: string }[]): boolean {
  return changes.some(({ path }) => isAttributesFile(path));
}
