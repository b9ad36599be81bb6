import { setTimeout as sleep } from "node:timers/promises";
import { Fleet } from "../support/fleet.mjs";
import { generateFleet } from "../support/generate.mjs";
import { git } from "../support/git.mjs";
import { describeTimes, median, repeat, report, timed } from "../support/measure.mjs";
import { seededRandom } from "../support/random.mjs";
import { withService } from "../support/service.mjs";
import { baseline } from "./predispatch-baseline.mjs";

const SAMPLED_CANDIDATES = 20;
const SAMPLED_OTHERS = 15;
const PAUSE_BETWEEN_CHECKS_MS = 50;

const CASES = { textual, rules, meanwhile, scale };
/** `scale` is left out, since among several suites it names a case of predispatch. */
export const MATRIX_CASES = ["textual", "rules", "meanwhile"];

/** Every pair of a fleet, over HTTP. */
export async function matrix(options) {
  const names = options.only ?? Object.keys(CASES);
  const unknown = names.find((name) => !Object.hasOwn(CASES, name));
  if (unknown) throw new Error(`matrix has no case '${unknown}', only ${Object.keys(CASES).join(", ")}`);
  const source = options.fleet ?? generateFleet(options.branches);
  report("fleet", `${options.fleet ?? "generated"}, ${new Fleet(source).branches.length} branches`);
  for (const name of names) await CASES[name](new Fleet(source), options);
}

/** Times one matrix. One that left something out would be fast for the wrong reason, so it throws. */
async function ask(service, logical) {
  const { result, ms } = await timed(() => service.post("/matrix", { base_ref: "main", refs: ["agent/*"], logical }));
  const unfinished = result.warnings.find(({ code }) => code.startsWith("analysis_") || code === "pairs_truncated");
  const failure = result.error || result.unchecked[0] || unfinished?.message;
  if (failure) throw new Error(`the matrix is incomplete: ${failure}`);
  return {
    ms,
    peak: service.peakMegabytes(),
    found: `${result.pairs.length} pairs, ${result.base_conflicts.length} behind the base`,
  };
}

/** A new service's first matrix, and its next after one branch got a commit that it has not seen. */
async function coldThenMoved(fleet, logical, repetitions) {
  const samples = await repeat(repetitions, () =>
    withService(fleet.path, async (service) => {
      const cold = await ask(service, logical);
      const [branch] = fleet.branches;
      const before = git(fleet.path, ["rev-parse", branch]);
      git(fleet.path, ["branch", "--force", branch, fleet.newCandidate()]);
      const moved = await ask(service, logical);
      git(fleet.path, ["branch", "--force", branch, before]);
      return { cold, moved };
    }),
  );
  const [cold, moved] = ["cold", "moved"].map((key) => samples.map((sample) => sample[key].ms));
  const peak = Math.max(...samples.map((sample) => sample.moved.peak));
  return { cold, moved, peak, found: samples[0].cold.found };
}

/** What three git processes a pair would cost, from a random sample. Each pair counts once, in one order. */
async function sampledBaseline({ path, branches }) {
  const below = seededRandom(3);
  const any = () => branches[below(branches.length)];
  const { ms } = await timed(() =>
    repeat(SAMPLED_CANDIDATES, () => baseline({ path, branches: Array.from({ length: SAMPLED_OTHERS }, any) }, any())),
  );
  const sampled = SAMPLED_CANDIDATES * SAMPLED_OTHERS;
  const pairs = (branches.length * (branches.length - 1)) / 2;
  const total = (ms / sampled) * pairs;
  report("baseline", `${(total / 1000).toFixed(0)} s for ${pairs} pairs, estimated from a sample of ${sampled}`);
  return total;
}

async function textual(fleet, { repetitions }) {
  const { cold, moved, found } = await coldThenMoved(fleet, "off", repetitions);
  const speedUp = (await sampledBaseline(fleet)) / median(cold);
  const share = median(moved) / median(cold);
  report("cold", `${describeTimes(cold)}, ${found}: ${speedUp.toFixed(0)} times faster`, {
    text: "at least 100",
    met: speedUp >= 100,
  });
  report("one branch moved", `${describeTimes(moved)}: ${share.toFixed(3)} of cold`, {
    text: "under 0.1",
    met: share < 0.1,
  });
}

async function rules(fleet, { repetitions }) {
  const { cold, moved, found, peak } = await coldThenMoved(fleet, "warn", repetitions);
  report("logical, cold", `${describeTimes(cold)}, ${found}, peak ${peak.toFixed(0)} MB`);
  report("logical, one moved", describeTimes(moved));
}

/** Predispatch for new candidates, before and during a service's first matrix. */
async function meanwhile(fleet) {
  const candidates = fleet.newCandidates(60);
  await withService(fleet.path, async (service) => {
    const check = async () => {
      const request = { topic_ref: candidates.pop(), base_ref: "main", in_flight_refs: ["agent/*"] };
      const { result, ms } = await timed(() => service.post("/predispatch", request));
      if (result.error) throw new Error(`${request.topic_ref} was not checked: ${result.error}`);
      await sleep(PAUSE_BETWEEN_CHECKS_MS);
      return ms;
    };
    const idle = (await repeat(11, check)).slice(1);
    const busy = [];
    let running = true;
    const keepChecking = async () => {
      while (running && candidates.length > 0) busy.push(await check());
    };
    const stop = () => {
      running = false;
    };
    await Promise.all([ask(service, "warn").finally(stop), keepChecking()]);
    report("predispatch meanwhile", `${describeTimes(busy)} over ${busy.length} checks, idle ${describeTimes(idle)}`);
  });
}

async function scale(_fleet, { branches }) {
  // Ten times the agents on the same few busy files would be a different fleet, in which most pairs need a merge.
  const large = new Fleet(generateFleet(branches * 10, { size: branches * 10, skew: 1 }));
  const { ms, found, peak } = await withService(large.path, (service) => ask(service, "off"));
  const figure = `${large.branches.length} generated branches in ${(ms / 1000).toFixed(1)} s, ${found}, peak ${peak.toFixed(0)} MB`;
  report("scale", figure, { text: "under 1000", met: peak < 1000 });
}
