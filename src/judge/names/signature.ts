import { fnv1a } from "../../base/canonical.js";
import type { FileGap, Stakes } from "../../code/analysis/change.js";

/** Stakes as sorted hashes, which are small and quick to test. Two keys with one hash only cost a needless comparison. */
export class StakesSignature {
  readonly gaps: FileGap[];
  readonly #offers: Uint32Array;
  readonly #needs: Uint32Array;

  constructor({ offers, needs, gaps }: Stakes) {
    this.gaps = gaps;
    this.#offers = hashed(offers);
    this.#needs = hashed(needs);
  }

  get size(): number {
    return this.#offers.length + this.#needs.length;
  }

  meets(other: StakesSignature): boolean {
    return share(this.#offers, other.#needs) || share(other.#offers, this.#needs);
  }
}

function hashed(keys: Iterable<string>): Uint32Array {
  return Uint32Array.from(new Set(keys), fnv1a).sort();
}

function share(few: Uint32Array, many: Uint32Array): boolean {
  if (few.length > many.length) return share(many, few);
  let low = 0;
  for (const hash of few) {
    for (let high = many.length; low < high; ) {
      const middle = (low + high) >>> 1;
      if ((many[middle] as number) < hash) low = middle + 1;
      else high = middle;
    }
    if (many[low] === hash) return true;
  }
  return false;
}
