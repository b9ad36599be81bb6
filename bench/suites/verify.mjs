import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Fleet } from "../support/fleet.mjs";
import { commitCommand, fastImport, git, writeCommand } from "../support/git.mjs";
import { describeTimes, median, repeat, report, timed } from "../support/measure.mjs";
import { scratchDir } from "../support/scratch.mjs";
import { withService } from "../support/service.mjs";

const CASES = { planted, suite };
export const VERIFY_CASES = Object.keys(CASES);
const SAMPLED = 40;

/** What it costs to name culprits. `suite` needs `--fleet` and a `--config` with a verifier. */
export async function verify(options) {
  for (const name of options.only ?? (options.config ? VERIFY_CASES : ["planted"])) {
    if (!Object.hasOwn(CASES, name)) throw new Error(`verify has no case '${name}', only ${VERIFY_CASES.join(", ")}`);
    await CASES[name](options);
  }
}

const serving = (path, config, work) => withService(path, work, undefined, ["--config", config]);

async function toItsEnd(service, route, request) {
  let answer = await service.post(route, request);
  while (!answer.finished_at)
    answer = await sleep(100).then(() => service.get(`/verifications/${answer.verification_id}`));
  if (answer.status !== "done") throw new Error(`${route} failed: ${answer.error}`);
  return answer;
}

/** 200 branches. A break is a file in `needs/` that names a file in `flags/`, by a number that no heuristic can read. */
async function planted() {
  const path = scratchDir("planted");
  git(path, ["init", "--quiet", "--bare", "--initial-branch=main"]);
  const nameOf = (index) => `agent/${String(index).padStart(3, "0")}`;
  const [pairs, alone] = [
    [
      [17, 140],
      [62, 199],
      [88, 121],
    ],
    105,
  ];
  const changesOf = (index) => [
    writeCommand(`flags/f${index}`, ""),
    ...[...pairs, [alone, alone]].flatMap(([writer, partner]) =>
      writer === index ? [writeCommand(`needs/n${index}`, `${partner}\n`)] : [],
    ),
  ];
  fastImport(path, [
    commitCommand({ branch: "main", mark: 1, time: 1_700_000_000, changes: [writeCommand("needs/none", "none\n")] }),
    ...Array.from({ length: 200 }, (_, index) =>
      commitCommand({ branch: nameOf(index), from: ":1", time: 1_700_000_001, changes: changesOf(index) }),
    ),
  ]);
  const check =
    's=0; for n in needs/*; do [ ! -e "flags/f$(cat $n)" ] || { echo "$n:1: error: clash"; s=1; }; done; exit $s';
  const expected = JSON.stringify([pairs.map((pair) => pair.map(nameOf)), [nameOf(alone)]]);
  for (const [name, run, most] of [
    ["an exit status", `(${check}) >/dev/null`, 100],
    ["located failures", check, 40],
  ]) {
    const config = join(scratchDir("config"), "config.yaml");
    writeFileSync(config, JSON.stringify({ verifiers: [{ name: "tests", run }] }));
    await serving(path, config, async (service) => {
      const search = (refs) => toItsEnd(service, "/verifications", { refs });
      const { result, ms } = await timed(() => search(["agent/*"]));
      const named = JSON.stringify([
        result.culprits.map(({ refs }) => refs),
        result.broken_alone.map(({ ref }) => ref),
      ]);
      if (named !== expected) throw new Error(`the search named ${named}`);
      report(`with ${name}`, `${result.runs} runs, ${(ms / 1000).toFixed(1)} s`, {
        text: `at most ${most}`,
        met: result.runs <= most,
      });
      report("  asked again", `${(await search(["agent/*"])).runs} runs`);
      report("  the sound ones", `${(await search(result.verified)).runs} runs`);
    });
  }
}

/** A project's own tests on its fleet, beside testing each branch once, and what that does to predispatch. */
async function suite({ fleet: source, config, repetitions }) {
  if (!source || !config) throw new Error("the case 'suite' needs --fleet and --config");
  const fleet = new Fleet(source);
  const { branches } = fleet;
  const sample = branches.filter((_, index) => index % Math.ceil(branches.length / SAMPLED) === 0);
  const once = await serving(fleet.path, config, async (service) => {
    const times = [];
    for (const topic_ref of sample) {
      const { result, ms } = await timed(() => toItsEnd(service, "/verify", { topic_ref }));
      // A failure is run again, which testing each branch once would not do.
      if (result.runs > 0) times.push(ms / result.runs);
    }
    return median(times) * branches.length;
  });
  report("each branch once", `${branches.length} runs, ${(once / 1000).toFixed(0)} s, scaled from ${sample.length}`);

  await serving(fleet.path, config, async (service) => {
    const check = async () => {
      const request = { topic_ref: fleet.newCandidate(), in_flight_refs: ["agent/*"] };
      return (await timed(() => service.post("/predispatch", request))).ms;
    };
    await repeat(repetitions, check);
    const idle = await repeat(repetitions * 5, check);
    const busy = [];
    let isOver = false;
    const searching = timed(() => toItsEnd(service, "/verifications", { refs: branches })).finally(() => {
      isOver = true;
    });
    while (!isOver && busy.length < idle.length) busy.push(await sleep(1000).then(check));
    const { result, ms } = await searching;
    const { runs, verified, culprits, broken_alone, unverified } = result;
    report("the search", `${runs} runs, ${(ms / 1000).toFixed(0)} s: ${(ms / once).toFixed(2)} of that time`);
    report(
      "  found",
      `${verified.length} verified, ${broken_alone.length} broken alone, ${culprits.length} culprits, ${unverified.length} unverified`,
    );
    for (const { findings } of culprits) report("  culprit", findings[0]?.description);
    report("predispatch, idle", describeTimes(idle));
    report(
      "predispatch, meanwhile",
      `${describeTimes(busy)}: ${(median(busy) / median(idle)).toFixed(2)} times as long`,
    );
  });
}
