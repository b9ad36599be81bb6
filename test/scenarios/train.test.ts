import fc from "fast-check";
import { expect, test } from "vitest";
import { buildHistories, history } from "../support/histories.js";
import { lines, TestRepo } from "../support/repo.js";
import { startService } from "../support/service.js";

async function trainOver(branches, files: object = { "a.txt": lines() }) {
  const repo = TestRepo.create(files);
  for (const [name, changes] of Object.entries(branches)) repo.branch(name, changes);
  const service = await startService(repo);
  const train = async (request = {}) =>
    (await service.post("/merge-train", { refs: Object.keys(branches), ...request })).body;
  return { repo, service, train };
}

const edit = (edits) => ({ "a.txt": lines(edits) });

test("really merging the landable refs in order succeeds, and gives the tree", async () => {
  const { repo, names } = buildHistories(fc.sample(history, { seed: 3, numRuns: 25 }));
  const service = await startService(repo);
  const seen = { landed: 0, ejected: 0 };
  for (const [base_ref, ...refs] of names) {
    const ask = async (reorder) =>
      (await service.post("/merge-train", { base_ref, refs, reorder, logical: "off" })).body;
    const [given, reordered] = [await ask(false), await ask(true)];
    expect(reordered.landable.length).toBeGreaterThanOrEqual(given.landable.length);
    for (const { landable, ejected, merged_tree_sha, unchecked } of [given, reordered]) {
      expect([...landable, ...ejected.map(({ ref }) => ref), ...unchecked].sort()).toEqual(refs.toSorted());
      repo.git("checkout", "-q", "-f", "--detach", base_ref);
      for (const ref of landable) repo.git("merge", "-q", "--no-ff", "-m", "land", ref);
      expect(repo.sha("HEAD^{tree}")).toBe(merged_tree_sha);
      seen.landed += landable.length;
      seen.ejected += ejected.length;
    }
  }
  expect(Math.min(seen.landed, seen.ejected)).toBeGreaterThan(5);
});

test("an ejected ref names only the refs that it conflicts with, and the train goes on", async () => {
  const { repo, train } = await trainOver({
    a: edit({ 2: "a" }),
    b: edit({ 10: "b" }),
    c: edit({ 2: "c" }),
    old: edit({ 20: "old" }),
    d: edit({ 15: "d" }),
  });
  repo.commit(edit({ 20: "base" }));
  expect(await train()).toMatchObject({
    outcome: "conflict",
    landable: ["a", "b", "d"],
    ejected: [
      { ref: "c", conflicts_with: ["a"], conflicted_files: ["a.txt"], findings: [{ refs: ["a", "c"] }] },
      { ref: "old", conflicts_with: [], findings: [{ refs: ["main", "old"] }] },
    ],
  });
});

test("a break that needs three branches shows, and names both of the others", async () => {
  const base = {
    "index.ts": 'export * from "./x";\nexport * from "./y";\n',
    "x.ts": "export const f = 1;\n",
    "y.ts": "export const f = 1;\n",
  };
  const branches = {
    x: { "x.ts": "export const g = 1;\n" },
    other: { "other.ts": "export {};\n" },
    y: { "y.ts": "export const h = 1;\n" },
    user: { "user.ts": 'import { f } from "./index";\nconsole.log(f);\n' },
  };
  const { train } = await trainOver(branches, base);
  expect(await train({ logical: "block" })).toMatchObject({
    landable: ["x", "other", "y"],
    ejected: [{ ref: "user", conflicts_with: ["x", "y"], findings: [{ rule: "missing_symbol" }] }],
  });
  expect(await train()).toMatchObject({ landable: Object.keys(branches), findings: [{ rule: "missing_symbol" }] });
});

const HUB = { hub: edit({ 2: "hub", 10: "hub" }), a: edit({ 2: "a" }), b: edit({ 10: "b" }) };

test("reordering leaves out the ref that shuts out the most", async () => {
  const { train } = await trainOver(HUB);
  expect((await train()).landable).toEqual(["hub"]);
  expect(await train({ reorder: true })).toMatchObject({
    landable: ["a", "b"],
    ejected: [{ ref: "hub", conflicts_with: ["a", "b"] }],
  });
});

test("reordering puts a task after the one that it waits for, and never lands it without that one", async () => {
  const { service, train } = await trainOver({ ...HUB, late: { "late.txt": "x" } });
  const task = (id, ...blocked_by) => ({ id, branch: id, status: "in_review", blocked_by });
  await service.put("/tasks", [task("hub"), task("a", "b"), task("b"), task("late", "hub")]);
  expect((await train({ refs: ["a", "b"], reorder: true })).landable).toEqual(["b", "a"]);
  expect((await train({ refs: ["a", "b"] })).warnings).toMatchObject([{ code: "dependency_order" }]);
  expect(await train({ refs: ["b", "hub", "late"] })).toMatchObject({
    landable: ["b"],
    ejected: [{ ref: "hub" }, { ref: "late" }],
  });
});

test("reordering counts the dependents that a choice would lose, and warns of a dependency left behind", async () => {
  const { service, train } = await trainOver({ a: edit({ 2: "a" }), d: { "d.txt": "d" }, b: edit({ 2: "b" }) });
  await service.put("/tasks", [
    { id: "1", branch: "b" },
    { id: "2", branch: "d", blocked_by: ["1"] },
  ]);
  expect((await train({ reorder: true })).landable).toEqual(["b", "d"]);
  expect((await train({ refs: ["d"] })).warnings).toMatchObject([{ code: "dependency_order" }]);
});

test("a bad ref is a warning and never landable, and a bad base answers nothing", async () => {
  const { train } = await trainOver({ a: edit({ 2: "a" }) });
  expect(await train({ refs: ["nope", "a"] })).toMatchObject({
    outcome: "unknown",
    landable: ["a"],
    unchecked: ["nope"],
    warnings: [{ code: "unresolved_ref" }],
  });
  expect(await train({ base_ref: "nope" })).toMatchObject({
    outcome: "unknown",
    landable: [],
    merged_tree_sha: "",
    error: "cannot resolve base ref 'nope'",
  });
});
