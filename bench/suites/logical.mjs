import { generateCodebase } from "../support/codebase.mjs";
import { Fleet } from "../support/fleet.mjs";
import { generateFleet } from "../support/generate.mjs";
import { describeTimes, median, repeat, report, timed } from "../support/measure.mjs";
import { withService } from "../support/service.mjs";
import { baseline } from "./predispatch-baseline.mjs";

const FILES = 5000;
const CANDIDATES_PER_REPETITION = 5;

/** Each gives the peak memory of its services. */
const CASES = { codebase, fleet };
export const LOGICAL_CASES = Object.keys(CASES);

/** Checks with the logical rules on, over HTTP. */
export async function logical(options) {
  const names = options.only ?? LOGICAL_CASES;
  const unknown = names.find((name) => !LOGICAL_CASES.includes(name));
  if (unknown) throw new Error(`logical has no case '${unknown}', only ${LOGICAL_CASES.join(", ")}`);
  for (const name of names) {
    const peak = await CASES[name](options);
    report("peak memory", `${peak.toFixed(0)} MB`, { text: "under 1000", met: peak < 1000 });
  }
}

/** Times one check. One whose analysis failed would be fast for the wrong reason, so it throws. */
async function check(service, route, request) {
  const { result: verdict, ms } = await timed(() => service.post(route, { ...request, logical: "warn" }));
  const failure = verdict.error || verdict.warnings.find(({ code }) => code.startsWith("analysis_"))?.message;
  if (failure) throw new Error(`${request.topic_ref} was not checked: ${failure}`);
  return { verdict, ms, topic: request.topic_ref, peak: service.peakMegabytes() };
}

const timesOf = (samples) => samples.map(({ ms }) => ms);
const peakOf = (samples) => Math.max(...samples.map(({ peak }) => peak));

/** The gate of a service that has just started, on a large repository whose base has moved. */
async function codebase({ repetitions }) {
  const { path, files, megabytes, broken } = generateCodebase(FILES);
  report("codebase", `generated, ${files} TypeScript and Python files, ${megabytes.toFixed(0)} MB`);
  const coldGate = (topic_ref) =>
    withService(path, (service) => check(service, "/merge-gate", { base_ref: "main", topic_ref }));
  const samples = await repeat(repetitions, () => coldGate("ordinary"));
  const [complaint] = samples.flatMap(({ verdict }) => [...verdict.findings, ...verdict.warnings]);
  if (complaint) throw new Error(`the ordinary change was faulted: ${complaint.description ?? complaint.message}`);

  const ours = timesOf(samples);
  const plain = timesOf(
    await repeat(repetitions, () => timed(() => baseline({ path, branches: ["main"] }, "ordinary"))),
  );
  const ratio = (median(ours) / median(plain)).toFixed(0);
  report("cold gate", `${describeTimes(ours)}, plain git ${describeTimes(plain)}: ${ratio} times the cost`, {
    text: "under 2 s",
    met: median(ours) < 2000,
  });

  const planted = await coldGate("broken");
  const high = planted.verdict.findings.filter(({ severity }) => severity === "high");
  const missed = broken.find((file) => !high.some(({ files }) => files.includes(file)));
  if (missed) throw new Error(`the break planted in ${missed} was not found`);
  report("planted breaks", `all ${broken.length} found, cold, in ${planted.ms.toFixed(0)} ms`);
  return peakOf([...samples, planted]);
}

/** One candidate against a whole fleet: a service's first check, and then candidates that it has not seen. */
async function fleet({ fleet: source, branches, repetitions }) {
  const copy = new Fleet(source ?? generateFleet(branches));
  report("fleet", `${source ?? "generated"}, ${copy.branches.length} branches`);
  const checkNew = (service) =>
    check(service, "/predispatch", { topic_ref: copy.newCandidate(), base_ref: "main", in_flight_refs: ["agent/*"] });
  const cold = await repeat(repetitions, () => withService(copy.path, checkNew));
  const warm = await withService(copy.path, async (service) => {
    await checkNew(service);
    return repeat(repetitions * CANDIDATES_PER_REPETITION, () => checkNew(service));
  });

  const plain = timesOf(await repeat(repetitions, (index) => timed(() => baseline(copy, warm[index].topic))));
  const speedUp = (samples) => median(plain) / median(timesOf(samples));
  const figure = (samples) =>
    `${describeTimes(timesOf(samples))}, baseline ${describeTimes(plain)}: ${speedUp(samples).toFixed(1)} times faster`;
  report("cold", figure(cold));
  report("new candidate", figure(warm), { text: "at least 15", met: speedUp(warm) >= 15 });
  return peakOf([...cold, ...warm]);
}
