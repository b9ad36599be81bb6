import { describe, expect, test } from "vitest";
import { lines, TestRepo } from "../support/repo.js";
import { startService } from "../support/service.js";

async function predispatchOn(repo) {
  const service = await startService(repo);
  const check = async (topic_ref, in_flight_refs, extra = {}) =>
    (await service.post("/predispatch", { topic_ref, in_flight_refs, logical: "off", ...extra })).body;
  return Object.assign(check, { service });
}

const codes = ({ warnings }) => warnings.map(({ code }) => code);
const sides = ({ findings }) => findings.map(({ refs, severity, files }) => [refs[0], severity, ...files]);

function fleet() {
  const repo = TestRepo.create({ "a.txt": lines(), "b.txt": lines() });
  repo.branch("agent/me", { "a.txt": lines({ 5: "me" }), "b.txt": lines({ 5: "me" }) });
  repo.branch("agent/far", { "a.txt": lines({ 15: "far" }) });
  repo.branch("agent/one", { "b.txt": lines({ 5: "one" }) });
  repo.branch("agent/two", { "a.txt": lines({ 5: "two" }), "b.txt": lines({ 5: "two" }) });
  return repo;
}

describe("conflicts", () => {
  test("the first in the order given is named, and all are listed", async () => {
    const check = await predispatchOn(fleet());
    const verdict = await check("agent/me", ["agent/far", "agent/two", "agent/one"]);
    expect(verdict).toMatchObject({
      schema: "mac.predispatch_conflict.v1",
      would_conflict: true,
      outcome: "conflict",
      base_ref: "main",
      topic_ref: "agent/me",
      conflicting_ref: "agent/two",
      conflicted_files: ["a.txt", "b.txt"],
      advisory: true,
      error: "",
    });
    expect(sides(verdict)).toEqual([
      ["agent/two", "high", "a.txt", "b.txt"],
      ["agent/one", "high", "b.txt"],
    ]);
    expect(verdict.findings[1].evidence).toMatchObject([
      { ref: "agent/one", line: 5, text: "one" },
      { ref: "agent/me", line: 5, text: "me" },
    ]);
  });

  test("a pattern expands, each ref counts once, and the candidate is left out", async () => {
    const check = await predispatchOn(fleet());
    const verdict = await check("agent/me", ["agent/*", "refs/heads/agent/one", "*", "nobody/*"]);
    expect(verdict.findings.map(({ refs }) => refs[0])).toEqual(["agent/one", "agent/two"]);
    expect(codes(verdict)).toEqual(["no_match"]);
  });

  test("a pattern finds branches that are only on origin", async () => {
    const check = await predispatchOn(fleet().clone());
    expect((await check("agent/me", ["agent/*"])).conflicting_ref).toBe("agent/one");
    expect((await check("agent/me", ["origin/agent/t*"])).conflicting_ref).toBe("origin/agent/two");
  });

  test("an empty list means none, and no list says that nothing is known", async () => {
    const check = await predispatchOn(fleet());
    expect(await check("agent/me", [])).toMatchObject({
      would_conflict: false,
      outcome: "clean",
      conflicting_ref: "",
      warnings: [],
    });
    expect(codes(await check("agent/me", undefined))).toEqual(["nothing_in_flight"]);
  });

  test("work stacked on an in-flight branch does not conflict with it", async () => {
    const repo = fleet();
    repo.branch("stacked", { "b.txt": lines({ 5: "after one" }) }, "agent/one");
    expect((await (await predispatchOn(repo))("stacked", ["agent/one"])).outcome).toBe("clean");
  });

  test("a rename on the base carries a clash to the new path", async () => {
    const repo = TestRepo.create();
    repo.branch("me", { "a.txt": lines({ 5: "me" }) });
    repo.commit({ "a.txt": null, "moved.txt": lines() });
    repo.branch("other", { "moved.txt": lines({ 5: "other" }) });
    expect(sides(await (await predispatchOn(repo))("me", ["other"]))).toEqual([["other", "high", "moved.txt"]]);
  });
});

describe("work that conflicts with the base", () => {
  test("the candidate's clash with the base is reported once", async () => {
    const repo = TestRepo.create();
    repo.branch("me", { "a.txt": lines({ 5: "me", 12: "me" }) });
    repo.commit({ "a.txt": lines({ 5: "main" }) });
    repo.branch("elsewhere", { b: "b\n" });
    repo.branch("same-file", { "a.txt": lines({ 5: "main", 19: "far" }) });
    repo.branch("takes-part", { "a.txt": lines({ 5: "main", 12: "too" }) });
    const verdict = await (await predispatchOn(repo))("me", ["elsewhere", "same-file", "takes-part"]);
    expect(verdict).toMatchObject({ would_conflict: true, conflicting_ref: "", conflicted_files: ["a.txt"] });
    expect(sides(verdict)).toEqual([
      ["main", "high", "a.txt"],
      ["takes-part", "high", "a.txt"],
    ]);
    expect(verdict.findings[1].evidence.map(({ text }) => text)).toEqual(["too", "me"]);
  });

  test("a stale in-flight branch is a warning, and a clash in its stale files is medium", async () => {
    const repo = TestRepo.create({ "a.txt": lines(), "b.txt": lines() });
    repo.branch("stale", { "a.txt": lines({ 5: "stale", 15: "stale" }), "b.txt": lines({ 5: "stale" }) });
    repo.commit({ "a.txt": lines({ 5: "main" }) });
    repo.branch("innocent", { "a.txt": lines({ 5: "main", 10: "me" }) });
    repo.branch("in-stale-file", { "a.txt": lines({ 5: "main", 15: "me" }) });
    repo.branch("on-stale-lines", { "a.txt": lines({ 5: "me" }) });
    repo.branch("in-fresh-file", { "b.txt": lines({ 5: "me" }) });
    const check = await predispatchOn(repo);
    const innocent = await check("innocent", ["stale"]);
    expect([innocent.outcome, ...codes(innocent)]).toEqual(["clean", "stale_ref"]);
    expect(sides(await check("in-stale-file", ["stale"]))).toEqual([["stale", "medium", "a.txt"]]);
    expect(sides(await check("in-fresh-file", ["stale"]))).toEqual([["stale", "high", "b.txt"]]);
    const [{ severity, evidence }] = (await check("on-stale-lines", ["stale"])).findings;
    expect([severity, evidence]).toMatchObject([
      "medium",
      [
        { line: 5, text: "stale" },
        { line: 5, text: "me" },
      ],
    ]);
  });

  test("a stale deletion still clashes with the candidate's edit", async () => {
    const repo = TestRepo.create();
    repo.branch("stale", { "a.txt": null });
    repo.commit({ "a.txt": lines({ 1: "main" }) });
    repo.branch("me", { "a.txt": lines({ 1: "main", 15: "me" }) });
    expect(sides(await (await predispatchOn(repo))("me", ["stale"]))).toEqual([["stale", "medium", "a.txt"]]);
  });

  const text = (word) => ({ f: lines({ 5: word }) });
  const binary = (word) => ({ f: `\0${word}` });
  const moved = (from, to) => ({ [from]: null, [to]: lines() });

  test.each([
    ["a binary file", binary("stale"), binary("main"), binary("me")],
    ["a deleted file that the candidate renames", { f: null }, text("main"), { f: null, g: lines({ 5: "main" }) }],
    ["a file renamed three ways", moved("f", "stale"), moved("f", "main"), moved("main", "me")],
  ])("a clash that no marker can show is found: %s", async (_name, stale, main, me) => {
    const repo = TestRepo.create({ f: lines() });
    repo.branch("stale", stale);
    repo.commit(main);
    repo.branch("me", me);
    const { findings } = await (await predispatchOn(repo))("me", ["stale"]);
    expect(findings).toMatchObject([{ severity: "medium", refs: ["stale", "me"] }]);
    if (stale.f) expect(findings[0].evidence[0].text).toContain(repo.sha("stale:f").slice(0, 12));
  });

  test.each([text, binary])("a candidate that has merged the stale work and settled it is clean", async (content) => {
    const repo = TestRepo.create(content("old"));
    repo.branch("stale", content("stale"));
    repo.commit(content("main"));
    repo.git("checkout", "-qb", "me", "stale");
    repo.tryGit("merge", "main");
    repo.commit(content("settled"));
    expect((await (await predispatchOn(repo))("me", ["stale"])).outcome).toBe("clean");
  });

  test("work that only moves the file, or makes the same edit, shares no blame for a clash with the base", async () => {
    const repo = TestRepo.create({ f: lines() });
    repo.branch("me", text("me"));
    repo.branch("twin", { ...text("me"), other: "x\n" });
    repo.commit(text("main"));
    repo.branch("mover", { f: null, g: lines({ 5: "main" }) });
    expect(sides(await (await predispatchOn(repo))("me", ["mover", "twin"]))).toEqual([["main", "high", "f"]]);
  });

  test("a branch that was squashed long ago raises nothing", async () => {
    const repo = TestRepo.create();
    repo.branch("old", { "a.txt": lines({ 5: "old" }) });
    repo.squash("old");
    repo.commit({ "a.txt": lines({ 5: "newer" }) });
    repo.branch("me", { "a.txt": lines({ 5: "me" }) });
    expect(await (await predispatchOn(repo))("me", ["old"])).toMatchObject({ outcome: "clean", warnings: [] });
  });
});

describe("errors", () => {
  test.each([true, false])("with advisory %s", async (advisory) => {
    const check = await predispatchOn(fleet());
    const unknown = { outcome: "unknown", would_conflict: !advisory, advisory, conflicted_files: [] };
    const verdict = await check("agent/me", ["agent/far", "x", "y"], { advisory });
    expect(verdict).toMatchObject({ ...unknown, conflicting_ref: "x", error: "cannot resolve in-flight ref 'x'" });
    expect(verdict.warnings.map(({ message }) => message)).toEqual([verdict.error, "cannot resolve in-flight ref 'y'"]);
    expect(await check("x", [], { advisory })).toMatchObject({
      ...unknown,
      conflicting_ref: "",
      error: "cannot resolve topic ref 'x'",
    });
    expect(await check("x", [], { advisory, base_ref: "b" })).toMatchObject({
      ...unknown,
      error: "cannot resolve base ref 'b'",
    });
    expect(await check(undefined, [], { advisory })).toMatchObject({
      ...unknown,
      error_code: "no_candidate",
      topic_ref: "",
    });
  });

  test("an error in one ref hides no conflict with another", async () => {
    const repo = fleet();
    repo.git("branch", "orphan", repo.git("commit-tree", "-m", "orphan", "main^{tree}"));
    const verdict = await (await predispatchOn(repo))("agent/me", ["agent/far", "orphan", "x", "agent/one"]);
    expect(verdict).toMatchObject({
      outcome: "conflict",
      conflicting_ref: "agent/one",
      error_code: "unrelated_histories",
    });
    expect(verdict.error).toContain("'orphan'");
    expect(codes(verdict)).toEqual(["unrelated_histories", "unresolved_ref"]);
  });
});

test("polling adds nothing while other branches move, yet the verdict is fresh", async () => {
  const repo = fleet();
  const check = await predispatchOn(repo);
  const first = await check("agent/me", ["agent/*"]);
  const moved = repo.branch("agent/one", { unrelated: "x\n" });
  const second = await check("agent/me", ["agent/*"]);
  expect(second.check_id).toBe(first.check_id);
  expect(second.findings[0].evidence[0].sha).toBe(moved);
  repo.branch("agent/one", { "b.txt": lines() });
  expect((await check("agent/me", ["agent/*"])).check_id).not.toBe(first.check_id);
  expect((await check.service.get("/history?type=check.predispatch")).body.items).toHaveLength(2);
});
