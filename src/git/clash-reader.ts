import { BatchCache, MEGABYTE } from "../base/batch.js";
import { pace } from "../base/pace.js";
import { orThrow } from "../model/errors.js";
import { LIMITS } from "../model/limits.js";
import { LineIndex } from "./line-index.js";
import { type FileConflict, hasLines, type Merge } from "./merge-output.js";
import type { Objects } from "./objects.js";
import { isMarker, type MarkedFile, parseRegions, splitLines } from "./regions.js";

/** Lines as they stand in one side's own commit. `line` counts from 1; with no lines, it is where they were removed. */
export interface Excerpt {
  path: string;
  line: number;
  lines: string[];
}

/** The text of one file's conflict. */
export interface ClashText {
  /** Empty when the conflict is not about lines, or the file is too large to quote. */
  regions: { ours: Excerpt; theirs: Excerpt; marked: string }[];
}

export interface ClashRequest {
  merge: Merge;
  file: FileConflict;
  /** The commit to quote for our side: the landed work, rather than the scratch commit that holds it. */
  oursSource: string;
  /** The file in that commit, where no rename can have moved it. The text then holds for every commit with that file. */
  oursBlob?: string;
}

/** Finds the clashing lines of conflicted files in each side's own version of them. */
export class ClashReader {
  readonly #cache = new BatchCache<ClashRequest, ClashText>({
    key: ({ merge, file, oursSource, oursBlob }) =>
      `${merge.ours} ${merge.theirs} ${merge.tree} ${oursBlob ?? oursSource} ${hasLines(file)} ${file.storedAs} ${file.path}`,
    compute: (requests) => this.#read(requests),
    sizeOf: ({ regions }) => regions.reduce((sum, { marked }) => sum + 400 + marked.length * 3, 200),
    maxBytes: 4 * MEGABYTE,
  });

  constructor(private readonly objects: Objects) {}

  async many(requests: ClashRequest[]): Promise<ClashText[]> {
    return (await this.#cache.many(requests)).map(orThrow);
  }

  async #read(requests: ClashRequest[]): Promise<ClashText[]> {
    const texts: ClashText[] = [];
    // In slices, so that a merge with thousands of conflicts does not hold every file in memory at once.
    for (let from = 0; from < requests.length; from += 50)
      texts.push(...(await this.#readSlice(requests.slice(from, from + 50))));
    return texts;
  }

  async #readSlice(requests: ClashRequest[]): Promise<ClashText[]> {
    const blobs = new Map<string, Buffer | undefined>();
    const load = async (names: string[]) => {
      const wanted = [...new Set(names)].filter((name) => !blobs.has(name));
      const contents = await this.objects.blobs(wanted, LIMITS.quotedFileBytes);
      for (const [index, name] of wanted.entries()) blobs.set(name, contents[index]);
    };
    const sources = ({ merge, file, oursSource, oursBlob }: ClashRequest, marked?: MarkedFile) => [
      oursBlob ?? `${oursSource}:${marked?.oursPath ?? file.path}`,
      (merge.only && file.theirs) || `${merge.theirs}:${marked?.theirsPath ?? file.path}`,
    ];
    const mergedName = ({ merge, file }: ClashRequest) => `${merge.tree}:${file.storedAs ?? file.path}`;

    await load(
      requests.filter(({ file }) => hasLines(file)).flatMap((request) => [mergedName(request), ...sources(request)]),
    );
    const files: { request: ClashRequest; marked: MarkedFile }[] = [];
    for (const request of requests) {
      const merged = hasLines(request.file) ? blobs.get(mergedName(request)) : undefined;
      files.push({ request, marked: merged ? parseRegions(merged, request.merge) : { regions: [] } });
      await pace();
    }
    // Only a renamed file needs this second read.
    await load(files.flatMap(({ request, marked }) => (marked.regions.length > 0 ? sources(request, marked) : [])));

    const texts: ClashText[] = [];
    for (const { request, marked } of files) {
      const [ours, theirs] = sources(request, marked).map(
        (name) => new LineIndex(splitLines(blobs.get(name) ?? Buffer.alloc(0))),
      ) as [LineIndex, LineIndex];
      const { path } = request.file;
      const regions: ClashText["regions"] = [];
      for (const region of marked.regions) {
        await pace();
        regions.push({
          ours: { path: marked.oursPath ?? path, ...locate(region.ours, ours, region.oursAt, region.above) },
          theirs: { path: marked.theirsPath ?? path, ...locate(region.theirs, theirs, region.theirsAt, region.above) },
          marked: JSON.stringify([region.ours, region.theirs]),
        });
      }
      texts.push({ regions });
    }
    return texts;
  }
}

function locate(wanted: string[], source: LineIndex, near: number, above: string | undefined): Omit<Excerpt, "path"> {
  let lines = wanted;
  let at = source.nearest(lines, near);
  if (at === undefined && lines.length > 0) {
    // The region mixes in lines or markers from the base; keep the side's own.
    const unmarked = wanted.filter((line) => !isMarker(line));
    const kept = unmarked.filter((line) => source.has(line));
    lines = kept.length > 0 ? kept : unmarked;
    at = source.nearest(lines.slice(0, 1), near);
  }
  at ??= (source.nearest(above === undefined ? [] : [above], near - 1) ?? near - 1) + 1;
  // Through JSON, since slices would keep the whole file in memory for as long as they are cached.
  return { line: at + 1, lines: JSON.parse(JSON.stringify(lines)) };
}
