import { Fleet } from "../support/fleet.mjs";
import { generateFleet } from "../support/generate.mjs";
import { commitCommand, fastImport, git, writeCommand } from "../support/git.mjs";
import { describeTimes, median, repeat, report, reportSpeed, timed } from "../support/measure.mjs";
import { scratchDir } from "../support/scratch.mjs";
import { ask, withService } from "../support/service.mjs";
import { crowd } from "./crowd.mjs";
import { day } from "./day.mjs";
import { floor } from "./floor.mjs";
import { trainBaseline } from "./predispatch-baseline.mjs";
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
