import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { search } from "../../src/verify/search.js";

const range = (count) => Array.from({ length: count }, (_, index) => index);
const holds = (group, set) => set.every((item) => group.includes(item));
const spell = (sets) => sets.map((set) => set.toSorted((a, b) => a - b).join("+")).sort();

/** Items are numbers, and a tree fails when it holds a whole break. A located failure lies in the file of the break's last item. */
function labOf({ breaks, clashes = [], report = "exit", flakes = () => false, hangs = [], cache = new Map() }) {
  const lab = {
    runs: 0,
    flakes: 0,
    verifier: { name: "tests", run: "", report: { format: "lines" } },
    async assemble(items, allows = () => true) {
      const landed = new Set();
      for (const item of items)
        if (allows(landed, item) && !clashes.some((set) => holds([...landed, item], set))) landed.add(item);
      return [...landed];
    },
    async run(items, attempt) {
      const key = `${spell([items])} ${attempt}`;
      if (cache.has(key)) return cache.get(key);
      lab.runs++;
      const shown = breaks.filter((set) => holds(items, set)).slice(0, report === "first" ? 1 : undefined);
      const failures = shown.map((set) => ({ id: set.join(), path: `file${set.at(-1)}`, line: 1, message: "" }));
      const exit_code = Number(flakes(lab.runs) || shown.length > 0);
      const problem = hangs.some((item) => items.includes(item))
        ? { code: "verifier_timeout", message: "" }
        : undefined;
      cache.set(key, { exit_code, failures: report === "exit" ? [] : failures, output: "", problem });
      return cache.get(key);
    },
    noteFlaky: async () => void lab.flakes++,
    noteCauses() {},
    leads: async ({ path }, items) => ({ writers: items.filter((item) => `file${item}` === path), related: [] }),
  };
  return lab;
}

const namesOf = ({ causes }) => causes.map(({ items }) => items);

/** The smallest failing sets, from trying every subset. */
function everySmallest(count, breaks) {
  const all = range(2 ** count).map((bits) => range(count).filter((item) => (bits >> item) & 1));
  const fails = (set) => breaks.some((each) => holds(set, each));
  return all.filter((set) => fails(set) && set.every((_, index) => !fails(set.toSpliced(index, 1))));
}

const setsOf = (count, size, most) => fc.array(fc.uniqueArray(fc.nat(count - 1), size), { maxLength: most });
const reports = fc.constantFrom("exit", "all", "first");
const fleets = fc
  .integer({ min: 3, max: 8 })
  .chain((count) =>
    fc.record({ count: fc.constant(count), breaks: setsOf(count, { minLength: 1, maxLength: 3 }, 5), report: reports }),
  );

test("it names what trying every subset names, and needs no run to say so again", async () => {
  await fc.assert(
    fc.asyncProperty(fleets, async ({ count, breaks, report }) => {
      const cache = new Map();
      const found = await search(labOf({ breaks, report, cache }), range(count));
      expect(spell(namesOf(found))).toEqual(spell(everySmallest(count, breaks)));
      expect(found.doubts.size).toBe(0);
      const again = labOf({ breaks, report, cache });
      expect(spell(namesOf(await search(again, range(count), namesOf(found))))).toEqual(spell(namesOf(found)));
      expect(again.runs).toBe(0);
    }),
    { seed: 7, numRuns: Number(process.env.HISTORIES ?? 600) },
  );
});

test("among refs that conflict in git, it names every pair that merges and fails", async () => {
  const pairs = { minLength: 2, maxLength: 2 };
  await fc.assert(
    fc.asyncProperty(setsOf(8, pairs, 3), setsOf(8, pairs, 4), reports, async (breaks, clashes, report) => {
      const found = await search(labOf({ breaks, clashes, report }), range(8));
      const merging = everySmallest(8, breaks).filter((set) => !clashes.some((clash) => holds(set, clash)));
      expect(spell(namesOf(found))).toEqual(spell(merging));
      expect(found.doubts.size).toBe(0);
    }),
    { seed: 7, numRuns: Number(process.env.HISTORIES ?? 300) },
  );
});

test("a type error that is unsure on one side alone blames no pair by looking sure in the merge", async () => {
  const lab = { ...labOf({ breaks: [] }), verifier: { name: "typescript" } };
  lab.run = async (items) => {
    const failures = items.includes(0) ? [{ id: "x", path: "", line: 0, message: "", unsure: !items.includes(1) }] : [];
    return { exit_code: Number(holds(items, [0, 1])), failures, output: "" };
  };
  expect(namesOf(await search(lab, range(3)))).toEqual([]);
});

describe("among 200 refs", () => {
  const planted = fc
    .uniqueArray(fc.nat(199), { minLength: 7, maxLength: 7 })
    .map((items) => [items.slice(0, 2), items.slice(2, 4), items.slice(4, 6), items.slice(6)]);

  test.each([
    ["exit", 100],
    ["all", 40],
  ])("three pairs and one ref broken alone are named from a report of %s in at most %i runs", async (report, most) => {
    await fc.assert(
      fc.asyncProperty(planted, async (breaks) => {
        const lab = labOf({ breaks, report });
        expect(spell(namesOf(await search(lab, range(200))))).toEqual(spell(breaks));
        expect(lab.runs).toBeLessThanOrEqual(most);
      }),
      { seed: 7, numRuns: Number(process.env.HISTORIES ?? 40) },
    );
  });

  test("a sound fleet takes one run", async () => {
    const lab = labOf({ breaks: [] });
    expect(await search(lab, range(200))).toEqual({ causes: [], doubts: new Map() });
    expect(lab.runs).toBe(1);
  });

  test("one flake, in whichever run, blames nobody and hides no pair", async () => {
    const breaks = [[30, 170]];
    for (const flaking of range(24)) {
      const found = await search(labOf({ breaks, flakes: (run) => run === flaking }), range(200));
      expect(namesOf(found), `run ${flaking}`).toEqual(breaks);
    }
  });

  test("a verifier that fails one run in three at random blames nobody", async () => {
    const blamed = [];
    for (const seed of range(100)) {
      const dice = fc.sample(fc.noBias(fc.nat(2)), { seed, numRuns: 500 });
      blamed.push(...namesOf(await search(labOf({ breaks: [], flakes: (run) => dice[run] === 0 }), range(200))));
    }
    expect(blamed).toEqual([]);
  });

  test("a ref that hangs the verifier is left unverified, and the rest are searched", async () => {
    const found = await search(labOf({ breaks: [[3, 90]], hangs: [57] }), range(200));
    expect(namesOf(found)).toEqual([[3, 90]]);
    expect([...found.doubts]).toEqual([[57, { code: "verifier_timeout", message: "" }]]);
  });
});
