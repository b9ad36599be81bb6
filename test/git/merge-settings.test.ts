import { expect, test } from "vitest";
import { gitIsAtLeast, needGit } from "../support/git-version.js";
import { lines, TestRepo } from "../support/repo.js";
import { startService } from "../support/service.js";

const spell = (letters) => [...letters].map((letter) => `${letter}\n`).join("");

/** Each of these files merges otherwise under one of the settings. */
function diverged() {
  const repo = TestRepo.create({
    ".gitattributes": "list merge=union\n",
    ".git/shared-attributes": "log merge=union\n",
    repeats: spell("bbcaaa"),
    endings: lines().replaceAll("\n", "\r\n"),
    list: spell("a"),
    log: spell("a"),
  });
  repo.branch("repeats", { repeats: spell("bbacaa") });
  repo.branch("endings", { endings: lines({ 5: "topic" }).replaceAll("\n", "\r\n") });
  repo.branch("list", { list: spell("axyb") });
  repo.branch("log", { log: spell("ab") });
  repo.commit({ repeats: spell("bbccaaaa"), endings: lines(), list: spell("axyc"), log: spell("ac") });
  return repo;
}

test("the gate answers as `git merge` does under the repository's settings", async () => {
  const repo = diverged();
  const service = await startService(repo);
  const expectGitsAnswer = async (topic_ref, when) => {
    const { body } = await service.post("/merge-gate", { base_ref: "main", topic_ref, logical: "off" });
    const clean = repo.tryGit("merge", "-q", "--no-commit", topic_ref).status === 0;
    const expected = { outcome: clean ? "clean" : "conflict", merged_tree_sha: clean ? repo.git("write-tree") : "" };
    repo.git("reset", "-q", "--hard");
    expect(body, `${topic_ref} ${when}`).toMatchObject(expected);
  };
  for (const [topic, settings] of Object.entries({
    repeats: { "diff.algorithm": "myers" },
    list: { "merge.conflictStyle": "diff3" },
    log: { "core.attributesFile": ".git/shared-attributes" },
    endings: { "merge.renormalize": "true", "core.autocrlf": "input" },
  })) {
    await expectGitsAnswer(topic, "before");
    for (const [key, value] of Object.entries(settings)) repo.git("config", key, value);
    await expectGitsAnswer(topic, "after");
  }
});

async function gateUnder(algorithms) {
  const repo = diverged();
  const service = await startService(repo);
  const answers = [];
  for (const algorithm of algorithms) {
    repo.git("config", "diff.algorithm", algorithm);
    answers.push((await service.post("/merge-gate", { base_ref: "main", topic_ref: "repeats", logical: "off" })).body);
  }
  return answers;
}

test("with a recent git, diff.algorithm decides the merge", async (context) => {
  needGit(context, 2, 50);
  expect(await gateUnder(["histogram", "myers"])).toMatchObject([
    { outcome: "clean", warnings: [] },
    { outcome: "conflict", warnings: [] },
  ]);
});

test("with an older git, a diff.algorithm that it cannot use is a warning", async (context) => {
  context.skip(gitIsAtLeast(2, 50), "needs a git older than 2.50");
  expect(await gateUnder(["histogram", "myers"])).toMatchObject([
    { outcome: "clean", warnings: [] },
    {
      outcome: "clean",
      warnings: [{ code: "merge_setting_ignored", message: expect.stringContaining("diff.algorithm") }],
    },
  ]);
});

test("an attributes file that cannot be read is a warning, and the check goes on", async () => {
  const repo = diverged();
  const service = await startService(repo);
  const warning = { code: "merge_setting_ignored", message: expect.stringContaining("core.attributesfile") };
  for (const [path, warnings] of Object.entries({ "/dev/null": [], "no/such/file": [warning] })) {
    repo.git("config", "core.attributesFile", path);
    const { body } = await service.post("/merge-gate", { base_ref: "main", topic_ref: "log", logical: "off" });
    expect(body, path).toMatchObject({ outcome: "conflict", warnings });
  }
});

test("the base's lines are not quoted as a side's in the diff3 conflict style", async () => {
  const repo = TestRepo.create();
  repo.git("config", "merge.conflictStyle", "diff3");
  repo.branch("topic", { "a.txt": lines({ 5: "topic" }) });
  repo.commit({ "a.txt": lines({ 5: "main" }) });
  const service = await startService(repo);
  const { body } = await service.post("/merge-gate", { base_ref: "main", topic_ref: "topic", logical: "off" });
  expect(body.findings[0].evidence).toMatchObject([
    { line: 5, text: "main" },
    { line: 5, text: "topic" },
  ]);
});

test("a setting that cannot be followed is named in a warning", async () => {
  const repo = TestRepo.create();
  repo.branch("topic", { "b.txt": "b\n" });
  const service = await startService(repo);
  const warnings = async () =>
    (await service.post("/merge-gate", { base_ref: "main", topic_ref: "topic", logical: "off" })).body.warnings;
  const harmless = { "pull.twohead": "ort", "branch.main.mergeoptions": "--no-ff --squash", "filter.lfs.clean": "cat" };
  for (const [key, value] of Object.entries(harmless)) repo.git("config", key, value);
  expect(await warnings()).toEqual([]);

  const ignored = { "pull.twohead": "resolve", "branch.main.mergeoptions": "-Xours", "merge.union.driver": "true" };
  for (const [key, value] of Object.entries({ ...ignored, "merge.renormalize": "true" }))
    repo.git("config", key, value);
  const found = await warnings();
  for (const key of [...Object.keys(ignored), "filter.lfs.clean"]) {
    expect(found).toContainEqual({ code: "merge_setting_ignored", message: expect.stringContaining(key) });
  }
});

test("every kind of check warns of an ignored setting, once", async () => {
  const repo = TestRepo.create();
  repo.git("config", "pull.twohead", "resolve");
  const refs = ["one", "two"];
  for (const name of refs) repo.branch(name, { [`${name}.txt`]: "new\n" });
  const service = await startService(repo);
  for (const [route, fields] of Object.entries({
    "/merge-gate": { topic_ref: "one" },
    "/predispatch": { topic_ref: "one", in_flight_refs: ["two"] },
    "/matrix": { refs },
    "/merge-train": { refs },
  })) {
    const { body } = await service.post(route, { base_ref: "main", logical: "off", ...fields });
    expect(body, route).toMatchObject({ outcome: "clean", warnings: [{ code: "merge_setting_ignored" }] });
  }
});
