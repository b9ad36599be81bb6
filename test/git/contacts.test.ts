import { execFileSync } from "node:child_process";
import { chmodSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test, vi } from "vitest";
import { CONTACT, Contacts, contactsOf } from "../../src/git/contacts.js";
import { failed } from "../../src/model/errors.js";
import { LIMITS } from "../../src/model/limits.js";
import { openRepository, partiesOf, runGit } from "../support/engine.js";
import { needGit } from "../support/git-version.js";
import { buildHistories, history } from "../support/histories.js";
import { GIT_ENV, lines, TestRepo } from "../support/repo.js";

// A longer hunt: HISTORIES=2000 SEED=7 npm test -- test/git/contacts.test.ts
const numRuns = Number(process.env.HISTORIES ?? 40);
const seed = Number(process.env.SEED ?? 1);

const NAMES = Object.fromEntries(Object.entries(CONTACT).map(([name, value]) => [value, name]));

/** Every ordered pair of the branches, with its contact, and the files in which git's merge adds a conflict. */
function pairsOf(repository, branches) {
  return repository.view(async (view) => {
    const { projector } = view.engine;
    const [base, ...work] = (await partiesOf(view, branches)).map(({ commit }) => commit);
    const landings = (await projector.land(base, work)).filter((landing) => !failed(landing));
    const contacts = await contactsOf(view.engine, landings, await projector.reaches(landings));
    const turns = landings.flatMap((own, row) =>
      landings.flatMap((landing, place) =>
        landing === own ? [] : [{ landing, own, later: own.work, contact: NAMES[contacts[row][place]] }],
      ),
    );
    const merges = await projector.inTurn(turns);
    return turns.map(({ own, contact }, index) => {
      const known = own.merge.conflicts.map((file) => JSON.stringify(file));
      const conflicts = failed(merges[index]) ? [{ path: "the merge failed" }] : merges[index].conflicts;
      return {
        contact,
        added: conflicts.filter((file) => !known.includes(JSON.stringify(file))).map(({ path }) => path),
      };
    });
  });
}

/** Of `second` after `first`. */
async function contactIn(repo) {
  const [, pair] = await pairsOf(await openRepository(repo), ["main", "first", "second"]);
  return pair;
}

const NARROWED = { contact: "sharesFiles", added: [] };
const CLASH = { contact: "mayClash", added: ["a.txt"] };
const IN_DOUBT = { contact: "mayClash", added: [] };

function twoEdits({ first = 3, second = 15, files = {}, text = lines } = {}) {
  const repo = TestRepo.create({ "a.txt": text({}), "b.txt": lines(), ...files });
  repo.branch("first", { "a.txt": text({ [first]: "first" }) });
  repo.branch("second", { "a.txt": text({ [second]: "second" }) });
  return repo;
}

function writeInfoAttributes(repo, text) {
  mkdirSync(join(repo.path, ".git/info"), { recursive: true });
  writeFileSync(join(repo.path, ".git/info/attributes"), text);
}

describe("two edits of one file", () => {
  test("need no merge once an unchanged line is between them", async () => {
    expect(await contactIn(twoEdits({ second: 5 }))).toEqual(NARROWED);
    expect(await contactIn(twoEdits({ second: 4 }))).toEqual(CLASH);
  });

  test("are read by the merge's own algorithm, and not by the default one of a diff", async () => {
    const repo = TestRepo.create({ "a.txt": "d\nb\na\na\nc\na\nc\na\nb\n" });
    repo.branch("first", { "a.txt": "d\na\na\nc\na\nc\na\nd\nb\n" });
    repo.branch("second", { "a.txt": "d\nb\na\nsecond\nc\na\nc\na\nb\n" });
    expect(await contactIn(repo)).toEqual(CLASH);
  });

  test.each([
    ["a.txt -merge", CLASH],
    ["a.txt binary", CLASH],
    ["a.txt merge=binary", CLASH],
    ["a.txt merge=custom", IN_DOUBT],
    ["a.txt merge=union", NARROWED],
    ["* -diff\nb.txt -merge", NARROWED],
  ])("follow the attributes %j", async (attributes, expected) => {
    expect(await contactIn(twoEdits({ files: { ".gitattributes": `${attributes}\n` } }))).toEqual(expected);
  });

  test.each([
    ["merge.default", "binary", CLASH],
    ["merge.default", "custom", IN_DOUBT],
    ["merge.renormalize", "true", IN_DOUBT],
    ["merge.renormalize", "false", NARROWED],
  ])("follow the setting %s=%s", async (key, value, expected) => {
    const repo = twoEdits();
    repo.git("config", key, value);
    expect(await contactIn(repo)).toEqual(expected);
  });

  test("are merged when the file is binary, even where an attribute has diffs read it as text", async () => {
    const repo = twoEdits({ text: (edits) => lines({ 10: "\0", ...edits }) });
    expect(await contactIn(repo)).toEqual(CLASH);
    writeInfoAttributes(repo, "* diff\n");
    expect(await contactIn(repo)).toEqual(CLASH);
  });

  test("are merged when the file is past the limit", async () => {
    const text = (edits) => lines({ 10: "x".repeat(LIMITS.narrowedFileBytes), ...edits });
    expect(await contactIn(twoEdits({ text }))).toEqual(IN_DOUBT);
  });

  test("need no merge for a change of mode", async () => {
    const repo = twoEdits();
    repo.git("checkout", "-q", "second");
    chmodSync(join(repo.path, "a.txt"), 0o755);
    repo.commit({ "a.txt": lines() });
    expect(await contactIn(repo)).toEqual(NARROWED);
  });

  test("count what the base changed since the later one's fork as the earlier one's", async () => {
    const repo = TestRepo.create();
    repo.branch("second", { "a.txt": lines({ 15: "second" }) });
    const above = "new\n".repeat(12);
    repo.commit({ "a.txt": above + lines() });
    repo.branch("first", { "a.txt": above + lines({ 15: "first" }) });
    expect(await contactIn(repo)).toEqual(CLASH);
    repo.branch("first", { "a.txt": above + lines({ 3: "first" }) });
    expect(await contactIn(repo)).toEqual(NARROWED);
  });

  test.each([
    ["changed", lines({ 1: "base" })],
    ["deleted", null],
  ])("need no merge when the later one clashes in another file that the base %s", async (_, content) => {
    const repo = twoEdits();
    repo.branch("second", { "b.txt": lines({ 1: "second" }) });
    repo.commit({ "b.txt": content });
    expect(await contactIn(repo)).toEqual(NARROWED);
  });

  test("are merged when the earlier one clashes with the base in that file", async () => {
    const repo = twoEdits();
    repo.commit({ "a.txt": lines({ 3: "base" }) });
    expect(await contactIn(repo)).toEqual(IN_DOUBT);
  });

  test("are merged when they share commits", async () => {
    const repo = TestRepo.create();
    repo.branch("shared", { "b.txt": lines() });
    repo.branch("first", { "a.txt": lines({ 3: "first" }), "b.txt": null }, "shared");
    repo.branch("second", { "a.txt": lines({ 15: "second" }) }, "shared");
    expect(await contactIn(repo)).toEqual(IN_DOUBT);
  });

  test("are merged when the paths do not explain their contact", async () => {
    const skipNothing = vi.spyOn(Contacts.prototype, "of").mockReturnValue(Uint8Array.of(1, 1));
    expect(await contactIn(twoEdits()).finally(() => skipNothing.mockRestore())).toEqual(IN_DOUBT);
  });

  test.each(["-p", "check-attr"])("are merged when git fails at %s", async (word) => {
    const broken = { stdout: Buffer.alloc(0), stderr: "fatal: broken", exitCode: 128, timedOut: false };
    const run = async (call) => (call.args.includes(word) ? broken : runGit(call));
    const pairs = await pairsOf(await openRepository(twoEdits(), { run }), ["main", "first", "second"]);
    expect(pairs).toEqual([IN_DOUBT, IN_DOUBT]);
  });

  test("are compared once, by kept processes", async () => {
    const calls = [];
    const run = (call) => {
      if (call.args.includes("-p") || call.args.includes("check-attr")) calls.push(call);
      return runGit(call);
    };
    const repo = twoEdits();
    repo.branch("elsewhere", { "b.txt": lines({ 1: "elsewhere" }) });
    const repository = await openRepository(repo, { run });
    await pairsOf(repository, ["main", "first", "elsewhere"]);
    expect(calls).toEqual([]);
    await pairsOf(repository, ["main", "first", "second"]);
    await pairsOf(repository, ["main", "second", "first"]);
    expect(calls.map(({ answerEnd }) => answerEnd !== undefined)).toEqual([true, true]);
  });
});

/** Few and alike, so that a change can be read in several ways. Some look like parts of a patch. */
const line = fc.constantFrom(
  ...["", "", "}", "}", "  }", "  {", "  return;", "    call();", "if (x) {", "}\r"],
  ...["-- a", "++ b", "@@ -1 +1 @@", "diff --git a b", `// ${"long ".repeat(40)}`],
);
const edit = fc.record({
  file: fc.constantFrom(0, 0, 0, 1),
  /** Near one place, and either end, far more often than chance would have it. */
  at: fc.oneof(fc.nat(80), fc.integer({ min: 8, max: 20 }), fc.integer({ min: -3, max: 1 })),
  removed: fc.nat(3),
  /** A number repeats that many of the lines that follow. */
  added: fc.oneof(fc.array(line, { maxLength: 4 }), fc.nat(5)),
  togglesFinalNewline: fc.nat(11).map((roll) => roll === 5),
});
const edits = fc.array(edit, { minLength: 1, maxLength: 2 });
const crowd = fc.record({
  files: fc.tuple(fc.array(line, { minLength: 30, maxLength: 120, size: "max" }), fc.array(line, { maxLength: 10 })),
  base: fc.array(edits, { maxLength: 2 }),
  branches: fc.array(fc.record({ lag: fc.nat(2), edits }), { minLength: 5, maxLength: 5 }),
});

function edited(files, steps) {
  const texts = [...files];
  for (const { file, at, removed, added, togglesFinalNewline } of steps) {
    const rows = texts[file].split("\n");
    const start = at % rows.length;
    rows.splice(start, removed, ...(typeof added === "number" ? rows.slice(start).slice(0, added) : added));
    const text = rows.join("\n");
    texts[file] = togglesFinalNewline ? text.replace(/\n?$/, (end) => (end ? "" : "\n")) : text;
  }
  return texts;
}

function buildCrowds(crowds) {
  const repo = TestRepo.create();
  let stream = "";
  let mark = 0;
  const commit = (ref, texts, parent?) => {
    const blobs = texts.map((text, n) => `M 100644 inline f${n}\ndata ${text.length}\n${text}\n`).join("");
    mark += 1;
    stream += `commit refs/heads/${ref}\nmark :${mark}\ncommitter T <t@example.invalid> ${1_700_000_000 + mark} +0000\ndata 0\n`;
    stream += `${parent ? `from :${parent.mark}\n` : ""}${blobs}\n`;
    return { mark, texts };
  };
  const names = crowds.map(({ files, base, branches }, index) => {
    const start = files.map((rows) => rows.map((row) => `${row}\n`).join(""));
    const tips = [commit(`c${index}/base`, start)];
    for (const steps of base) tips.unshift(commit(`c${index}/base`, edited(tips[0].texts, steps), tips[0]));
    for (const [n, branch] of branches.entries()) {
      const fork = tips[branch.lag] ?? tips[0];
      commit(`c${index}/${n}`, edited(fork.texts, branch.edits), fork);
    }
    return ["base", ...branches.keys()].map((name) => `c${index}/${name}`);
  });
  execFileSync("git", ["fast-import", "--quiet"], { cwd: repo.path, env: GIT_ENV, input: stream });
  return { repo, names };
}

/** Fails where a pair that needs no merge gets a conflict from one, and counts the rest. */
async function tally({ repo, names }) {
  const repository = await openRepository(repo);
  const seen = { apart: 0, sharesFiles: 0, mayClash: 0, conflicts: 0 };
  for (const branches of names) {
    for (const { contact, added } of await pairsOf(repository, branches)) {
      if (contact === "sharesFiles") expect(added, branches[0]).toEqual([]);
      seen[contact] += 1;
      seen.conflicts += Math.sign(added.length);
    }
  }
  if (process.env.HISTORIES) console.log(seen);
  return seen;
}

describe("git's merge agrees with every pair that is said to need none", { timeout: numRuns * 3000 }, () => {
  test("in files of repetitive lines", async () => {
    const { sharesFiles, mayClash, conflicts } = await tally(buildCrowds(fc.sample(crowd, { seed, numRuns })));
    expect(sharesFiles).toBeGreaterThan((sharesFiles + mayClash) / 2);
    expect(conflicts).toBeGreaterThan(mayClash / 2);
  });

  test.for(["myers", "patience"])("under diff.algorithm=%s", async (algorithm, context) => {
    needGit(context, 2, 50);
    const crowds = buildCrowds(fc.sample(crowd, { seed, numRuns: Math.ceil(numRuns / 4) }));
    crowds.repo.git("config", "diff.algorithm", algorithm);
    expect((await tally(crowds)).sharesFiles).toBeGreaterThan(0);
  });

  test("among renames, attributes and shared history", async () => {
    expect((await tally(buildHistories(fc.sample(history, { seed, numRuns })))).sharesFiles).toBeGreaterThan(0);
  });
});
