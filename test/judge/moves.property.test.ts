import { join } from "node:path";
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import * as manifests from "../../src/code/analysis/manifests.js";
import { StakesSignature } from "../../src/code/analysis/signature.js";
import { Snapshot } from "../../src/code/analysis/snapshot.js";
import { SymbolDetector } from "../../src/code/rules/symbols.js";
import { Contacts } from "../../src/git/contacts.js";
import { Convoy } from "../../src/git/convoy.js";
import { outlasts } from "../../src/git/landing-reach.js";
import { Objects } from "../../src/git/objects.js";
import { compareAll } from "../../src/judge/compare-all.js";
import { Analysers } from "../../src/judge/names/analysers.js";
import { failed } from "../../src/model/errors.js";
import { DiskCache } from "../../src/store/disk-cache.js";
import { inquiryOf, openRepository, partiesOf } from "../support/engine.js";
import { buildHistories, history } from "../support/histories.js";
import { TestRepo, tempDir } from "../support/repo.js";

vi.mock("../../src/git/landing-reach.js", { spy: true });

// A longer hunt: HISTORIES=500 SEED=7 npm test -- test/judge/moves
const numRuns = Number(process.env.HISTORIES ?? 12);
const seed = Number(process.env.SEED ?? 1);

/** Conflict markers name the tip that they were made on, so a marked file's blob is left out, and so is the end of a made-up path. */
function effectOf({ changes, merge: { conflicts } }) {
  return [
    changes.map((change) => {
      const real = change.path.replace(/~.*/, "");
      return conflicts.some(({ path }) => path === real) ? real : change;
    }),
    conflicts,
  ];
}

async function matrixOf(repository, [baseName, ...names], logical = "off", analysers = undefined) {
  return repository.view(async (view) => {
    const [base, ...works] = await partiesOf(view, [baseName, ...names]);
    const inquiry = { ...inquiryOf(view, base, logical), analysers };
    const { withBase, pairs } = await compareAll(inquiry, works);
    const landings = await view.engine.projector.land(
      base.commit,
      works.map(({ commit }) => commit),
    );
    return {
      findings: [...withBase, ...pairs].map(({ findings }) => findings),
      coverage: inquiry.inspection.conclude(false).coverage,
      changes: landings.map((landing) => (failed(landing) ? landing.code : effectOf(landing))),
      spared: landings.filter((landing) => !failed(landing) && landing.merge.ours !== base.commit.sha).length,
    };
  });
}

/** The same from a new process that lets git make every merge, and the rules read every pair and every file. */
async function withoutShortcuts(repo, names, ...rest) {
  const fresh = await openRepository(repo);
  const skipNothing = vi.spyOn(Contacts.prototype, "of").mockReturnValue(new Uint8Array(names.length).fill(1));
  const real = vi.mocked(outlasts).getMockImplementation();
  vi.mocked(outlasts).mockResolvedValue(false);
  const shortcuts = [
    vi.spyOn(StakesSignature.prototype, "meets").mockReturnValue(true),
    vi.spyOn(SymbolDetector.prototype, "concernOf").mockResolvedValue(() => true),
    vi.spyOn(manifests, "changesAsManifest").mockReturnValue(true),
  ];
  const { spared, ...answer } = await matrixOf(fresh, names, ...rest);
  vi.mocked(outlasts).mockReset();
  if (real) vi.mocked(outlasts).mockImplementation(real);
  for (const spy of [skipNothing, ...shortcuts]) spy.mockRestore();
  await fresh.close();
  expect(spared).toBe(0);
  return answer;
}

test("after any move of the base, the answers are those of merging afresh", { timeout: numRuns * 20_000 }, async () => {
  const { repo, names } = buildHistories(fc.sample(history, { seed, numRuns }));
  const warm = await openRepository(repo);
  let spared = 0;
  for (const [base, ...works] of names) {
    const past = repo.git("rev-list", "--first-parent", "--reverse", base).split("\n");
    for (const tip of [...past.slice(-3), ...works.slice(0, 1)]) {
      const answer = await matrixOf(warm, [tip, ...works]);
      expect(answer, `${works} on ${tip}`).toMatchObject(await withoutShortcuts(repo, [tip, ...works]));
      spared += answer.spared;
    }
  }
  expect(spared).toBeGreaterThan(numRuns);
});

test("work that a convoy takes without a merge lands as git lands it", { timeout: numRuns * 20_000 }, async () => {
  const { repo, names } = buildHistories(fc.sample(history, { seed: seed + 1, numRuns: numRuns * 3 }));
  let spared = 0;
  await (await openRepository(repo)).view(async (view) => {
    const { projector, shadow } = view.engine;
    for (const branches of names) {
      const [tip, ...works] = (await partiesOf(view, branches)).map(({ commit }) => commit);
      const landings = (await projector.land(tip, works)).filter((landing) => !failed(landing));
      const convoy = new Convoy(view.engine, tip);
      let head = tip;
      for (const [index, reach] of (await projector.reaches(landings)).entries()) {
        const landing = landings[index];
        const [merge] = await projector.merges(head, [landing.work]);
        if (convoy.tryAdd(landing, reach)) {
          expect(merge.conflicts, branches[0]).toEqual([]);
          spared++;
        } else if (failed(merge) || merge.conflicts.length > 0) continue;
        else await convoy.head().then(() => convoy.addMerged(landing, merge.tree));
        head = shadow.commit(merge.tree, [head.sha, landing.work.sha]);
      }
      expect((await convoy.head()).tree, branches[0]).toBe(head.tree);
    }
  });
  expect(spared).toBeGreaterThan(numRuns);
});

const MODULES = ["a", "b", "lib/c", "lib/d"];
const pick = fc.nat(99);
const edit = fc.tuple(
  fc.constantFrom(..."rename widen call call call forward move shadow note package migrate setting define".split(" ")),
  pick,
  pick,
);
const story = fc.record({
  branches: fc.array(fc.array(edit, { minLength: 1, maxLength: 2 }), { minLength: 4, maxLength: 4 }),
  moves: fc.array(edit, { minLength: 5, maxLength: 5 }),
  commits: fc.array(fc.tuple(fc.nat(3), edit), { minLength: 5, maxLength: 5 }),
});

const packageWith = (main, version) => JSON.stringify({ name: "own", main: `${main}.ts`, version }, null, 1);

/** The files that one edit of a small TypeScript project writes. */
function edited(repo, [kind, n, m], stamp) {
  const [module, other] = [MODULES[n % 4], MODULES[m % 4]];
  const path = `${module}.ts`;
  const text = repo.tryGit("show", `HEAD:${path}`).stdout;
  const name = `f${n % 4}`;
  const spec = [`./${module}`, "./index", "own"][m % 3];
  if (kind === "call") return { [`use${stamp}.ts`]: `import { ${name} } from "${spec}";\n${name}(1);\n` };
  if (kind === "package") return { "package.json": packageWith(n % 2 ? "index" : module, stamp) };
  if (kind === "migrate") return { [`migrations/00${n % 2}_${stamp}.sql`]: "SELECT 1;\n" };
  if (kind === "setting") return { [`settings${n % 2}.yml`]: `request_timeout: ${m}\n` };
  if (kind === "note" || !text) return { "notes.md": stamp };
  if (kind === "define") return { [path]: m % 2 ? `const extra = 1;\n${text}` : `${text}const extra = 2;\n` };
  if (kind === "rename") return { [path]: text.replace(name, `${name}x`) };
  if (kind === "widen") return { [path]: text.replace("x: number", "x: number, y: number") };
  if (kind === "move") return { [path]: null, [`${module}/index.ts`]: text };
  if (kind === "shadow") return { [`${module}/index.ts`]: text.replace("x: number", "x: number, z: number") };
  return { "index.ts": [module, other].map((each) => `export * from "./${each}";\n`).join("") };
}

test("what the logical rules keep across moves and restarts changes no answer", {
  timeout: numRuns * 30_000,
}, async () => {
  const analysersWith = (kept = undefined) => new Analysers({ logicalTimeoutMs: 60_000, parserThreads: 0 }, kept);
  let breaks = 0;
  for (const [run, { branches, moves, commits }] of fc
    .sample(story, { seed, numRuns: Math.ceil(numRuns / 3) })
    .entries()) {
    const functions = MODULES.map((module, n) => [
      `${module}.ts`,
      `export function f${n}(x: number) {\n  return x;\n}\n`,
    ]);
    const index = MODULES.map((module) => `export * from "./${module}";\n`).join("");
    const repo = TestRepo.create({
      ...Object.fromEntries(functions),
      "index.ts": index,
      "package.json": packageWith("index", "1"),
      "settings0.yml": "request_timeout: 100\n",
      "settings1.yml": "request_timeout: 100\n",
    });
    const names = ["main", ...branches.map((_, n) => `agent/${n}`)];
    for (const [n, edits] of branches.entries()) {
      repo.git("checkout", "-q", "-b", names[n + 1], "main");
      for (const [step, each] of edits.entries()) repo.commit(edited(repo, each, `${n}${step}`));
    }
    repo.git("checkout", "-q", "main");
    // A base that has moved this far is read only where it concerns the work.
    if (run % 2)
      repo.commit(
        Object.fromEntries(Array.from({ length: 50 }, (_, n) => [`far/${n}.ts`, `export const v = ${n};\n`])),
      );
    const kept = new DiskCache(join(tempDir(), "cache.db"), 1);
    const [warm, analysers] = [await openRepository(repo), analysersWith(kept)];
    for (const [step, move] of moves.entries()) {
      await matrixOf(warm, names, "warn", analysers);
      repo.commit(edited(repo, move, `m${step}`));
      const [agent, next] = commits[step];
      repo.git("checkout", "-q", names[agent + 1]);
      if (step % 2) repo.commit(edited(repo, next, `c${step}`));
      repo.git("checkout", "-q", "main");
      const expected = await withoutShortcuts(repo, names, "warn", analysersWith());
      expect(await matrixOf(warm, names, "warn", analysers)).toMatchObject(expected);
      expect(await matrixOf(warm, names, "warn", analysersWith(kept))).toMatchObject(expected);
      breaks += expected.findings.flat().filter(({ type }) => type === "logical").length;
    }
    kept.close();
  }
  expect(breaks).toBeGreaterThan(0);
});

test("a clash is quoted from each commit as it stands, and read again only when its file changes", async () => {
  const textOf = (value, top = "", bottom = "") => `${top}a\nb\nc\n${value}\nd\ne\nf\n${bottom}`;
  const repo = TestRepo.create({ shared: textOf("old") });
  for (const name of ["one", "two"]) repo.branch(name, { shared: textOf(name) });
  const [warm, names] = [await openRepository(repo), ["main", "one", "two"]];
  await matrixOf(warm, names);
  const reads = vi.spyOn(Objects.prototype, "blobs");
  for (const [branch, files, isRead] of [
    ["one", { other: "1" }, false],
    ["two", { more: "1" }, false],
    ["one", { shared: textOf("one", "above\n") }, true],
    ["main", { shared: textOf("old", "", "below\n") }, true],
    // The base has this line too, so the landing stays as it is.
    ["two", { shared: textOf("two", "", "below\n") }, true],
  ]) {
    repo.git("checkout", "-q", branch);
    repo.commit(files);
    reads.mockClear();
    const answer = await matrixOf(warm, names);
    expect(reads.mock.calls.some(([blobs]) => blobs.length > 0)).toBe(isRead);
    expect(answer.findings.flat()).toHaveLength(1);
    expect(answer).toMatchObject(await withoutShortcuts(repo, names));
  }
  reads.mockRestore();
});

const longText = (name, edits = {}) =>
  Array.from({ length: 40 }, (_, n) => `${edits[n] ?? `${name} says something ${n}`}\n`).join("");
const AMONG_NAMESAKES = {
  start: { "a/index": longText("i"), "a/x": longText("x"), keep: "1" },
  branches: { work: { "a/index": longText("i", { 5: "work" }) } },
  first: {
    a: null,
    "b/x": longText("x"),
    "b/index": longText("i", { 30: "b", 31: "b", 32: "b" }),
    "c/index": longText("i", { 5: "c" }),
  },
};
const afterDeletion = (more) => ({
  start: { "d/f": longText("f"), "d/keep": "1", m: longText("m") },
  branches: { deletes: { "d/f": null }, edits: { "d/f": longText("f", { 5: "work" }), ...more } },
  first: { m: null, m2: longText("m"), "e/h": longText("f") },
  second: { "e/h": longText("f", { 5: "main" }) },
});
const RENAMES = {
  "an edit of the sibling by which git guessed a folder": {
    ...AMONG_NAMESAKES,
    second: { "b/x": longText("x", { 3: "main" }) },
  },
  "a move of that sibling": { ...AMONG_NAMESAKES, second: { "b/x": null, "c/x": longText("x") } },
  "an edit of the copy that a deletion makes a rename": afterDeletion({}),
  "the same, for work that follows a rename of the base": afterDeletion({ m: longText("m", { 5: "work" }) }),
};

test.for(Object.keys(RENAMES))("a clash that comes by way of a rename is found after %s", async (name) => {
  const { start, branches, first, second } = RENAMES[name];
  const repo = TestRepo.create(start);
  for (const [branch, files] of Object.entries(branches)) repo.branch(branch, files);
  const [warm, names] = [await openRepository(repo), ["main", ...Object.keys(branches)]];
  repo.commit(first);
  const before = await matrixOf(warm, names);
  repo.commit(second);
  const expected = await withoutShortcuts(repo, names);
  const filesOf = ({ findings }) => findings.flat().flatMap(({ files }) => files);
  expect(filesOf(expected)).not.toEqual(filesOf(before));
  expect(await matrixOf(warm, names)).toMatchObject(expected);
});

/** In each, one branch renames a method that the other begins to call, and only a search of the tree tells what that breaks. */
const SEARCHES = {
  py: {
    home: (type, name) => `class ${type}:\n    def ${name}(self):\n        return 1\n`,
    call: "def run(store):\n    return store.load_items()\n",
  },
  rb: {
    home: (type, name) => `class ${type}\n  def ${name}\n    1\n  end\nend\n`,
    call: "def run(store)\n  store.load_items\nend\n",
  },
};

function searchedRepo(extension) {
  const { home, call } = SEARCHES[extension];
  const repo = TestRepo.create({
    [`store.${extension}`]: home("Store", "load_items"),
    [`lib/old.${extension}`]: home("Old", "other_things"),
  });
  repo.branch("renames", { [`store.${extension}`]: home("Store", "fetch_items") });
  repo.branch("calls", { [`run.${extension}`]: call });
  return repo;
}

test.for(Object.keys(SEARCHES))(
  "a search of the %s files holds only on tips that would answer it alike",
  async (extension) => {
    const { home } = SEARCHES[extension];
    const repo = searchedRepo(extension);
    const moves = [
      { [`lib/new.${extension}`]: home("New", "load_items") },
      { [`lib/new.${extension}`]: null, "notes.md": "1" },
      { [`lib/old.${extension}`]: home("Old", "load_items") },
      { [`lib/old.${extension}`]: home("Old", "more_things") },
    ];
    const tips = ["", ...moves].map((move) => {
      if (move) repo.commit(move);
      return repo.git("rev-parse", "main");
    });
    const analysersAfresh = () => new Analysers({ logicalTimeoutMs: 60_000, parserThreads: 0 });
    const expected = [];
    for (const tip of tips)
      expected.push(await withoutShortcuts(repo, [tip, "calls", "renames"], "warn", analysersAfresh()));
    expect(expected.map(({ findings }) => findings.flat().length)).toEqual([1, 0, 1, 0, 1]);

    // A tip on which one branch was read alone is taken in before any search is made.
    const visits = fc.array(fc.tuple(fc.nat(tips.length - 1), fc.boolean()), { minLength: 8, maxLength: 8 });
    for (const order of fc.sample(visits, { seed, numRuns: Math.ceil(numRuns / 2) })) {
      const [warm, analysers] = [await openRepository(repo), analysersAfresh()];
      for (const [at, isAlone] of order) {
        if (isAlone) for (const name of ["calls", "renames"]) await readAlone(warm, [tips[at], name], analysers);
        else
          expect(await matrixOf(warm, [tips[at], "calls", "renames"], "warn", analysers)).toMatchObject(expected[at]);
      }
      const atOnce = order.map(([at]) => matrixOf(warm, [tips[at], "calls", "renames"], "warn", analysers));
      expect(await Promise.all(atOnce)).toMatchObject(order.map(([at]) => expected[at]));
      await warm.close();
    }
  },
);

function readAlone(repository, names, analysers) {
  return repository.view(async (view) => {
    const [base, work] = await partiesOf(view, names);
    const landings = await view.engine.projector.land(base.commit, [work.commit]);
    await analysers.attempt(view.engine, {}, (analyser, signal) => analyser.stakesOf(landings, signal, () => {}));
  });
}

test("a pair that took a search is not read again when the base changes files without the word", async () => {
  const repo = searchedRepo("py");
  const [warm, analysers] = [await openRepository(repo), new Analysers({ logicalTimeoutMs: 60_000, parserThreads: 0 })];
  const { findings } = await matrixOf(warm, ["main", "calls", "renames"], "warn", analysers);
  repo.commit({ "lib/old.py": SEARCHES.py.home("Old", "more_things"), "lib/new.py": "VALUE = 1\n" });
  const searches = vi.spyOn(Snapshot.prototype, "filesSpelling");
  expect(await matrixOf(warm, ["main", "calls", "renames"], "warn", analysers)).toMatchObject({ findings });
  expect(findings.flat()).toHaveLength(1);
  expect(searches).not.toHaveBeenCalled();
  searches.mockRestore();
});

test("a search still answers where a partial clone lacks a file that the base has changed", async () => {
  const origin = searchedRepo("py");
  origin.git("config", "uploadpack.allowFilter", "true");
  const clone = origin.clone("--filter=blob:none");
  for (const name of ["calls", "renames"]) clone.git("checkout", "-q", name);
  const [warm, analysers] = [
    await openRepository(clone),
    new Analysers({ logicalTimeoutMs: 60_000, parserThreads: 0 }),
  ];
  for (const name of ["calls", "renames"]) await readAlone(warm, ["origin/main", name], analysers);
  origin.commit({ "notes.md": "never fetched" });
  clone.git("fetch", "-q");
  const { findings, coverage } = await matrixOf(warm, ["origin/main", "calls", "renames"], "warn", analysers);
  expect(findings.flat()).toMatchObject([{ rule: "missing_symbol" }]);
  expect(coverage.complete).toBe(true);
});
