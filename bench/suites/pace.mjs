import { Fleet } from "../support/fleet.mjs";
import { generateFleet } from "../support/generate.mjs";
import { commitCommand, fastImport, git, writeCommand } from "../support/git.mjs";
import { describeTimes, median, repeat, report, timed } from "../support/measure.mjs";
import { scratchDir } from "../support/scratch.mjs";
import { withService } from "../support/service.mjs";
import { crowd } from "./crowd.mjs";
import { floor } from "./floor.mjs";
import { baseline, trainBaseline } from "./predispatch-baseline.mjs";
import { swarm } from "./swarm.mjs";

const CASES = { day, floor, train, large, crowd, swarm };
/** The others take many minutes, and run only when they are named. */
export const PACE_CASES = ["day", "train"];

/** What a dispatcher waits for, with default settings. */
export async function pace(options) {
  const names = options.only ?? PACE_CASES;
  const unknown = names.find((name) => !Object.hasOwn(CASES, name));
  if (unknown) throw new Error(`pace has no case '${unknown}', only ${Object.keys(CASES).join(", ")}`);
  for (const name of names) await CASES[name](options);
}

/** Times one request. One that left something out would be fast for the wrong reason, so it throws. */
async function ask(service, route, request) {
  const { result, ms } = await timed(() => service.post(route, request));
  // An analysis that ran out of time gets further when it is asked again, and the wait for both counts.
  if (result.warnings.some(({ code }) => code === "analysis_timeout")) return ms + (await ask(service, route, request));
  const crash = result.warnings.find(({ code }) => code === "analysis_failed");
  const failure = result.error || result.unchecked?.[0] || crash?.message;
  if (failure) throw new Error(`${route} is incomplete: ${failure}`);
  return ms;
}

function reportSpeed(name, times, plain, least) {
  const speedUp = plain / median(times);
  const figure = `${describeTimes(times)}: ${speedUp.toFixed(1)} times as fast`;
  report(name, figure, { text: `at least ${least}`, met: speedUp >= least });
}

/** One service from its first check to a restart. */
async function day({ fleet: source, branches, repetitions, flags }) {
  const fleet = new Fleet(source ?? generateFleet(branches));
  const count = fleet.branches.length;
  report("fleet", `${source ?? "generated"}, ${count} branches`);
  const check = (service, topic_ref = fleet.newCandidate()) =>
    ask(service, "/predispatch", { topic_ref, in_flight_refs: ["agent/*"] });
  const afterLanding = async (service) => {
    const candidate = fleet.newCandidate();
    fleet.moveBase();
    return check(service, candidate);
  };
  const dataDir = scratchDir("data");
  const times = await withService(
    fleet.path,
    async (service) => {
      const first = [await check(service)];
      const fresh = await repeat(repetitions * 5, () => check(service));
      const landed = await repeat(repetitions, () => afterLanding(service));
      const matrices = await repeat(repetitions + 1, () => {
        fleet.moveBase();
        return ask(service, "/matrix", { refs: ["agent/*"] });
      });
      return { first, fresh, landed, matrices, peak: service.peakMegabytes() };
    },
    dataDir,
    flags,
  );
  const restarted = [await withService(fleet.path, check, dataDir, flags)];

  const plain = (await repeat(repetitions, () => timed(() => baseline(fleet, fleet.branches[0])))).map(({ ms }) => ms);
  const [one, all] = [median(plain), (median(plain) * (count - 1)) / 2];
  report("baseline", `${describeTimes(plain)} for one candidate, so ${(all / 1000).toFixed(0)} s for every pair`);
  reportSpeed("first check", times.first, one, 1);
  reportSpeed("new candidate", times.fresh, one, 60);
  reportSpeed("at once after a landing", times.landed, one, 10);
  reportSpeed("first matrix", times.matrices.slice(0, 1), all, 150);
  reportSpeed("matrix after a landing", times.matrices.slice(1), all, 150);
  reportSpeed("first after a restart", restarted, one, 4);
  report("peak memory", `${times.peak.toFixed(0)} MB`);
}

/** A cold train of 512 branches, each on another file of 2,000. */
async function train({ repetitions }) {
  const path = scratchDir("train");
  git(path, ["init", "--quiet", "--bare", "--initial-branch=main"]);
  const fileOf = (index) => `src/part${index % 40}/file${index}.txt`;
  const files = Array.from({ length: 2000 }, (_, index) => writeCommand(fileOf(index), `file ${index}\n`));
  const branches = Array.from({ length: 512 }, (_, index) => `agent/${String(index).padStart(3, "0")}`);
  fastImport(path, [
    commitCommand({ branch: "main", mark: 1, time: 1_700_000_000, changes: files }),
    ...branches.map((branch, index) =>
      commitCommand({ branch, from: ":1", time: 1_700_000_001, changes: [writeCommand(fileOf(index * 3), branch)] }),
    ),
  ]);
  const request = { refs: ["agent/*"], logical: "off" };
  const times = await repeat(repetitions, () => withService(path, (service) => ask(service, "/merge-train", request)));
  const { ms } = await timed(() => trainBaseline({ path, branches }));
  report("train baseline", `${ms.toFixed(0)} ms for ${branches.length} branches`);
  reportSpeed("cold train", times, ms, 10);
}

/** Generated fleets of `branches` and of ten times as many, crowded on the same few files. */
async function large({ branches, repetitions }) {
  const medians = [];
  for (const count of [branches, branches * 10]) {
    const fleet = new Fleet(generateFleet(count));
    await withService(fleet.path, async (service) => {
      const check = (topic_ref) => ask(service, "/predispatch", { topic_ref, in_flight_refs: ["agent/*"] });
      await check(fleet.newCandidate());
      const times = await repeat(repetitions, () => {
        const candidate = fleet.newCandidate();
        fleet.moveBase();
        return check(candidate);
      });
      medians.push(median(times));
      report(`${count}, after a landing`, describeTimes(times));
    });
  }
  const ratio = medians[1] / medians[0];
  report("ten times the branches", `${ratio.toFixed(1)} times the cost`, { text: "at most 10", met: ratio <= 10 });
}
