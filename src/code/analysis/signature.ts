import { smallHash } from "../../base/canonical.js";
import { groupBy } from "../../base/collections.js";
import type { FileGap, Stakes } from "./change.js";

/** The second keys of the offers, by their first. An offer of one key has it twice. */
type Offers = [first: number, seconds: number[]][];

/** Stakes as hashes, which are small and quick to test. Two keys with one hash only cost a needless comparison. */
export class StakesSignature {
  readonly #offers: Offers;
  readonly #needs: Int32Array;
  /** One bit for the low end of each need, which turns most offers away without a search. */
  readonly #marks: Uint8Array;
  readonly #firsts: Int32Array;
  readonly size: number;

  /** Takes what `toJSON` gives. */
  constructor(
    offers: Offers,
    needs: number[],
    readonly gaps: FileGap[],
  ) {
    this.#offers = offers;
    this.#needs = Int32Array.from(needs).sort();
    this.#firsts = Int32Array.from(offers, ([first]) => first);
    this.#marks = new Uint8Array(2 ** Math.ceil(Math.log2(2 * needs.length + 1)));
    for (const hash of needs) (this.#marks[(hash >> 3) & (this.#marks.length - 1)] as number) |= 1 << (hash & 7);
    this.size = offers.reduce((sum, [, seconds]) => sum + 20 + seconds.length, 2 * needs.length);
  }

  static of({ offers, needs, gaps }: Stakes): StakesSignature {
    const pairs = offers.map((offer) => (typeof offer === "string" ? ([offer, offer] as const) : offer));
    const hashed = [...groupBy(pairs, ([first]) => first)].map(([first, group]): Offers[number] => [
      smallHash(first),
      group.map(([, second]) => smallHash(second)),
    ]);
    return new StakesSignature(hashed, [...new Set(needs)].map(smallHash), gaps);
  }

  toJSON(): ConstructorParameters<typeof StakesSignature> {
    return [this.#offers, [...this.#needs], this.gaps];
  }

  meets(other: StakesSignature): boolean {
    return this.#offersTo(other) || other.#offersTo(this);
  }

  #offersTo(other: StakesSignature): boolean {
    const firsts = this.#firsts;
    const marks = other.#marks;
    for (let at = 0; at < firsts.length; at++) {
      const first = firsts[at] as number;
      const isMarked = (marks[(first >> 3) & (marks.length - 1)] as number) & (1 << (first & 7));
      if (isMarked && holds(other.#needs, first) && this.#offers[at]?.[1].some((hash) => holds(other.#needs, hash)))
        return true;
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
