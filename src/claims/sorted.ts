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

export function append<Key, Value>(lists: Map<Key, Value[]>, key: Key, value: Value): void {
  const list = lists.get(key);
  if (list) list.push(value);
  else lists.set(key, [value]);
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

  /** The range of the keys that start with `text`. */
  startingWith(text: string): { from: number; to: number } {
    const from = this.#firstFrom(text);
    if (!this.keys[from]?.startsWith(text)) return { from, to: from };
    return { from, to: partitionPoint(this.keys.length, (at) => at < from || this.#key(at).startsWith(text)) };
  }

  /** The shorter keys that `text` starts with. */
  prefixesOf(text: string): string[] {
    const found: string[] = [];
    for (let at = this.#climb(this.#firstFrom(text) - 1, text); at >= 0; at = this.#parent(at)) {
      found.push(this.#key(at));
    }
    return found;
  }

  #climb(start: number, text: string): number {
    let at = start;
    while (at >= 0 && !text.startsWith(this.#key(at))) at = this.#parent(at);
    return at;
  }

  #firstFrom(text: string): number {
    return partitionPoint(this.keys.length, (at) => this.#key(at) < text);
  }

  #key(at: number): string {
    return this.keys[at] ?? "";
  }

  #parent(at: number): number {
    return this.#parents[at] ?? -1;
  }
}
