import pLimit from "p-limit";
import { BatchCache, MEGABYTE } from "../base/batch.js";
import { slices, zip } from "../base/collections.js";
import { type Exposure, exposureOf } from "../git/contacts.js";
import type { Engine } from "../git/engine.js";
import type { Merge } from "../git/merge-output.js";
import type { Landing } from "../git/projector.js";
import { type Attempt, asDeconflictError, failed } from "../model/errors.js";
import { type Candidate, type Clash, clashesAfter, clashesWithBase } from "./clashes.js";
import { pendingLandings } from "./compare.js";
import type { Party } from "./party.js";

/** Work that has not landed, ready to be either side of a pair. */
export interface Entrant {
  landing: Landing;
  candidate: Candidate;
  exposure: Exposure;
}

export type Order = [earlier: Entrant, later: Entrant];

/** What git makes of one landing order. */
export interface Outcome {
  merge: Merge;
  clashes: Clash[];
}

/** A request that is given up stops after this many refs, or orders. */
const REFS_AT_ONCE = 250;
const ORDERS_AT_ONCE = 400;

const crowds = new WeakMap<Engine, Crowd>();

/** The steps of `compare` for many candidates at once, so that each git process serves them all. */
export class Crowd {
  readonly #entrants = new WeakMap<Landing, Entrant>();
  readonly #outcomes = new BatchCache<Order, Outcome>({
    key: ([{ landing }, { candidate }]) => `${landing.tip.sha} ${landing.work.sha} ${candidate.commit.sha}`,
    compute: (orders) => this.#meet(orders),
    sizeOf: ({ merge, clashes }) =>
      clashes
        .flatMap(({ text }) => text.regions)
        .reduce((sum, { marked }) => sum + 400 + marked.length * 3, 400 + merge.conflicts.length * 600),
    maxBytes: 64 * MEGABYTE,
  });
  /** One batch merges at a time, however many requests ask, which leaves git's other slots to single checks. */
  readonly #merging = pLimit(1);

  private constructor(private readonly engine: Engine) {}

  static of(engine: Engine): Crowd {
    const crowd = crowds.get(engine) ?? new Crowd(engine);
    crowds.set(engine, crowd);
    return crowd;
  }

  /** Undefined for work that has landed. */
  async enter(base: Party, parties: Party[], signal: AbortSignal): Promise<Attempt<Entrant | undefined>[]> {
    const entrants: Attempt<Entrant | undefined>[] = [];
    for (const slice of slices(parties, REFS_AT_ONCE)) {
      signal.throwIfAborted();
      entrants.push(...(await this.#enter(base, slice)));
    }
    return entrants;
  }

  async meet(orders: Order[], signal: AbortSignal): Promise<Attempt<Outcome>[]> {
    // Two, so that one batch's clashes are read while the next is merged.
    const limit = pLimit(2);
    const batches = slices(orders, ORDERS_AT_ONCE).map((batch) =>
      limit(() => (signal.aborted ? [] : this.#outcomes.many(batch))),
    );
    const outcomes = (await Promise.all(batches)).flat();
    signal.throwIfAborted();
    return outcomes;
  }

  async #enter(base: Party, parties: Party[]): Promise<Attempt<Entrant | undefined>[]> {
    const { engine } = this;
    const landings = (await pendingLandings(engine, base, parties)).map((landing) =>
      failed(landing) || landing?.changes.length || landing?.merge.conflicts.length ? landing : undefined,
    );
    const fresh = landings.filter(
      (landing): landing is Landing => landing !== undefined && !failed(landing) && !this.#entrants.has(landing),
    );
    const forks = await engine.projector.forks(
      base.commit,
      fresh.map(({ work }) => work),
    );
    const limit = pLimit(2);
    const made = zip(fresh, forks).map(async ([landing, fork]): Promise<Attempt<Entrant>> => {
      if (failed(fork)) return fork;
      const withBase = await limit(() => clashesWithBase(engine, landing.merge)).catch(asDeconflictError);
      if (failed(withBase)) return withBase;
      const exposure = exposureOf(fork, landing.roots);
      const entrant = {
        landing,
        exposure,
        candidate: { commit: landing.work, own: new Set(exposure.paths), withBase },
      };
      this.#entrants.set(landing, entrant);
      return entrant;
    });
    const madeOf = new Map(zip(fresh, await Promise.all(made)));
    return landings.map((landing) =>
      !landing || failed(landing) ? landing : (madeOf.get(landing) ?? this.#entrants.get(landing)),
    );
  }

  async #meet(orders: Order[]): Promise<Attempt<Outcome>[]> {
    const turns = orders.map(([{ landing }, { candidate }]) => ({ landing, candidate, later: candidate.commit }));
    const merges = await this.#merging(() => this.engine.projector.inTurn(turns));
    const found = await clashesAfter(
      this.engine,
      zip(turns, merges).map(([turn, merge]) => ({ ...turn, merge })),
    );
    return zip(merges, found).map(([merge, clashes]) => {
      if (failed(merge)) return merge;
      return failed(clashes) ? clashes : { merge, clashes };
    });
  }
}
