import { readdirSync } from "node:fs";
import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { readCorpus } from "./planting/corpus.mjs";
import { KINDS } from "./planting/kinds.mjs";
import { plantCommands } from "./planting/plant.mjs";
import { fastImport, git } from "./support/git.mjs";
import { seededRandom } from "./support/random.mjs";
import { scratchDir } from "./support/scratch.mjs";
import { withService } from "./support/service.mjs";

/** A planter is what a file of `planting/` exports under the file's own name. */
const PLANTERS = {};
for (const file of readdirSync(new URL("planting", import.meta.url)).filter((name) => name.endsWith(".mjs"))) {
  const name = file.replace(".mjs", "");
  const planter = (await import(`./planting/${file}`))[name];
  if (planter) PLANTERS[name] = planter;
}

const USAGE = `Usage: node bench/recall.mjs REPO [OPTIONS]

Plants breaks in the code at REPO's HEAD, in a scratch clone, and counts those that the gate reports as medium or high.

  --language NAME   ${Object.keys(PLANTERS).join(", ")} (the one with the most files)
  --plants N        breaks of each kind (15)
  --kind KIND       only this kind; may be repeated: ${Object.keys(KINDS).join(", ")}
  --seed N          picks the targets (1)
  --keep DIR        make the clone here and keep it, to look into a miss`;

function readArguments() {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      language: { type: "string" },
      plants: { type: "string", default: "15" },
      kind: { type: "string", multiple: true, default: Object.keys(KINDS) },
      seed: { type: "string", default: "1" },
      keep: { type: "string" },
      help: { type: "boolean", short: "h" },
    },
  });
  if (values.help) return undefined;
  if (positionals.length !== 1) throw new Error("give one repository; see --help");
  const wrong = ["plants", "seed"].find((name) => !/^[1-9]\d*$/.test(values[name]));
  if (wrong) throw new Error(`--${wrong} must be a positive whole number`);
  const unknown = values.kind.find((kind) => !Object.hasOwn(KINDS, kind));
  if (unknown) throw new Error(`there is no kind '${unknown}'; see --help`);
  if (values.language && !Object.hasOwn(PLANTERS, values.language)) {
    throw new Error(`there is no planter for '${values.language}'; see --help`);
  }
  return { ...values, repo: resolve(positionals[0]), plants: Number(values.plants), seed: Number(values.seed) };
}

function commonestLanguage(clone) {
  const paths = git(clone, ["ls-tree", "-r", "-z", "--name-only", "HEAD"]).split("\0");
  const count = (name) => paths.filter((path) => PLANTERS[name].grammarOf?.(path)).length;
  return Object.keys(PLANTERS).toSorted((a, b) => count(b) - count(a))[0];
}

/** Each target has its candidate plants. Every target is as likely as any other, however often it is used. */
function* drawn(targets, below) {
  const left = targets.filter((plants) => plants.length > 0);
  while (left.length > 0) {
    const [plants] = left.splice(below(left.length), 1);
    const plant = plants[below(plants.length)]();
    if (plant) yield plant;
  }
}

/** What the gate said instead, or nothing when it found the break. */
function missOf({ findings, warnings }, rule, { usedIn }) {
  const there = findings.filter(({ files }) => files.includes(usedIn));
  if (there.some((finding) => finding.rule === rule && finding.severity !== "low")) return undefined;
  const said = [...there.map((finding) => `${finding.severity} ${finding.rule}`), ...warnings.map(({ code }) => code)];
  return [...new Set(said)].join(", ") || "nothing";
}

async function measure(kind, { service, clone, corpus, plants, seed }) {
  const { rule, targets } = (corpus.planter.kinds ?? KINDS)[kind];
  const misses = [];
  let [tried, planted] = [0, 0];
  for (const plant of drawn(targets(corpus), seededRandom(seed))) {
    const name = `plant/${kind}/${tried++}`;
    fastImport(clone, plantCommands(corpus, plant, name));
    const verdict = await service.post("/merge-gate", { base_ref: `${name}/a`, topic_ref: `${name}/b` });
    if (verdict.outcome === "unknown") throw new Error(`${name} was not checked: ${verdict.error}`);
    if (!verdict.clean) continue;
    const miss = missOf(verdict, rule, plant);
    if (miss) misses.push(`${name}: ${plant.about} [${miss}]`);
    if (++planted === plants) break;
  }
  return { planted, misses };
}

function printRecall(name, found, planted) {
  const share = planted > 0 ? `${found} of ${planted}, ${((100 * found) / planted).toFixed(0)}%` : "no targets";
  console.log(`${name.padEnd(24)}${share}`);
}

async function main() {
  const options = readArguments();
  if (!options) return console.log(USAGE);
  const clone = options.keep ? resolve(options.keep) : scratchDir("recall");
  git(".", ["clone", "--quiet", "--bare", "--shared", options.repo, clone]);
  const language = options.language ?? commonestLanguage(clone);
  const corpus = await readCorpus(clone, PLANTERS[language]);
  console.log(`${options.repo} at ${corpus.head.slice(0, 10)}: ${corpus.files.length} ${language} files`);
  let [found, all] = [0, 0];
  await withService(clone, async (service) => {
    for (const kind of corpus.planter.kinds ? Object.keys(corpus.planter.kinds) : options.kind) {
      if (corpus.planter.skips?.includes(kind)) continue;
      const { planted, misses } = await measure(kind, { ...options, service, clone, corpus });
      printRecall(kind, planted - misses.length, planted);
      for (const miss of misses) console.log(`    ${miss}`);
      found += planted - misses.length;
      all += planted;
    }
  });
  printRecall("all", found, all);
}

// Exiting runs the handlers that stop the service and remove the temporary folders.
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(1));

main().catch((error) => {
  console.error(`recall: ${error.message}`);
  process.exit(1);
});
