import { resolve } from "node:path";
import { TypeChecker } from "../dist/verify/typescript/checker.js";
import { PLANTS } from "./planting/hono-types.mjs";
import { commitCommand, fastImport, git, writeCommand } from "./support/git.mjs";
import { describeTimes, median, report, timed } from "./support/measure.mjs";
import { scratchDir } from "./support/scratch.mjs";
import { withService } from "./support/service.mjs";
import { treeOf } from "./support/trees.mjs";

const WRITTEN_FOR = "28a9c128912de19f3fb28b00ae289c9b93f6f392";
const USAGE = `Usage: node bench/type-breaks.mjs HONO_CLONE

Plants two-branch type breaks in a scratch clone of hono at ${WRITTEN_FOR.slice(0, 10)}, lands one side, and counts
how often the gate stops the other. Run \`npm run build\` first.`;

const BASE = "refs/heads/main";

async function sourcesOf(clone) {
  const tree = treeOf(clone, WRITTEN_FOR);
  const entries = (await tree.list()).filter(({ path }) => /\.m?tsx?$/.test(path));
  const blobs = await tree.read(entries.map(({ oid }) => oid));
  return new Map(entries.map(({ path }, index) => [path, blobs[index].toString("latin1")]));
}

function changeCommands(sources, { change, name }) {
  const edited = new Map();
  for (const [pattern, replacement, within = ""] of change) {
    const hits = [...sources].flatMap(([path, original]) => {
      const before = edited.get(path) ?? original;
      const after = path.startsWith(within) ? before.replace(pattern, replacement) : before;
      return after === before ? [] : [[path, after]];
    });
    if (hits.length === 0) throw new Error(`the change to ${name} finds no ${pattern}`);
    for (const [path, text] of hits) edited.set(path, text);
  }
  return [...edited].map(([path, text]) => writeCommand(path, text));
}

/** The new uses are in library code and in tests by turns, which are different projects. */
function useCommand({ module, name, use }, index) {
  const path = `src/helper/planted/use${index}${index % 2 ? ".test" : ""}.ts`;
  return writeCommand(path, `import { ${name} } from '../../${module}'\n\nexport const planted = ${use}\n`);
}

async function plant(clone) {
  const sources = await sourcesOf(clone);
  const branch = (name, changes) => commitCommand({ branch: name, from: WRITTEN_FOR, time: 1_800_000_000, changes });
  fastImport(
    clone,
    PLANTS.flatMap((each, index) => [
      branch(`change/${index}`, changeCommands(sources, each)),
      branch(`use/${index}`, [useCommand(each, index)]),
    ]),
  );
}

/** A side that fails alone would make no collision. */
async function requireSoundSides(clone) {
  const checker = new TypeChecker();
  const failuresOf = async (ref) => {
    const { failures, problem } = await checker.run({ tree: treeOf(clone, ref) }, new AbortController().signal);
    if (problem) throw new Error(`${ref}: ${problem.message}`);
    return failures;
  };
  try {
    // A rename changes the id of a failure on its line, so these are told by their place.
    const placeOf = ({ path, line }) => `${path}:${line}`;
    const known = new Set((await failuresOf(WRITTEN_FOR)).flatMap((each) => [each.id, placeOf(each)]));
    const faults = [];
    for (const ref of ["use", "change"].flatMap((side) => PLANTS.map((_, index) => `${side}/${index}`))) {
      const fault = (await failuresOf(ref)).find((each) => !known.has(each.id) && !known.has(placeOf(each)));
      if (fault) faults.push(`${ref} fails alone at ${placeOf(fault)}: ${fault.message}`);
    }
    if (faults.length > 0) throw new Error(faults.join("\n"));
  } finally {
    await checker.close();
  }
}

/** The use of a later plant that this plant's change leaves alone. */
function controlFor(index) {
  const later = PLANTS.map((_, step) => (index + 5 + step) % PLANTS.length);
  return later.find((other) => PLANTS[other].module !== PLANTS[index].module);
}

async function askGate(service, clone) {
  const gate = async (index) => {
    const { result, ms } = await timed(() =>
      service.post("/merge-gate", { topic_ref: `use/${index}`, logical: "block" }),
    );
    if (result.outcome === "unknown") throw new Error(`use/${index} was not checked: ${result.error}`);
    // This throws unless git merges the two cleanly.
    git(clone, ["merge-tree", "--write-tree", BASE, `use/${index}`]);
    const byTypes = result.findings.some(({ rule }) => rule === "type_error");
    return { stopped: result.outcome === "conflict", byTypes, ms };
  };
  const { ms: coldMs } = await gate(0);
  const rows = [];
  for (const [index, each] of PLANTS.entries()) {
    git(clone, ["update-ref", BASE, `change/${index}`]);
    rows.push({ ...each, broken: await gate(index), control: await gate(controlFor(index)) });
  }
  return { coldMs, rows };
}

function print({ coldMs, rows }) {
  const share = (some, test) => `${some.filter(test).length} of ${some.length}`;
  const isStopped = ({ broken }) => broken.stopped;
  for (const kind of new Set(rows.map((row) => row.kind)))
    console.log(
      `  ${kind.padEnd(36)}${share(
        rows.filter((row) => row.kind === kind),
        isStopped,
      )}`,
    );
  for (const { kind, name, broken, control } of rows) {
    if (!broken.stopped) console.log(`  missed: ${name} (${kind})`);
    if (control.stopped) console.log(`  stopped a control: ${name} (${kind})`);
  }
  const times = rows.map(({ broken }) => broken.ms);
  report("stopped", share(rows, isStopped), { text: "95%", met: rows.filter(isStopped).length >= 0.95 * rows.length });
  report(
    "with a type_error",
    share(rows, ({ broken }) => broken.byTypes),
  );
  const passes = ({ control }) => !control.stopped;
  report("controls passed", share(rows, passes), { text: "all", met: rows.every(passes) });
  report("first gate", `${coldMs.toFixed(0)} ms`);
  report("gate on a new base", describeTimes(times), { text: "2 s", met: median(times) <= 2000 });
  report("control on that base", describeTimes(rows.map(({ control }) => control.ms)));
}

async function main() {
  const [repo, more] = process.argv.slice(2);
  if (!repo || more || repo.startsWith("-")) return console.log(USAGE);
  const clone = scratchDir("breaks");
  git(".", ["clone", "--quiet", "--bare", "--shared", resolve(repo), clone]);
  git(clone, ["update-ref", BASE, WRITTEN_FOR]);
  git(clone, ["symbolic-ref", "HEAD", BASE]);
  git(clone, ["remote", "remove", "origin"]);
  await plant(clone);
  await requireSoundSides(clone);
  print(await withService(clone, (service) => askGate(service, clone)));
}

// Exiting runs the handlers that stop the service and remove the temporary folders.
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(1));

main().catch((error) => {
  console.error(`type-breaks: ${error.message}`);
  process.exit(1);
});
