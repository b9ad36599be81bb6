import pLimit from "p-limit";
import { BatchCache, MEGABYTE } from "../base/batch.js";
import { perOwner, slices, zip } from "../base/collections.js";
import type { Commit, Engine, Landing, Merge } from "../git/index.js";
import { addsRenames, mergeAfter } from "../git/index.js";
import type { Attempt } from "../model/errors.js";
import { failed } from "../model/errors.js";
import type { Clash, LaterSide } from "./clashes.js";
import { clashesAfter, sequenceOf } from "./clashes.js";

/** One landing order: a candidate that lands after other work. */
export interface Order {
  landing: Landing;
  candidate: LaterSide;
  /** It is one of a great many, and takes its turn behind single checks. */
  bulk?: boolean;
}

/** What git makes of one landing order. */
export interface MergedOrder {
  /** The tip on which it was merged, which need not be the latest. */
  tip: Commit;
  merge: Merge;
  clashes: Clash[];
}

/** A request that is given up stops after this many orders. */
const ORDERS_AT_ONCE = 400;

const cacheOf = perOwner((engine: Engine) => {
  // One bulk batch merges at a time, however many requests ask, which leaves git's other slots to single checks.
  const oneAtATime = pLimit(1);
  return new BatchCache<Order, MergedOrder>({
    key({ landing, candidate }) {
      const madeOn = addsRenames(candidate.reach, landing.changes) ? landing.tip.sha : landing.merge.ours;
      return `${madeOn} ${landing.work.sha} ${candidate.since} ${candidate.commit.sha}`;
    },
    async compute(orders) {
      const inTurn = () => mergeAfter(engine, orders.map(sequenceOf));
      const merges = await (orders[0]?.bulk ? oneAtATime(inTurn) : inTurn());
      const sequels = zip(orders, merges).map(([order, merge]) => ({ merge, ...order }));
      return zip(merges, await clashesAfter(engine, sequels)).map(([merge, clashes]) => {
        if (failed(merge)) return merge;
        return failed(clashes) ? clashes : { tip: (orders[0] as Order).landing.tip, merge, clashes };
      });
    },
    sizeOf: ({ merge, clashes }) =>
      clashes
        .flatMap(({ text }) => text.regions)
        .reduce((sum, { marked }) => sum + 400 + marked.length * 3, 400 + merge.conflicts.length * 600),
    maxBytes: 10 * MEGABYTE,
  });
});

export async function mergeOrders(
  engine: Engine,
  orders: Order[],
  signal?: AbortSignal,
): Promise<Attempt<MergedOrder>[]> {
  // Two, so that one batch's clashes are read while the next is merged.
  const limit = pLimit(2);
  const batches = slices(orders, ORDERS_AT_ONCE).map((batch) =>
    limit(() => (signal?.aborted ? [] : cacheOf(engine).many(batch))),
  );
  const merged = (await Promise.all(batches)).flat();
  signal?.throwIfAborted();
  return merged;
}
