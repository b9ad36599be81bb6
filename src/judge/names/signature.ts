import { fnv1a } from "../../base/canonical.js";
import { groupBy } from "../../base/collections.js";
import type { FileGap, Stakes } from "../../code/analysis/change.js";

/** Stakes as sorted hashes, which are small and quick to test. Two keys with one hash only cost a needless comparison. */
export class StakesSignature {
  readonly gaps: FileGap[];
  /** The second keys of the offers, by their first. An offer of one key has it twice. */
  readonly #offers: [first: number, seconds: number[]][];
  readonly #needs: Int32Array;
  readonly size: number;

  constructor({ offers, needs, gaps }: Stakes) {
    const pairs = offers.map((offer) => (typeof offer === "string" ? ([offer, offer] as const) : offer));
    this.#offers = [...groupBy(pairs, ([first]) => first)].map(([first, group]) => [
      hashOf(first),
      group.map(([, second]) => hashOf(second)),
    ]);
    this.#needs = Int32Array.from(new Set(needs), hashOf).sort();
    this.gaps = gaps;
    this.size = offers.length * 20 + this.#needs.length;
  }

  meets(other: StakesSignature): boolean {
    return this.#offersTo(other.#needs) || other.#offersTo(this.#needs);
  }

  #offersTo(needs: Int32Array): boolean {
    if (needs.length === 0) return false;
    return this.#offers.some(([first, seconds]) => holds(needs, first) && seconds.some((hash) => holds(needs, hash)));
  }
}

/** Small enough for V8 to keep unboxed. */
function hashOf(key: string): number {
  return fnv1a(key) >>> 2;
}

function holds(sorted: Int32Array, hash: number): boolean {
  let low = 0;
  for (let high = sorted.length; low < high; ) {
    const middle = (low + high) >>> 1;
    if ((sorted[middle] as number) < hash) low = middle + 1;
    else high = middle;
  }
  return sorted[low] === hash;
}
