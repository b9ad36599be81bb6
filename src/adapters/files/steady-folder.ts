import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { perOwner } from "../../base/collections.js";
import { decodeText } from "../../base/text.js";
import { messageOf } from "../../model/errors.js";
import type { BoardFile } from "../../model/task.js";
import { SteadyFile } from "./steady-file.js";

/** A folder's files, or why they cannot be had. */
export type FolderReading = BoardFile[] | string;

export const FOLDER_LIMITS = { entries: 5000, depth: 3 } as const;

const WANTED = /\.(?:md|jsonl?)$/i;
/** Boards keep what is no longer, or not yet, a task in these. */
const PASSED_OVER = new Set(["archive", "drafts", "decisions", "docs", "milestones", "templates", "node_modules"]);

export function sameFiles(a: BoardFile[], b: BoardFile[]): boolean {
  return a.length === b.length && a.every((file, index) => file === b[index]);
}

function follow(root: string, path: string, maxBytes: number) {
  const decode = (bytes: Buffer): BoardFile => {
    try {
      return { path, text: decodeText(bytes) };
    } catch {
      return { path, text: undefined };
    }
  };
  return { path, file: new SteadyFile(join(root, path), maxBytes), decode: perOwner(decode) };
}

/** Polls the task files in a folder. One that has not changed is the same object from poll to poll. */
export class SteadyFolder {
  #followed = new Map<string, ReturnType<typeof follow>>();

  constructor(
    private readonly root: string,
    private readonly maxBytes: number,
  ) {}

  /** What the folder holds, or undefined when the poll before found something else. */
  async poll(): Promise<FolderReading | undefined> {
    const paths = await this.#list().catch(messageOf);
    if (typeof paths === "string") return paths;
    const before = this.#followed;
    this.#followed = new Map(paths.map((path) => [path, before.get(path) ?? follow(this.root, path, this.maxBytes)]));
    let isSteady = before.size === paths.length;
    let bytes = 0;
    const files: BoardFile[] = [];
    for (const { path, file, decode } of this.#followed.values()) {
      const reading = await file.poll();
      bytes += file.size;
      if (bytes > this.maxBytes) return `the folder's files are over the limit of ${this.maxBytes} bytes`;
      if (typeof reading === "string") return `${path}: ${reading}`;
      if (reading) files.push(decode(reading));
      else isSteady = false;
    }
    return isSteady ? files : undefined;
  }

  /** Links are not followed, so nothing outside the folder is read. */
  async #list(): Promise<string[]> {
    const paths: string[] = [];
    const folders = [{ prefix: "", depth: 0 }];
    let count = 0;
    for (const { prefix, depth } of folders) {
      for (const entry of await readdir(join(this.root, prefix), { withFileTypes: true })) {
        if (++count > FOLDER_LIMITS.entries)
          throw new Error(`the folder is over the limit of ${FOLDER_LIMITS.entries} entries`);
        if (entry.name.startsWith(".")) continue;
        if (entry.isFile() && WANTED.test(entry.name)) paths.push(prefix + entry.name);
        else if (entry.isDirectory() && depth < FOLDER_LIMITS.depth && !PASSED_OVER.has(entry.name))
          folders.push({ prefix: `${prefix}${entry.name}/`, depth: depth + 1 });
      }
    }
    return paths.sort();
  }
}
