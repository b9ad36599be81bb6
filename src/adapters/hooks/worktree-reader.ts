import { readFile, realpath, stat } from "node:fs/promises";
import { relative, sep } from "node:path";
import type { Services } from "../../app/services.js";
import { decodeBlob } from "../../base/text.js";
import { LIMITS } from "../../model/limits.js";
import type { ServedFileReader } from "./client.js";

/** Reads plain files in the served work trees, and nothing else that a request may name. */
export function worktreeReader({ repos }: Services): ServedFileReader {
  const isServed = (path: string) =>
    repos.all.some(({ repo }) => {
      const worktree = repo.remote
        ? undefined
        : repo.git?.worktreeFolders().find((folder) => `${path}/`.startsWith(`${folder}/`));
      return worktree !== undefined && !relative(worktree, path).toLowerCase().split(sep).includes(".git");
    });
  let room = LIMITS.taskSetBytes;
  async function read(named: string) {
    const path = await realpath(named);
    const file = isServed(path) ? await stat(path) : undefined;
    if (!file?.isFile() || file.size > Math.min(room, LIMITS.quotedFileBytes)) return undefined;
    room -= file.size;
    return decodeBlob(await readFile(path));
  }
  return (path) => read(path).catch(() => undefined);
}
