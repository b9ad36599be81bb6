import { posix } from "node:path";
import { groupBy } from "../../base/collections.js";
import type { Project } from "../../code/language.js";
import type { TreeEntry } from "../../git/index.js";
import type { SourceText, Texts } from "./texts.js";

/** Where the compiler sees the tree. No disk is behind it. */
export const TREE_ROOT = "/deconflict-tree";

export const mounted = (path: string): string => posix.join(TREE_ROOT, path);

/** Undefined for a file outside the tree, such as one of the compiler's libraries. */
export function unmounted(name: string): string | undefined {
  return name.startsWith(`${TREE_ROOT}/`) ? name.slice(TREE_ROOT.length + 1) : undefined;
}

export const isWithin = (folder: string, path: string): boolean => folder === "" || path.startsWith(`${folder}/`);

/** The files of one tree that concern its types. */
export class SourceTree {
  readonly paths: string[];
  /** For the helpers that find packages, which ask only about manifests. */
  readonly packages: Project;
  readonly #oids: Map<string, string>;
  readonly #remembered = new Map<string, unknown>();

  constructor(
    entries: TreeEntry[],
    private readonly texts: Texts,
  ) {
    // The compiler would take a backslash for a separator, and so the file for another.
    this.#oids = new Map(entries.filter(({ path }) => !path.includes("\\")).map(({ path, oid }) => [path, oid]));
    this.paths = [...this.#oids.keys()].sort();
    const named = groupBy(this.paths, (path) => posix.basename(path));
    this.packages = {
      has: (path) => this.has(path),
      filesNamed: (name) => named.get(name) ?? [],
      manifest: (path) => this.text(path)?.content,
      remember: (key, compute) => this.remember(key, compute),
    } as Project;
    texts.nextTree();
  }

  has(path: string): boolean {
    return this.#oids.has(path);
  }

  oid(path: string): string | undefined {
    return this.#oids.get(path);
  }

  below(folder: string): string[] {
    return this.remember(`below ${folder}`, () => this.paths.filter((path) => isWithin(folder, path)));
  }

  load(paths: string[]): Promise<void> {
    return this.texts.load(paths.flatMap((path) => this.oid(path) ?? []));
  }

  text(path: string): SourceText | undefined {
    return this.texts.get(this.oid(path) ?? "");
  }

  remember<Value>(key: string, compute: () => Value): Value {
    if (!this.#remembered.has(key)) this.#remembered.set(key, compute());
    return this.#remembered.get(key) as Value;
  }
}
