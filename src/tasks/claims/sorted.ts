/** The first index below `length` that fails `isBefore`, which must hold for a leading run and nowhere else. */
export function partitionPoint(length: number, isBefore: (index: number) => boolean): number {
  let low = 0;
  let high = length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (isBefore(middle)) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Sorted strings, searched by prefix. It answers what a trie would, without a node for each character. */
export class SortedKeys {
  readonly keys: string[];
  /** For each key, the index of the nearest earlier key that starts it, or -1. */
  readonly #parents: Int32Array;

  constructor(distinct: Iterable<string>) {
    this.keys = [...distinct].sort();
    this.#parents = new Int32Array(this.keys.length);
    this.keys.forEach((key, index) => {
      this.#parents[index] = this.#climb(index - 1, key);
    });
  }

  /** By index: the range of the keys that start with `text`, and the shorter keys that it starts with. */
  search(text: string): { from: number; to: number; shorter: number[] } {
    const from = partitionPoint(this.keys.length, (at) => this.#key(at) < text);
    const inRange = (offset: number) => this.#key(from + offset).startsWith(text);
    const count = inRange(0) ? partitionPoint(this.keys.length - from, inRange) : 0;
    const shorter: number[] = [];
    for (let at = this.#climb(from - 1, text); at >= 0; at = this.#parent(at)) shorter.push(at);
    return { from, to: from + count, shorter };
  }

  #climb(start: number, text: string): number {
    let at = start;
    while (at >= 0 && !text.startsWith(this.#key(at))) at = this.#parent(at);
    return at;
  }

  #key(at: number): string {
    return this.keys[at] ?? "";
  }

  #parent(at: number): number {
    return this.#parents[at] ?? -1;
  }
}
