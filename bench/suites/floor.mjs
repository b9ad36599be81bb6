import { availableParallelism } from "node:os";
import { sourceKindOf } from "../../dist/code/languages/registry.js";
import { ParserPool } from "../../dist/code/pool.js";
import { Fleet } from "../support/fleet.mjs";
import { generateFleet } from "../support/generate.mjs";
import { git } from "../support/git.mjs";
import { median, report, timed } from "../support/measure.mjs";
import { ask } from "../support/service.mjs";
import { liveDay, reportBaseline, STEPS } from "./day.mjs";

/**
 * Estimates what each step of a day would take, with today's git engine and parsers, if the rules cost nothing: the
 * longer of the step with the rules off, and of parsing as much text as it does, on all cores.
 */
export async function floor({ fleet: given, branches, repetitions }) {
  const source = given ?? generateFleet(branches);
  const gitAlone = await liveDay(new Fleet(source), repetitions, ["--logical", "off"]);
  const parsed = await liveDay(new Fleet(source), repetitions, [], charactersParsedBy);
  const fleet = new Fleet(source);
  const { coldMs, warmMs, characters } = await parseAlone(changedVersionsIn(fleet));
  report("fleet", `${given ?? "generated"}, ${fleet.branches.length} branches`);
  const plainFor = await reportBaseline(fleet, repetitions);
  report(
    "parsing its changes",
    `${(characters / 1e6).toFixed(1)} MB, ${coldMs.toFixed(0)} ms, then ${warmMs.toFixed(0)} ms`,
  );

  for (const [key, step] of Object.entries(STEPS)) {
    const [ofGit, text] = [median(gitAlone[key]), median(parsed[key])];
    const ofParsing = ((key === "first" ? coldMs : warmMs) * text) / characters;
    const best = plainFor(step) / Math.max(ofGit, ofParsing);
    const parts = `rules off ${ofGit.toFixed(0)} ms, parsing ${(text / 1000).toFixed(0)} KB ${ofParsing.toFixed(0)} ms`;
    report(step.name, `${parts}: about ${best.toFixed(1)} times as fast, against a goal of ${step.least}`);
  }
}

async function charactersParsedBy(service, route, request) {
  const soFar = async () => {
    const metrics = await (await fetch(`${service.url}/metrics`)).text();
    return Number(/^deconflict_parsed_characters_total (\S+)$/m.exec(metrics)[1]);
  };
  const before = await soFar();
  await ask(service, route, request);
  return (await soFar()) - before;
}

/** The text and extension of each source file, before and after each branch's change. */
function changedVersionsIn(fleet) {
  const versions = new Map();
  for (const branch of fleet.branches) {
    const raw = git(fleet.path, ["diff-tree", "-r", "--merge-base", "main", branch]);
    for (const [, before, after, path] of raw.matchAll(/^:\d+ \d+ (\w+) (\w+) \w\t(.+)$/gm)) {
      const extension = sourceKindOf(path)?.extension;
      for (const blob of extension ? [before, after] : []) if (/[^0]/.test(blob)) versions.set(blob, extension);
    }
  }
  if (versions.size === 0) throw new Error("the fleet changes no source file, so there is no parsing to time");
  return [...versions].map(([blob, extension]) => [git(fleet.path, ["cat-file", "blob", blob]), extension]);
}

/** Once on threads that have to start, and once more on the same ones. */
async function parseAlone(files) {
  const pool = new ParserPool(Math.min(availableParallelism(), 4));
  const pass = async () => (await timed(() => Promise.all(files.map((file) => pool.parse(...file))))).ms;
  const [coldMs, warmMs] = [await pass(), await pass()];
  await pool.close();
  return { coldMs, warmMs, characters: files.reduce((sum, [text]) => sum + text.length, 0) };
}
