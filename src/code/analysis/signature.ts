import { smallHash } from "../../base/canonical.js";
import type { FileGap, Stakes } from "./change.js";

/** Stakes as hashes, which are small and quick to test. Two keys with one hash only cost a needless comparison. */
export class StakesSignature {
  /** The two keys of each offer, one after the other. An offer of one key has it twice. */
  readonly #offers: Int32Array;
  readonly #needs: Int32Array;
  /** One bit for the low end of each need, which turns most offers away without a search. */
  readonly #marks: Uint8Array;
  readonly size: number;

  /** Takes what `toJSON` gives. */
  constructor(
    offers: number[],
    needs: number[],
    readonly gaps: FileGap[],
  ) {
    this.#offers = Int32Array.from(offers);
    this.#needs = Int32Array.from(needs).sort();
    this.#marks = new Uint8Array(2 ** Math.ceil(Math.log2(2 * needs.length + 1)));
    for (const hash of needs) (this.#marks[(hash >> 3) & (this.#marks.length - 1)] as number) |= 1 << (hash & 7);
    this.size = offers.length + 2 * needs.length;
  }

  static of({ offers, needs, gaps }: Stakes): StakesSignature {
    const hashed = [...new Set(offers)].flatMap((offer) => (typeof offer === "string" ? [offer, offer] : offer));
    return new StakesSignature(hashed.map(smallHash), [...new Set(needs)].map(smallHash), gaps);
  }

  toJSON(): ConstructorParameters<typeof StakesSignature> {
    return [[...this.#offers], [...this.#needs], this.gaps];
  }

  meets(other: StakesSignature): boolean {
    return this.#offersTo(other) || other.#offersTo(this);
  }

  #offersTo(other: StakesSignature): boolean {
    const offers = this.#offers;
    const marks = other.#marks;
    for (let at = 0; at < offers.length; at += 2) {
      const first = offers[at] as number;
      const isMarked = (marks[(first >> 3) & (marks.length - 1)] as number) & (1 << (first & 7));
      if (isMarked && holds(other.#needs, first) && holds(other.#needs, offers[at + 1] as number)) return true;
    }
    return false;
  }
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
