import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { TypeChecker } from "../dist/verify/typescript/checker.js";
import { isTypeScript } from "../dist/verify/typescript/paths.js";
import { git } from "./support/git.mjs";
import { median, timed } from "./support/measure.mjs";
import { scratchDir } from "./support/scratch.mjs";
import { treeOf } from "./support/trees.mjs";

const USAGE = `Usage: node bench/type-alarms.mjs REPO[#REVISION]... [OPTIONS]

Type-checks real merges that git makes cleanly and whose sides both change TypeScript, and lists the failures that
the merge has and neither side has: of all, and again with the unsure ones left out of each tree.
Run \`npm run build\` first.

  --merges N   the newest N such merges of each repository (200)
  --cold N     check every Nth merged tree with a new checker too, and compare the results (10)
  --commits N  instead, time the checks of the last N commits, oldest first`;

const NEVER = new AbortController().signal;

const touchesTypeScript = (clone, from, to) =>
  git(clone, ["diff", "--name-only", "--no-renames", "-z", from, to]).split("\0").some(isTypeScript);

/** The trees of a merge, unless git needs help with it or a side leaves TypeScript alone. */
function mergeOf(clone, line) {
  const [sha, first, topic] = line.split(" ");
  try {
    const base = git(clone, ["merge-base", first, topic]);
    if (![first, topic].every((side) => touchesTypeScript(clone, base, side))) return undefined;
    return { sha, base, first, topic, merged: git(clone, ["merge-tree", "--write-tree", first, topic]) };
  } catch (error) {
    if (error.status === 1) return undefined;
    throw error;
  }
}

function cleanMerges(clone, most) {
  const merges = [];
  for (const line of git(clone, ["rev-list", "--parents", "--merges", "--max-parents=2", "HEAD"]).split("\n")) {
    if (merges.length === most) break;
    const merge = line && mergeOf(clone, line);
    if (merge) merges.push(merge);
  }
  return merges.reverse();
}

function newIn(result, ...others) {
  const known = new Set(others.flatMap(({ failures }) => failures.map(({ id }) => id)));
  return result.failures.filter(({ id }) => !known.has(id));
}

const sureOf = ({ failures }) => ({ failures: failures.filter(({ unsure }) => !unsure) });

function show(what, { sha }, failures) {
  if (failures.length === 0) return;
  console.log(`  ${what} ${sha.slice(0, 10)}: ${failures.length} new`);
  for (const { path, line, message, unsure } of failures.slice(0, 3))
    console.log(`    ${path}:${line}${unsure ? " (unsure)" : ""} ${message.slice(0, 240)}`);
}

async function withChecker(clone, work) {
  const checker = new TypeChecker();
  try {
    return await work((revision) => checker.run({ repo: clone, tree: treeOf(clone, revision) }, NEVER));
  } finally {
    await checker.close();
  }
}

async function countAlarms(clone, check, options) {
  const counts = {
    merges: 0,
    unchecked: 0,
    alarms: 0,
    "sure alarms": 0,
    "topics blamed": 0,
    "checked cold": 0,
    "differ cold": 0,
  };
  const results = new Map();
  for (const merge of cleanMerges(clone, options.merges)) {
    const trees = [merge.base, merge.topic, merge.first, merge.merged].map((each) => treeOf(clone, each).id);
    for (const tree of trees) if (!results.has(tree)) results.set(tree, await check(tree));
    const [base, topic, first, merged] = trees.map((tree) => results.get(tree));
    const problem = [base, topic, first, merged].find((result) => result.problem)?.problem;
    if (problem) {
      console.log(`  unchecked ${merge.sha.slice(0, 10)}: ${problem.message}`);
      counts.unchecked++;
      continue;
    }
    const alarms = newIn(merged, first, topic);
    const sureAlarms = newIn(sureOf(merged), sureOf(first), sureOf(topic));
    const blamed = newIn(sureOf(topic), sureOf(base));
    show("ALARM", merge, alarms);
    show("SURE ALARM", merge, sureAlarms);
    show("topic of", merge, blamed);
    counts.alarms += Number(alarms.length > 0);
    counts["sure alarms"] += Number(sureAlarms.length > 0);
    counts["topics blamed"] += Number(blamed.length > 0);
    if (++counts.merges % options.cold !== 0) continue;
    const cold = await withChecker(clone, (checkCold) => checkCold(merge.merged));
    counts["checked cold"]++;
    if (JSON.stringify(cold) === JSON.stringify(merged)) continue;
    counts["differ cold"]++;
    console.log(`  DIFFERS ${merge.sha.slice(0, 10)}: ${newIn(cold, merged).length + newIn(merged, cold).length} ids`);
  }
  return Object.entries(counts)
    .map(([name, count]) => `${count} ${name}`)
    .join(", ");
}

async function timeCommits(clone, check, { commits }) {
  const times = [];
  for (const commit of git(clone, ["rev-list", "--first-parent", "--reverse", `-${commits + 1}`, "HEAD"]).split("\n"))
    times.push((await timed(() => check(commit))).ms);
  const [first, ...further] = times;
  const [cold, middle, most] = [first, median(further), Math.max(...further)].map(Math.round);
  return `first tree ${cold} ms; ${further.length} further trees: median ${middle} ms, longest ${most} ms`;
}

async function main() {
  const number = { type: "string" };
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: { merges: number, cold: number, commits: number, help: { type: "boolean", short: "h" } },
  });
  if (values.help || positionals.length === 0) return console.log(USAGE);
  const options = { merges: 200, cold: 10 };
  for (const [name, value] of Object.entries(values)) {
    if (!/^[1-9]\d*$/.test(value)) throw new Error(`--${name} must be a positive whole number`);
    options[name] = Number(value);
  }
  for (const [repo, revision = "HEAD"] of positionals.map((each) => each.split("#"))) {
    const clone = scratchDir("alarms");
    git(".", ["clone", "--quiet", "--bare", "--shared", resolve(repo), clone]);
    git(clone, ["update-ref", "--no-deref", "HEAD", revision]);
    console.log(`${repo} at ${git(clone, ["rev-parse", "--short=10", "HEAD"])}`);
    const measure = options.commits ? timeCommits : countAlarms;
    console.log(`  ${await withChecker(clone, (check) => measure(clone, check, options))}`);
  }
}

// Exiting runs the handler that removes the temporary folders.
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(1));

main().catch((error) => {
  console.error(`type-alarms: ${error.message}`);
  process.exit(1);
});
