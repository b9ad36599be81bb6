import { setTimeout as sleep } from "node:timers/promises";
import { Fleet } from "../support/fleet.mjs";
import { generateFleet } from "../support/generate.mjs";
import { describeTimes, median, repeat, report, timed } from "../support/measure.mjs";
import { withService } from "../support/service.mjs";
import { baseline } from "./predispatch-baseline.mjs";

const PAUSE_AFTER_BASE_MOVE_MS = 5000;
/** A new candidate is quick to check, and its cost depends on its files, so it gets more measurements. */
const CANDIDATES_PER_REPETITION = 5;
/** In the memory case, this many candidates are polled in turn, and replaced after so many checks each. */
const POLLED_CANDIDATES = 20;
const CHECKS_PER_CANDIDATE = 10;

/** Each case takes a fleet of its own, so that the figures do not depend on which other cases ran. */
const CASES = {
  cold: (source, options) => speedUp("cold", 4, coldChecks, source, options),
  new: (source, options) => speedUp("new candidate", 40, newCandidateChecks, source, options),
  moved: (source, options) => speedUp("5 s after a base move", 10, baseMoveChecks, source, options),
  memory,
  scale,
};

/** One candidate against a whole fleet, over HTTP. */
export async function predispatch(options) {
  const names = options.only ?? Object.keys(CASES);
  const unknown = names.find((name) => !Object.hasOwn(CASES, name));
  if (unknown) throw new Error(`predispatch has no case '${unknown}', only ${Object.keys(CASES).join(", ")}`);
  const source = options.fleet ?? generateFleet(options.branches);
  report("fleet", `${options.fleet ?? "generated"}, ${new Fleet(source).branches.length} branches`);
  for (const name of names) await CASES[name](source, options);
}

/** Times one check. A verdict that failed to inspect something would be fast for the wrong reason, so it throws. */
async function check(service, candidate) {
  const request = { topic_ref: candidate, base_ref: "main", in_flight_refs: ["agent/*"], logical: "off" };
  const { result: verdict, ms } = await timed(() => service.post("/predispatch", request));
  if (verdict.outcome === "unknown" || verdict.error) throw new Error(`${candidate} was not checked: ${verdict.error}`);
  return { candidate, ms, checkId: verdict.check_id };
}

/** A service's first check, which also shows that the pattern reached every branch. */
async function firstCheck(service, fleet, candidate) {
  const sample = await check(service, candidate);
  const { resolved } = await service.get(`/checks/${sample.checkId}`);
  const missed = fleet.branches.find((branch) => !resolved[branch]);
  if (missed) throw new Error(`the check of ${candidate} left out ${missed}`);
  return sample;
}

function coldChecks(fleet, repetitions) {
  return repeat(repetitions, () => {
    const candidate = fleet.newCandidate();
    return withService(fleet.path, (service) => firstCheck(service, fleet, candidate));
  });
}

function withWarmService(fleet, work) {
  return withService(fleet.path, async (service) => {
    await firstCheck(service, fleet, fleet.newCandidate());
    return work(service);
  });
}

function newCandidateChecks(fleet, repetitions) {
  return withWarmService(fleet, (service) =>
    repeat(repetitions * CANDIDATES_PER_REPETITION, () => check(service, fleet.newCandidate())),
  );
}

function baseMoveChecks(fleet, repetitions) {
  return withWarmService(fleet, (service) =>
    repeat(repetitions, async () => {
      fleet.moveBase();
      await sleep(PAUSE_AFTER_BASE_MOVE_MS);
      return check(service, fleet.newCandidate());
    }),
  );
}

async function speedUp(name, target, measure, source, { repetitions }) {
  const fleet = new Fleet(source);
  const samples = await measure(fleet, repetitions);
  // The service has stopped by now, so its background work cannot slow the baseline.
  const baselines = await repeat(repetitions, (index) => timed(() => baseline(fleet, samples[index].candidate)));
  const [ours, theirs] = [samples, baselines].map(timesOf);
  const ratio = median(theirs) / median(ours);
  const figure = `${describeTimes(ours)}, baseline ${describeTimes(theirs)}: ${ratio.toFixed(1)} times faster`;
  report(name, figure, { text: `at least ${target}`, met: ratio >= target });
}

async function memory(source, { checks }) {
  const fleet = new Fleet(source);
  let candidates = [];
  const sizes = await withService(fleet.path, (service) =>
    repeat(checks, async (index) => {
      if (index % (POLLED_CANDIDATES * CHECKS_PER_CANDIDATE) === 0) {
        fleet.deleteBranches(candidates);
        candidates = fleet.newCandidates(POLLED_CANDIDATES);
      }
      await check(service, candidates[index % POLLED_CANDIDATES]);
      return service.residentMegabytes();
    }),
  );
  const peak = sizes.reduce((most, size) => Math.max(most, size));
  const fifths = [0, 1, 2, 3, 4].map((n) =>
    median(sizes.slice(Math.floor((n * checks) / 5), Math.ceil(((n + 1) * checks) / 5))),
  );
  report("peak memory", `${peak.toFixed(0)} MB over ${checks} checks`, { text: "under 300", met: peak < 300 });
  report("memory by fifth of run", `${fifths.map((size) => size.toFixed(0)).join(", ")} MB`, {
    text: "last within 10% of third",
    met: fifths[4] <= fifths[2] * 1.1,
  });
}

async function scale(_source, { branches, repetitions }) {
  const [small, large] = [branches, branches * 10].map((count) => new Fleet(generateFleet(count)));
  for (const [name, measure] of Object.entries({ cold: coldChecks, "new candidate": newCandidateChecks })) {
    const few = timesOf(await measure(small, repetitions));
    const many = timesOf(await measure(large, repetitions));
    const ratio = median(many) / median(few);
    const figure = `${describeTimes(few)} at ${branches}, ${describeTimes(many)} at ${branches * 10}`;
    report(`scale, ${name}`, `${figure}: ${ratio.toFixed(1)} times the cost`, { text: "at most 10", met: ratio <= 10 });
  }
}

function timesOf(samples) {
  return samples.map((sample) => sample.ms);
}
