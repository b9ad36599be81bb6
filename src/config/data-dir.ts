import { createHash } from "node:crypto";
import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, isAbsolute, join, relative, sep } from "node:path";
import { DeconflictError } from "../model/errors.js";
import { parseRemoteUrl } from "../model/remote-url.js";
import type { RepoSettings } from "../model/settings.js";

/** Follows symbolic links in the part of the path that exists. */
function realPath(path: string): string {
  if (existsSync(path)) return realpathSync(path);
  return dirname(path) === path ? path : join(realPath(dirname(path)), basename(path));
}

function isInside(path: string, folder: string): boolean {
  const way = relative(realPath(folder), realPath(path));
  return way.split(sep)[0] !== ".." && !isAbsolute(way);
}

function shortHash(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 8);
}

function tagged(name: string, identity: string): string {
  return `${name.replace(/[^\p{L}\p{N}._-]/gu, "_")}-${shortHash(identity)}`;
}

function folderName({ name, path, url }: RepoSettings): string {
  if (url !== undefined) return tagged(name, parseRemoteUrl(url).shown);
  return path === undefined ? name : tagged(name, realPath(path));
}

/** Each URL has a mirror of its own, so that another repository's refs are never served. A new password keeps it. */
export function mirrorDir(dataDir: string, name: string, shownUrl: string): string {
  return join(dataDir, "deconflict-mirrors", tagged(name, name), `${shortHash(shownUrl)}.git`);
}

/** A folder for `first` in the first of `dataHomes` that lies outside every served folder. */
export function defaultDataDir(first: RepoSettings, dataHomes: string[], served: string[]): string {
  const candidates = dataHomes.map((home) => join(home, "deconflict", folderName(first)));
  const outside = candidates.find((candidate) => !served.some((folder) => isInside(candidate, folder)));
  if (outside) return outside;
  throw new DeconflictError("startup", `the default data folder ${candidates[0]} is inside a served repository`, {
    hint: "choose another with --data-dir",
  });
}
