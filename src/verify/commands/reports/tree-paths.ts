import { posix } from "node:path";
import { groupBy } from "../../../base/collections.js";

/** Finds the file of the tree that a tool means. */
export class TreePaths {
  readonly #paths: Set<string>;
  #byName: Map<string, string[]> | undefined;

  /** `root` is the tree's folder, as the command saw it. */
  constructor(
    paths: string[],
    readonly root: string,
  ) {
    this.#paths = new Set(paths);
  }

  /** Empty when it is none, or could be several. `near` is a package's name, which may end with its folder. */
  find(written: string, near = ""): string {
    if (this.#paths.has(written) && near === "") return written;
    const path = posix.normalize(fromUrl(written).replaceAll("\\", "/"));
    if (posix.isAbsolute(path)) {
      const inside = posix.relative(this.root, path);
      return this.#paths.has(inside) ? inside : "";
    }
    // A tool that ran in a subfolder names files from there.
    const tail = path.replace(/^(?:\.\.\/)+/, "");
    this.#byName ??= groupBy(this.#paths, (each) => posix.basename(each));
    const fitting = (this.#byName.get(posix.basename(tail)) ?? []).filter((each) => `/${each}`.endsWith(`/${tail}`));
    const [nearest] = fitting
      .filter((each) => `/${near}`.endsWith(`/${posix.dirname(each)}`))
      .sort((a, b) => b.length - a.length);
    return nearest ?? (this.#paths.has(path) ? path : fitting.length === 1 ? (fitting[0] ?? "") : "");
  }
}

function fromUrl(written: string): string {
  return written.startsWith("file:") ? decodeUri(written.replace(/^file:(?:\/\/[^/]*)?/, "")) : written;
}

export function decodeUri(uri: string): string {
  try {
    return decodeURIComponent(uri);
  } catch {
    return uri;
  }
}
