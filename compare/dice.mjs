import { createHash } from "node:crypto";
import { seededRandom } from "../bench/support/random.mjs";

/** Seeded choices. The seed is hashed, since the generator starts alike for neighbouring ones. */
export function seededDice(seed) {
  const below = seededRandom(createHash("sha256").update(String(seed)).digest().readUInt32BE());
  const chance = (percent) => below(100) < percent;
  const pick = (items, skew) => items[below(items.length, skew)];
  return {
    below,
    chance,
    pick,
    /** Up to `most` of the items, in any order. */
    some: (items, most) => [...new Set(Array.from({ length: most }, () => pick(items)))].filter(Boolean),
    /** The value, or `undefined`, which JSON leaves out. */
    maybe: (percent, value) => (chance(percent) ? value : undefined),
    /** One value of `[weight, value]` rows. */
    weighted: (rows) => pick(rows.flatMap(([weight, value]) => Array(weight).fill(value))),
  };
}
