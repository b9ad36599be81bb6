import { LRUCache } from "lru-cache";
import type { FileGap, Quote, TreeChange } from "../analysis/change.js";
import { isReadable, type Sources } from "../analysis/session.js";
import { IN_CONFLICT, type Snapshot } from "../analysis/snapshot.js";

/** By path. A file that exists and cannot be read has undefined. */
export type OutlinesByPath<Outline> = Map<string, Outline | undefined>;

/** What one parser makes of files, cached by blob and extension. */
export class Outlines<Outline extends object> {
  readonly #known = new LRUCache<string, { outline?: Outline; size: number }>({
    maxSize: 8_000_000,
    sizeCalculation: ({ size }) => size,
  });

  /** `parse` gives undefined for a text that does not parse, and the very object `empty` for one that holds nothing. */
  constructor(
    private readonly sources: Sources,
    private readonly parse: (text: string, path: string) => Outline | undefined,
    private readonly empty?: Outline,
  ) {}

  /** Paths that the tree lacks are left out. */
  async read(snapshot: Snapshot, paths: Iterable<string>, gaps: FileGap[] = []): Promise<OutlinesByPath<Outline>> {
    const present = [...new Set(paths)].filter((path) => snapshot.blob(path));
    const entryOf = async (path: string) => [path, await this.#one(snapshot.blob(path) as string, path, gaps)] as const;
    return new Map(await Promise.all(present.map(entryOf)));
  }

  async #one(blob: string, path: string, gaps: FileGap[]): Promise<Outline | undefined> {
    if (blob === IN_CONFLICT) return undefined;
    const key = blob + path.slice(path.lastIndexOf("."));
    let known = this.#known.get(key);
    if (!known) {
      const text = await this.sources.text(blob);
      if (!isReadable(text)) return void gaps.push({ path, cause: text.unreadable });
      const outline = this.parse(text, path);
      // A copy, since slices would keep the whole file in memory.
      const copy = () => ({ outline: structuredClone(outline), size: 100 + (text.length >> 1) });
      known = outline === this.empty ? { outline, size: 100 } : copy();
      this.#known.set(key, known);
    }
    if (!known.outline) gaps.push({ path, cause: "unparsable" });
    return known.outline;
  }
}

export interface SourceSpot {
  path: string;
  line: number;
}

/** The parts of every readable file, each with its path. */
export function partsOf<Outline, Part extends object>(
  files: OutlinesByPath<Outline>,
  pick: (outline: Outline) => Part[],
): (Part & { path: string })[] {
  return [...files].flatMap(([path, outline]) =>
    outline ? pick(outline).map((part) => Object.assign({ path }, part)) : [],
  );
}

export async function quoteAt(sources: Sources, side: TreeChange, { path, line }: SourceSpot): Promise<Quote> {
  const blob = side.after.blob(path);
  const text = blob && blob !== IN_CONFLICT ? await sources.text(blob) : undefined;
  return { side, path, line, text: (isReadable(text) && text.split(/\r?\n/)[line - 1]) || "" };
}
