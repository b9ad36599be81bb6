import fc from "fast-check";
import { expect, test } from "vitest";
import { type Claim, ClaimIndex } from "../../src/tasks/claims/claim-index.js";
import { GlobReader, globContains, isGlob } from "../../src/tasks/claims/glob.js";
import { claimMatcher } from "../../src/tasks/claims/matcher.js";
import { Pattern } from "../../src/tasks/claims/pattern.js";
import { globs, names, runs, timeout } from "./oracle.js";

const LETTERS = ["a", "b", "c"];
const path = fc.array(names(LETTERS, 2), { minLength: 1, maxLength: 5 }).map((parts) => parts.join("/"));
const entry = fc.oneof(
  { arbitrary: path, weight: 3 },
  path.map((text) => `${text}/`),
  { arbitrary: globs(LETTERS, 3, 5).map(({ text }) => text), weight: 2 },
);
const files = fc.array(entry, { maxLength: 4 });
// Large enough that the index narrows by every key, and does not simply compare all.
const claims = fc
  .array(files, { minLength: 2, maxLength: 60, size: "max" })
  .map((lists) => lists.map((list, index) => ({ id: String(index), files: list })));
const isDirectory = (text: string) => text.endsWith("cc");

/** Compares two claims entry by entry, given every claim that can show a path to be a directory. */
function bruteForce(all: string[][]): (a: string[], b: string[]) => string[] {
  const read = (text: string) => new GlobReader().read(text);
  const spelled = all.flat().flatMap((text) => (isGlob(text) ? read(text).map((pattern) => pattern.text) : text));
  const meaning = (text: string) => {
    const leads = spelled.some((other) => other.startsWith(`${text}/`));
    return read(!isGlob(text) && (leads || isDirectory(text)) ? `${text}/` : text);
  };
  const patterns = new Map(all.flat().map((text) => [text, meaning(text)]));
  const isFile = (text: string) => !isGlob(text) && patterns.get(text)[0].literal;
  const shared = (texts: string[]) => {
    const [a, b] = texts.map((text) => patterns.get(text));
    if (!a.some((left) => b.some((right) => left.meets(right)))) return [];
    if (texts.some(isFile)) return texts.filter(isFile);
    if (globContains(b, a)) return [texts[0]];
    return globContains(a, b) ? [texts[1]] : texts;
  };
  return (a, b) => [...new Set(a.flatMap((left) => b.flatMap((right) => shared([left, right].sort()))))].sort();
}

function eachTask(tasks: Claim[], find: (files: string[]) => string[]): [string, string[]][] {
  return tasks
    .toSorted((a, b) => (a.id < b.id ? -1 : 1))
    .map((task): [string, string[]] => [task.id, find(task.files)])
    .filter(([, found]) => found.length > 0);
}

test("pairs equals a comparison of every pair, wherever it is cut", { timeout }, () => {
  const property = fc.property(claims, fc.nat(40), (tasks, max) => {
    const compare = bruteForce(tasks.map((task) => task.files));
    const expected = tasks
      .toSorted((a, b) => (a.id < b.id ? -1 : 1))
      .flatMap((task) =>
        eachTask(
          tasks.filter(({ id }) => id > task.id),
          (other) => compare(task.files, other),
        ).map(([id, shared]) => ({ task_a: task.id, task_b: id, shared_files: shared })),
      );
    const index = new ClaimIndex(tasks, isDirectory);
    expect(index.pairs(expected.length)).toEqual({ pairs: expected, truncated: false });
    expect(index.pairs(max)).toEqual({ pairs: expected.slice(0, max), truncated: expected.length > max });
  });
  fc.assert(property, runs(100));
});

test("against equals a comparison with every task", { timeout }, () => {
  const property = fc.property(claims, fc.array(files, { minLength: 3, maxLength: 3 }), (tasks, candidates) => {
    const index = new ClaimIndex(tasks, isDirectory);
    for (const candidate of candidates) {
      const compare = bruteForce([candidate, ...tasks.map((task) => task.files)]);
      expect([...index.against(candidate)]).toEqual(eachTask(tasks, (other) => compare(candidate, other)));
    }
  });
  fc.assert(property, runs(100));
});

test("covering and claimMatcher equal a test of every entry", { timeout }, () => {
  const covers = (text: string, file: string) =>
    isGlob(text)
      ? new GlobReader().read(text).some((pattern) => pattern.meets(new Pattern(file, true)))
      : `${file}/`.startsWith(text.endsWith("/") ? text : `${text}/`);
  const property = fc.property(claims, fc.uniqueArray(path, { maxLength: 10 }), (tasks, paths) => {
    const expected = eachTask(tasks, (list) => paths.filter((file) => list.some((text) => covers(text, file))).sort());
    expect([...new ClaimIndex(tasks, isDirectory).covering(paths)]).toEqual(expected);
    expect(eachTask(tasks, (list) => paths.filter(claimMatcher(list)).sort())).toEqual(expected);
  });
  fc.assert(property, runs(100));
});
