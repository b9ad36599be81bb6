import { BatchCache, MEGABYTE } from "../../base/batch.js";
import { slices, zip } from "../../base/collections.js";
import { decodeBlob } from "../../base/text.js";
import { isShownOnPurpose, type MarkerSet, markerSetsOf } from "../../code/slips/markers.js";
import { linesOf } from "../../code/text/line-edits.js";
import type { Change, Engine, Excerpt } from "../../git/index.js";
import { orThrow } from "../../model/errors.js";
import { LIMITS } from "../../model/limits.js";

interface FileVersion {
  path: string;
  blob: string;
}

const FILES_AT_ONCE = 50;

/** Finds the conflict markers that a change adds, in files of any kind. */
export class MarkerFinder {
  readonly #sets = new BatchCache<FileVersion, MarkerSet[]>({
    key: ({ path, blob }) => blob + path,
    compute: async (versions) => {
      const found: MarkerSet[][] = [];
      for (const some of slices(versions, FILES_AT_ONCE)) found.push(...(await this.#read(some)));
      return found;
    },
    sizeOf: (sets) => sets.reduce((sum, { lines }) => sum + lines.join().length, 100),
    maxBytes: 4 * MEGABYTE,
  });

  constructor(private readonly engine: Engine) {}

  async addedBy(changes: Change[]): Promise<Excerpt[]> {
    const files = changes.filter(({ kind }) => kind === "file");
    const now = await this.#in(files, "after");
    if (now.length === 0) return [];
    const old = await this.#in(files, "before");
    // A set that was there already may have been edited, or moved with its file.
    const countIn = (sets: Excerpt[], file: string) => sets.filter(({ path }) => path === file).length;
    const gone = old.filter(({ path }) => countIn(now, path) < countIn(old, path));
    const texts = new Set(gone.map(({ lines }) => lines.join("\n")));
    return now.filter(({ path, lines }) => !texts.has(lines.join("\n")) && countIn(now, path) > countIn(old, path));
  }

  async #in(files: Change[], side: "before" | "after"): Promise<Excerpt[]> {
    const versions = files.flatMap((file) => (file[side] ? [{ path: file.path, blob: file[side] }] : []));
    const sets = (await this.#sets.many(versions)).map(orThrow);
    return zip(versions, sets).flatMap(([{ path }, some]) => some.map((set) => ({ path, ...set })));
  }

  async #read(versions: FileVersion[]): Promise<MarkerSet[][]> {
    const blobs = versions.map(({ blob }) => blob);
    return zip(versions, await this.engine.objects.blobs(blobs, LIMITS.quotedFileBytes)).map(([{ path }, content]) => {
      const lines = linesOf((content?.includes("<<<<<<<") && decodeBlob(content)) || "");
      // A copy, since slices would keep the whole file in memory.
      return structuredClone(markerSetsOf(lines).slice(0, LIMITS.evidencePerFinding)).filter(
        (set) => !isShownOnPurpose(path, lines, set),
      );
    });
  }
}
