import { mkdtempSync, realpathSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import pLimit from "p-limit";
import { scratchDir } from "../bench/support/scratch.mjs";
import { ROOT } from "../scripts/setup.mjs";
import { builtCheckout } from "./checkout.mjs";
import { Report } from "./report.mjs";
import { Run } from "./run.mjs";

/** Plays every seed and prints the report. Returns the exit status. */
export async function compare(options) {
  // Exiting stops the services and removes the scratch folders, which dying of the signal would not.
  for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => process.exit(130));
  const report = new Report(options);
  const setting = { oldCheckout: builtCheckout(options.commit), newCheckout: options.tree ?? ROOT, report, options };
  const seeds = Array.from({ length: options.runs }, (_, index) => options.seed + index);
  async function play(seed) {
    const folder = options.verbose ? mkdtempSync(join(tmpdir(), "deconflict-compare-")) : scratchDir("compare");
    const run = new Run(seed, realpathSync(folder), setting);
    const divergedAt = await run.play();
    const notes = [
      `${run.step} steps`,
      divergedAt && `the stored state diverged at step ${divergedAt}`,
      options.verbose && `kept in ${folder}`,
    ];
    console.log(`seed ${seed}: ${notes.filter(Boolean).join(", ")}`);
  }
  const limit = pLimit(options.jobs);
  await Promise.all(seeds.map((seed) => limit(play, seed)));
  report.print();
  return report.differs ? 1 : 0;
}
