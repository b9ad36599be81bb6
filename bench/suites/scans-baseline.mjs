import { timed } from "../support/measure.mjs";
import { baseline } from "./predispatch-baseline.mjs";

/**
 * What git alone would take to merge each branch with `main` and with every branch before it. That is some 20,000
 * merges for 200 branches, so evenly spaced branches are timed, and their cost for each merge is scaled up.
 */
export async function burstBaseline(fleet, samples) {
  const { branches, path } = fleet;
  let [ms, merges] = [0, 0];
  for (let sample = 0; sample < samples; sample++) {
    const index = Math.floor(((sample + 0.5) * branches.length) / samples);
    const earlier = ["main", ...branches.slice(0, index)];
    ms += (await timed(() => baseline({ path, branches: earlier }, branches[index]))).ms;
    merges += earlier.length;
  }
  return ((ms / merges) * branches.length * (branches.length + 1)) / 2;
}
