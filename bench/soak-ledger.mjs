import { tally } from "./soak-service.mjs";

/** The checks and counts of all batches. */
export class Ledger {
  #checks = new Map();
  #counts = new Map();
  failures = 0;

  /** A failure is printed at once. */
  check(name, wanted, isKept) {
    const results = wanted.map((item) => ({ item, isKept: Boolean(isKept(item)) }));
    this.#checks.set(name, [...(this.#checks.get(name) ?? []), ...results]);
    const lost = results.filter((result) => !result.isKept).map(({ item }) => item);
    this.failures += lost.length;
    if (lost.length > 0) console.log(`FAILED, ${name}: ${JSON.stringify(lost.slice(0, 3))}`);
  }

  count(name, amount = 1) {
    this.#counts.set(name, (this.#counts.get(name) ?? 0) + Number(amount));
  }

  /** Fails the run unless every check had something to look at, and passed. */
  print() {
    console.log("Counts");
    for (const [name, count] of [...this.#counts].sort()) console.log(`  ${name.padEnd(52)}${count}`);
    console.log("Checks");
    for (const [name, results] of this.#checks) tally(name.padEnd(52), results, ({ isKept }) => isKept);
  }
}
