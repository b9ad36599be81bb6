/** Runs `work`, and gives its result and how long it took. */
export async function timed(work) {
  const start = performance.now();
  const result = await work();
  return { result, ms: performance.now() - start };
}

/** The results of `count` runs, one after another. */
export async function repeat(count, work) {
  const results = [];
  for (let index = 0; index < count; index++) results.push(await work(index));
  return results;
}

export function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return (sorted[Math.floor(middle)] + sorted[Math.ceil(middle)]) / 2;
}

/** The median and the range. */
export function describeTimes(times) {
  const [middle, least, most] = [median(times), Math.min(...times), Math.max(...times)].map((ms) => ms.toFixed(1));
  return `${middle} ms (${least}-${most})`;
}

/** Prints one figure, with its target `{text, met}` if it has one. */
export function report(name, figure, target) {
  const verdict = target ? `  [${target.text}: ${target.met ? "met" : "MISSED"}]` : "";
  console.log(`  ${name.padEnd(24)}${figure}${verdict}`);
}

/** Prints how many times faster than the baseline's `plain` some times are. */
export function reportSpeed(name, times, plain, least) {
  const speedUp = plain / median(times);
  const figure = `${describeTimes(times)}: ${speedUp.toFixed(1)} times as fast`;
  report(name, figure, { text: `at least ${least}`, met: speedUp >= least });
}
