import { fnv1a } from "../../base/canonical.js";
import { groupBy } from "../../base/collections.js";
import type { FileGap, Stakes } from "./change.js";

/** The second keys of the offers, by their first. An offer of one key has it twice. */
type Offers = [first: number, seconds: number[]][];

/** Stakes as hashes, which are small and quick to test. Two keys with one hash only cost a needless comparison. */
export class StakesSignature {
  readonly #offers: Offers;
  readonly #needs: Int32Array;
  readonly size: number;

  /** Takes what `toJSON` gives. */
  constructor(
    offers: Offers,
    needs: number[],
    readonly gaps: FileGap[],
  ) {
    this.#offers = offers;
    this.#needs = Int32Array.from(needs).sort();
    this.size = offers.reduce((sum, [, seconds]) => sum + 20 + seconds.length, needs.length);
  }

  static of({ offers, needs, gaps }: Stakes): StakesSignature {
    const pairs = offers.map((offer) => (typeof offer === "string" ? ([offer, offer] as const) : offer));
    const hashed = [...groupBy(pairs, ([first]) => first)].map(([first, group]): Offers[number] => [
      hashOf(first),
      group.map(([, second]) => hashOf(second)),
    ]);
    return new StakesSignature(hashed, [...new Set(needs)].map(hashOf), gaps);
  }

  toJSON(): ConstructorParameters<typeof StakesSignature> {
    return [this.#offers, [...this.#needs], this.gaps];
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
