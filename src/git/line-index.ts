import { groupBy } from "../base/collections.js";

/** Finds lines in a file, at a cost that follows how often they occur rather than the file's length. */
export class LineIndex {
  #places: Map<string | undefined, number[]> | undefined;

  constructor(private readonly source: string[]) {}

  has(line: string): boolean {
    return this.#placesOf(line).length > 0;
  }

  /** Where `lines` stand, taking the place closest to `near`, and the upper of two. */
  nearest(lines: string[], near: number): number | undefined {
    if (lines[0] === undefined) return undefined;
    const standAt = (at: number) => lines.every((line, offset) => this.source[at + offset] === line);
    if (standAt(near)) return near;
    const places = this.#placesOf(lines[0]);
    let below = 0;
    for (let end = places.length; below < end; ) {
      const middle = (below + end) >> 1;
      if ((places[middle] as number) < near) below = middle + 1;
      else end = middle;
    }
    for (let above = below - 1; above >= 0 || below < places.length; ) {
      const goesUp = near - (places[above] ?? -Infinity) <= (places[below] ?? Infinity) - near;
      const at = places[goesUp ? above-- : below++] as number;
      if (standAt(at)) return at;
    }
    return undefined;
  }

  #placesOf(line: string): number[] {
    this.#places ??= groupBy(this.source.keys(), (at) => this.source[at]);
    return this.#places.get(line) ?? [];
  }
}
