import { LRUCache } from "lru-cache";
import { BatchCache, isolating, MEGABYTE } from "../base/batch.js";
import { zip } from "../base/collections.js";
import { type Attempt, DeconflictError, failed } from "../model/errors.js";
import { Cursor, decodePath, encodePath } from "./bytes.js";
import { failureOf, outputOf } from "./failure.js";
import { type Commit, END_MARK, type Shadow } from "./shadow.js";

export type { Commit };

export interface TreeEntry {
  mode: string;
  oid: string;
  path: string;
}

interface RawObject {
  oid: string;
  size: number;
  content: Buffer;
}

/** A longer list is a search, and would only push out what is about to be read again. */
const KEPT_FROM_ONE_READ = 50;
const LARGEST_KEPT = MEGABYTE / 4;

/** Reads commits, trees and blobs. */
export class Objects {
  readonly #commits = new BatchCache<string, Commit>({
    key: (revision) => revision,
    compute: (revisions) => this.#readCommits(revisions),
    sizeOf: () => 400,
    maxBytes: 6 * MEGABYTE,
  });

  /** A new file is read in turn for its names, its markers and its clashes, and each read takes two calls to git. */
  readonly #recent = new LRUCache<string, Buffer>({
    maxSize: 6 * MEGABYTE,
    sizeCalculation: ({ length }) => 300 + length,
  });

  constructor(private readonly shadow: Shadow) {}

  /** The commit that each revision leads to. A revision is an object id, perhaps with steps to an ancestor. */
  async commits(revisions: string[]): Promise<Attempt<Commit>[]> {
    // What an abbreviated id means can change, so it is never cached.
    const short = revisions.filter((revision) => !/^[0-9a-f]{40}/.test(revision));
    if (short.length === 0) return this.#commits.many(revisions);
    const all = [...new Set(revisions)];
    const commits = new Map(zip(all, await this.#readCommits(all)));
    return revisions.map((revision) => commits.get(revision) as Attempt<Commit>);
  }

  /** The content of each `OID` or `TREE:PATH`; undefined where it is missing or larger than `maxBytes`. */
  async blobs(names: string[], maxBytes: number): Promise<(Buffer | undefined)[]> {
    return (await this.blobsOrSizes(names, maxBytes)).map((blob) => (typeof blob === "number" ? undefined : blob));
  }

  /** The raw content of each tree or commit; undefined where it is missing. */
  async bodies(names: string[]): Promise<(Buffer | undefined)[]> {
    const known = names.map((name) => this.#recent.get(name));
    if (!known.includes(undefined)) return known;
    return (await this.#catFile("contents", names)).map((object) => object?.content);
  }

  /** Like `blobs`, but tells a file that is too large from a missing one by giving its size. */
  async blobsOrSizes(names: string[], maxBytes: number): Promise<(Buffer | number | undefined)[]> {
    const found = new Map<string, Buffer | number | undefined>(names.map((name) => [name, this.#recent.get(name)]));
    const unread = [...found.keys()].filter((name) => !found.get(name));
    const sizes = await this.#catFile("info", unread);
    const wanted = [...new Set(sizes.flatMap((object) => (object && object.size <= maxBytes ? [object.oid] : [])))];
    const contents = new Map(zip(wanted, await this.bodies(wanted)));
    for (const [name, object] of zip(unread, sizes)) {
      const content = object && (object.size > maxBytes ? object.size : contents.get(object.oid));
      found.set(name, content);
      if (typeof content === "object" && unread.length <= KEPT_FROM_ONE_READ) this.#keep(name, content);
    }
    return names.map((name) => {
      const content = found.get(name);
      return typeof content === "object" && content.length > maxBytes ? content.length : content;
    });
  }

  /** Every file of a tree. */
  async files(tree: string): Promise<TreeEntry[]> {
    const cursor = new Cursor(outputOf(await this.shadow.git(["ls-tree", "-r", "-z", "--full-tree", tree])));
    const entries: TreeEntry[] = [];
    for (let line = cursor.until("\0"); line; line = cursor.until("\0")) {
      const tab = line.indexOf("\t");
      entries.push({
        mode: line.slice(0, 6),
        oid: line.slice(line.lastIndexOf(" ", tab) + 1, tab),
        path: line.slice(tab + 1),
      });
    }
    return entries;
  }

  /** The path of every directory of a tree. */
  async directories(tree: string): Promise<string[]> {
    const args = ["ls-tree", "-r", "-d", "-z", "--name-only", "--full-tree", tree];
    return decodePath(outputOf(await this.shadow.git(args)))
      .split("\0")
      .filter(Boolean);
  }

  #keep(name: string, content: Buffer): void {
    // A copy, since a part of git's answer or of Node's pool would keep all of that in memory.
    if (content.length < LARGEST_KEPT) this.#recent.set(name, Buffer.alloc(content.length, content));
  }

  async #readCommits(revisions: string[]): Promise<Attempt<Commit>[]> {
    const objects = await isolating(revisions, (batch) =>
      this.#catFile(
        "contents",
        batch.map((revision) => `${revision}^{commit}`),
      ),
    );
    return zip(revisions, objects).map(([revision, object]) => {
      if (!object) return new DeconflictError("unresolved_ref", `${revision} is not a commit of this repository`);
      if (failed(object)) return object;
      if (revisions.length <= KEPT_FROM_ONE_READ) this.#keep(object.oid, object.content);
      return parseCommit(object);
    });
  }

  async #catFile(mode: "contents" | "info", names: string[]): Promise<(RawObject | undefined)[]> {
    if (names.length === 0) return [];
    const commands = [...names, END_MARK].map((name) => `${mode} ${name}\0`).join("");
    const result = await this.shadow.git(["cat-file", "--batch-command", "--buffer", "-z"], {
      input: encodePath(`${commands}flush\0`),
      answerEnd: `${END_MARK} missing\n`,
    });
    // A name of the wrong type prints an error, yet is answered as missing and the batch goes on.
    if (result.exitCode !== 0) throw failureOf(result);
    const cursor = new Cursor(result.stdout);
    return names.map((name) => {
      // A missing name is echoed, and may hold a newline.
      const absent = (word: string) => cursor.skip(encodePath(`${name} ${word}\n`));
      if (absent("missing") || absent("ambiguous")) return undefined;
      const [oid = "", , length] = (cursor.until("\n") ?? "").split(" ");
      if (length === undefined) return undefined;
      const size = Number(length);
      return { oid, size, content: cursor.take(mode === "contents" ? size + 1 : 0).subarray(0, size) };
    });
  }
}

function parseCommit({ oid, content }: RawObject): Commit {
  // Each id is read from the bytes, since a slice of the commit's text would keep all of it in memory.
  const idAt = (at: number) => content.toString("latin1", at, at + oid.length);
  const parents: string[] = [];
  for (let at = oid.length + 6; content.toString("latin1", at, at + 7) === "parent "; at += oid.length + 8)
    parents.push(idAt(at + 7));
  return { sha: oid, tree: idAt(5), parents };
}
