import { randomUUID } from "node:crypto";
import { LRUCache } from "lru-cache";
import { MEGABYTE } from "../../base/batch.js";
import { digestOf } from "../../base/canonical.js";
import type { DetectorSettings } from "../../code/analysis/change.js";
import { Reads } from "../../code/analysis/reads.js";
import type { KeptTexts } from "../../code/analysis/session.js";
import { StakesSignature } from "../../code/analysis/signature.js";
import type { Engine, Landing, Merge } from "../../git/index.js";

/** One piece of work as the rules have read it, on every tip that agrees on what they read. */
export interface Basis {
  id: string;
  reads: Reads;
  /** The tree of the tip that it was last taken to. */
  tip: string;
  stakes?: StakesSignature;
  /** Set while the stakes are being read. */
  reading?: Promise<unknown>;
}

type Stored = {
  tip: string;
  reads: ConstructorParameters<typeof Reads>;
  stakes: ConstructorParameters<typeof StakesSignature>;
};

export function newBasis(tip: string): Basis {
  return { id: randomUUID(), reads: new Reads(), tip };
}

/** The latest basis of each landing. Those with stakes are also kept on disk, so that a restart need not read the work again. */
export class Bases {
  readonly #known = new LRUCache<Merge, Basis>({
    maxSize: 16 * MEGABYTE,
    sizeCalculation: ({ reads, stakes }) => 2000 + reads.size * 25 + (stakes?.size ?? 0) * 4,
  });

  constructor(
    private readonly projector: Engine["projector"],
    private readonly kept: KeptTexts | undefined,
    private readonly settings: DetectorSettings,
  ) {}

  get(landing: Landing): Basis | undefined {
    const known = this.#known.get(landing.merge);
    const text = known ? undefined : this.kept?.get(this.#keyOf(landing));
    if (!text) return known;
    const { tip, reads, stakes } = JSON.parse(text) as Stored;
    const basis = { ...newBasis(tip), reads: new Reads(...reads), stakes: new StakesSignature(...stakes) };
    this.set(landing, basis);
    return basis;
  }

  set({ merge }: Landing, basis: Basis): void {
    this.#known.set(merge, basis);
    this.projector.keepFew(this.#known);
  }

  setStakes(landing: Landing, basis: Basis, stakes: StakesSignature, isLasting: boolean): void {
    basis.stakes = stakes;
    // Its size has changed.
    this.#known.delete(landing.merge);
    this.set(landing, basis);
    const { tip, reads } = basis;
    if (!reads.isSpoilt && isLasting) this.kept?.set(this.#keyOf(landing), JSON.stringify({ tip, reads, stakes }));
  }

  #keyOf({ changes, merge }: Landing): string {
    return digestOf(["stakes", changes, merge.conflicts.map(({ path }) => path), this.settings.configGroups]);
  }
}
