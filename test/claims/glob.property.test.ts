import fc from "fast-check";
import picomatch from "picomatch";
import { expect, test } from "vitest";
import { GlobReader, globContains } from "../../src/tasks/claims/glob.js";
import { Pattern } from "../../src/tasks/claims/pattern.js";
import { allPaths, findWitness, globs, names, oracle, runs, timeout } from "./oracle.js";

const read = (text: string) => new GlobReader().read(text);
const meets = (a: Pattern[], b: Pattern[]) => a.some((left) => b.some((right) => left.meets(right)));
const matches = (glob: Pattern[], path: string) => meets(glob, [new Pattern(path, true)]);
const LETTERS = ["a", "b", "."];
const PATHS = allPaths(LETTERS, 2, 3);

test("matching agrees with picomatch", { timeout }, () => {
  for (const sample of fc.sample(globs(LETTERS, 3, 3), runs(200))) {
    const glob = read(sample.text);
    expect(
      PATHS.filter((path) => matches(glob, path)),
      sample.text,
    ).toEqual(PATHS.filter(oracle(sample)));
  }
});

test("matching agrees with picomatch on long names and on punctuation", { timeout }, () => {
  let matched = 0;
  for (const characters of [["a", "b"], [..."[]()!+@"]]) {
    const paths = fc.sample(names(characters, 8), { ...runs(1), numRuns: 200 });
    for (const sample of fc.sample(globs(characters, 6, 1), runs(200))) {
      const glob = read(sample.text);
      const found = paths.filter((path) => matches(glob, path));
      expect(found, sample.text).toEqual(paths.filter(oracle(sample)));
      matched += found.length;
    }
  }
  expect(matched).toBeGreaterThan(1000);
});

test.each(["{a,b}/*", "a{,b}", "{a,{b,.a}}/?", "{a/b,b}/**/a", "**/*.{a,b}", "*{a,b}"])(
  "picomatch reads %s, unchanged, in the same way",
  (text) => {
    const paths = allPaths(LETTERS, 3, 2).concat(PATHS);
    const glob = read(text);
    const theirs = picomatch(text, { dot: true });
    expect(paths.filter((path) => matches(glob, path))).toEqual(paths.filter((path) => theirs(path)));
  },
);

test("two globs intersect exactly when picomatch matches some path on both", { timeout }, () => {
  const candidates = allPaths(LETTERS, 5, 1);
  const seen = { meet: 0, apart: 0, contained: 0 };
  for (const [a, b] of fc.sample(fc.tuple(globs(LETTERS, 3, 3), globs(LETTERS, 3, 3)), runs(1000))) {
    const label = `${a.text} and ${b.text}`;
    const [left, right, inA, inB] = [read(a.text), read(b.text), oracle(a), oracle(b)];
    const witness = findWitness(a, b, candidates);
    expect([meets(left, right), meets(right, left)], label).toEqual([witness !== undefined, witness !== undefined]);
    if (witness === undefined) expect(PATHS.filter(inA).filter(inB), label).toEqual([]);
    else expect(inA(witness) && inB(witness), `${label} on ${witness}`).toBe(true);
    seen[witness === undefined ? "apart" : "meet"]++;
    if (!globContains(left, right)) continue;
    seen.contained++;
    expect(PATHS.filter(inB).every(inA), label).toBe(true);
  }
  expect(Math.min(...Object.values(seen))).toBeGreaterThan(50);
});
