import { Fleet } from "../support/fleet.mjs";
import { generateFleet } from "../support/generate.mjs";
import { describeTimes, median, repeat, report, reportSpeed, timed } from "../support/measure.mjs";
import { scratchDir } from "../support/scratch.mjs";
import { ask, withService } from "../support/service.mjs";
import { baseline } from "./predispatch-baseline.mjs";

/** The steps of a day. `least` is the goal, and a matrix is set against the baseline for every pair. */
export const STEPS = {
  first: { name: "first check", least: 1 },
  fresh: { name: "new candidate", least: 60 },
  landed: { name: "at once after a landing", least: 10 },
  firstMatrix: { name: "first matrix", least: 150, isMatrix: true },
  matrices: { name: "matrix after a landing", least: 150, isMatrix: true },
  restarted: { name: "first after a restart", least: 4 },
};

/** One service from its first check to a restart. */
export async function day({ fleet: source, branches, repetitions, flags }) {
  const fleet = new Fleet(source ?? generateFleet(branches));
  report("fleet", `${source ?? "generated"}, ${fleet.branches.length} branches`);
  const { peak, ...times } = await liveDay(fleet, repetitions, flags);
  const plainFor = await reportBaseline(fleet, repetitions);
  for (const [key, step] of Object.entries(STEPS)) reportSpeed(step.name, times[key], plainFor(step), step.least);
  report("peak memory", `${peak.toFixed(0)} MB`);
}

/** For each of the `STEPS`, what `measure` gives for its requests. */
export async function liveDay(fleet, repetitions, flags, measure = ask) {
  const check = (service, topic_ref = fleet.newCandidate()) =>
    measure(service, "/predispatch", { topic_ref, in_flight_refs: ["agent/*"] });
  const untilRestart = async (service) => {
    const first = [await check(service)];
    const fresh = await repeat(repetitions * 5, () => check(service));
    const landed = await repeat(repetitions, () => {
      const candidate = fleet.newCandidate();
      fleet.moveBase();
      return check(service, candidate);
    });
    const [firstMatrix, ...matrices] = await repeat(repetitions + 1, () => {
      fleet.moveBase();
      return measure(service, "/matrix", { refs: ["agent/*"] });
    });
    return { first, fresh, landed, firstMatrix: [firstMatrix], matrices, peak: service.peakMegabytes() };
  };
  const dataDir = scratchDir("data");
  const steps = await withService(fleet.path, untilRestart, dataDir, flags);
  return { ...steps, restarted: [await withService(fleet.path, check, dataDir, flags)] };
}

/** Returns a function that gives the baseline's time for one of the `STEPS`. */
export async function reportBaseline(fleet, repetitions) {
  const plain = (await repeat(repetitions, () => timed(() => baseline(fleet, fleet.branches[0])))).map(({ ms }) => ms);
  const [one, all] = [median(plain), (median(plain) * (fleet.branches.length - 1)) / 2];
  report("baseline", `${describeTimes(plain)} for one candidate, so ${(all / 1000).toFixed(0)} s for every pair`);
  return ({ isMatrix }) => (isMatrix ? all : one);
}
