// Kills the service again and again while all its parts are busy, then looks for everything that it acknowledged.
import { parseArgs } from "node:util";
import { bubblewrapRefusal } from "../scripts/programs.mjs";
import { planKills, runBatch } from "./soak-batch.mjs";
import { startGitea } from "./soak-forge.mjs";
import { Ledger } from "./soak-ledger.mjs";
import { seededRandom } from "./support/random.mjs";
import { startRedis } from "./support/redis.mjs";

const USAGE = "Usage: npm run soak -- [--kills 50] [--batch 50] [--seed 1]";
const DEFAULTS = { kills: "50", batch: "50", seed: "1" };
const PROGRESS_EVERY = 10;

function readOptions() {
  try {
    const options = Object.entries(DEFAULTS).map(([name, value]) => [name, { type: "string", default: value }]);
    const values = Object.entries(parseArgs({ options: Object.fromEntries(options) }).values);
    if (!values.every(([, value]) => /^[1-9]\d*$/.test(value))) throw new Error("each option is a number from 1");
    return Object.fromEntries(values.map(([name, value]) => [name, Number(value)]));
  } catch (error) {
    console.error(`deconflict: ${error.message}\n${USAGE}`);
    process.exit(2);
  }
}

const { kills, batch, seed } = readOptions();
const below = seededRandom(seed);
const plan = planKills(kills, below);
const sandbox = bubblewrapRefusal() ? "none" : "bubblewrap";
const ledger = new Ledger();
const [gitea, redis] = await Promise.all([startGitea(), startRedis("--save", "")]);
// An exit ends every program that was started.
for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => gitea.stop().finally(() => process.exit(1)));

const began = performance.now();
let done = 0;
const progress = () => `${done} of ${kills} kills in ${((performance.now() - began) / 1000).toFixed(0)} s`;
const onKill = () => ++done % PROGRESS_EVERY === 0 && console.log(progress());

console.log(`Seed ${seed}, up to ${batch} kills for each data folder, sandbox ${sandbox}`);
try {
  // Work in flight only grows, and a scan's cost with it, so a long run is made of batches.
  for (let left = Math.ceil(kills / batch); left > 0; left--) {
    const share = plan.splice(0, Math.ceil(plan.length / left));
    await runBatch({ name: `soak-${left}`, plan: share, below, gitea, redis, sandbox, ledger, onKill });
    console.log(`${progress()}, audited: ${ledger.failures} failures so far`);
  }
} catch (error) {
  console.error(`FAILED after ${progress()}:`, error);
  process.exitCode = 1;
}
ledger.print();
await Promise.all([gitea.stop(), redis.kill()]);
console.log(process.exitCode ? "FAILED" : "Passed");
process.exit();
