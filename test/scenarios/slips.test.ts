import { execSync } from "node:child_process";
import { describe, expect, test } from "vitest";
import { breaksOf } from "../support/logical.js";
import { GIT_ENV, lines, TestRepo } from "../support/repo.js";
import { startService } from "../support/service.js";

const MARKED = `${"<".repeat(7)} HEAD\nours\n${"=".repeat(7)}\ntheirs\n${">".repeat(7)} other\n`;

async function gateOf(repo, options = {}) {
  const service = await startService(repo, options);
  return async (topic_ref) => (await service.post("/merge-gate", { topic_ref, logical: "block" })).body;
}

describe("conflict markers", () => {
  test("stop a merge that git makes, in a file of any kind and with any line endings", async () => {
    const repo = TestRepo.create();
    repo.branch("work", { "notes/todo": `one\n${MARKED}`.replaceAll("\n", "\r\n") });
    expect(await (await gateOf(repo))("work")).toMatchObject({
      outcome: "conflict",
      conflicted_files: ["notes/todo"],
      findings: [
        {
          rule: "conflict_markers",
          severity: "high",
          evidence: [{ ref: "work", line: 2 }],
          actions: [{ ref: "work" }],
        },
      ],
    });
  });

  test("are told from those that are there on purpose", async () => {
    const base = { "old.txt": MARKED.replace("ours", "old"), "edited.txt": MARKED };
    const b = {
      "old.txt": null,
      "moved.txt": base["old.txt"],
      "edited.txt": MARKED.replace("ours", "mine"),
      "README.rst": "Pricing\n=======\n\nCheap.\n",
      "half.txt": MARKED.slice(0, -15),
      "prompt.txt": MARKED.replace("HEAD", "SEARCH"),
      "test/fixtures/one.c": MARKED,
      "docs/git.md": `A conflict looks like this:\n\n\`\`\`\n${MARKED}\`\`\`\n`,
      "docs/git.adoc": `When a merge stops:\n\n----\n${MARKED}----\n`,
      "test_parse.py": `TEXT = """\n${MARKED}"""\n`,
      "parse.test.ts": `const text = \`\n${MARKED}\`;\n`,
      "t/merge.sh": `cat >expect <<-\\EOF\n${MARKED}EOF\n`,
      "docs/html.md": `A conflict:\n\n<pre>\n${MARKED}</pre>\n`,
      "docs/nested.md": `When a rebase stops:\n\n~~~~md\n~~~js\n${MARKED}~~~\n~~~~\n`,
      "spec/parse_spec.rb": `TEXT = <<-eos\n${MARKED}eos\n`,
      "src/parse.rs": `#[cfg(test)]\nmod tests {\n  const TEXT: &str = r#"\n${MARKED}"#;\n}\n`,
      "docs/real.md": `A conflict is bad.\n\n${MARKED}`,
      "docs/fenced.md": `Run:\n\n\`\`\`\n${MARKED}\`\`\`\n`,
      "conflict.test.ts": `test("one", () => {\n${MARKED}});\n`,
    };
    expect(await breaksOf({ base, a: { "a.md": "a\n" }, b })).toEqual(
      ["conflict.test.ts", "docs/fenced.md", "docs/real.md"].map((path) => `high conflict_markers ${path}`),
    );
  });
});

test.each([
  ["README.md", "```sh\ngit clone shop\n"],
  ["README.rst", "Get it with git clone.\n"],
  ["requirements.txt", "merge-args\n"],
  ["tests/CMakeLists.txt", "project(shop)\n"],
  ["map.html", '<div class="marker"></div>\n'],
  ["de.po", 'msgid "Merge accounts"\n'],
])("markers in %s are no example", async (path, above) => {
  expect(await breaksOf({ base: {}, a: { "a.md": "a\n" }, b: { [path]: above + MARKED } })).toEqual([
    `high conflict_markers ${path}`,
  ]);
});

describe("a dropped change", () => {
  const FIX = { 3: "check the token first", 15: "the base's wording" };
  const OWN = { 15: "the branch's wording" };

  /** `work` and `main` clash in line 15, and `main` also has a fix in line 3 and a new file. */
  function diverged() {
    const repo = TestRepo.create();
    repo.branch("work", { "a.txt": lines(OWN) });
    repo.commit({ "a.txt": lines(FIX), "new.txt": "a landed file\n" });
    repo.git("checkout", "-q", "work");
    return repo;
  }
  function merged(files, ...message) {
    const repo = diverged();
    repo.tryGit("merge", "main");
    repo.commit(files, ...(message.length > 0 ? message : ["Merge branch 'main' into remove-things"]));
    return repo;
  }
  function rebased(text) {
    const repo = diverged();
    repo.tryGit("rebase", "main");
    repo.write({ "a.txt": text });
    repo.git("add", "-A");
    repo.git("-c", "core.editor=true", "rebase", "--continue");
    return repo;
  }
  function after(repo, change) {
    change(repo);
    return repo;
  }
  const droppedIn = async (repo) =>
    (await (await gateOf(repo))("work")).findings.map(({ severity, rule, files }) => `${severity} ${rule} ${files}`);

  test.each([
    ["a merge that takes one side's file", () => merged({ "a.txt": lines(OWN) }), "a.txt"],
    [
      "merge -s ours",
      () => after(diverged(), (repo) => repo.git("merge", "-s", "ours", "-m", "Merge main", "main")),
      "a.txt,new.txt",
    ],
    ["one that names a feature", () => merged({ "a.txt": lines(OWN) }, "Add a delete button and a dropdown"), "a.txt"],
    [
      "one that a sound merge has followed",
      () =>
        after(merged({ "a.txt": lines(OWN) }), (repo) => {
          repo.git("checkout", "-q", "main");
          repo.commit({ "later.txt": "landed later\n" });
          repo.git("checkout", "-q", "work");
          repo.git("merge", "-m", "Merge main", "main");
        }),
      "a.txt",
    ],
    ["a rebase that takes one side's file", () => rebased(lines(OWN)), "a.txt"],
    [
      "a squash onto a newer base",
      () => after(diverged(), (repo) => [repo.git("reset", "--soft", "main"), repo.commit({}, "Squash")]),
      "a.txt,new.txt",
    ],
  ])("is %s", async (_name, make, files) => {
    expect(await droppedIn(make())).toEqual([`medium dropped_change ${files}`]);
  });

  const SOUND = { "a.txt": lines({ ...FIX, ...OWN }) };
  test.each([
    ["a merge that settles only the clash", () => merged(SOUND)],
    ["such a rebase", () => rebased(SOUND["a.txt"])],
    ["a merge that says so", () => merged({ "a.txt": lines(OWN) }, "Merge main\n\nThis reverts the token check.")],
    ["a line that has moved", () => merged({ "a.txt": lines(OWN), "b.txt": `${FIX[3]}\n` })],
    [
      "a later commit of the branch's own",
      () => after(merged(SOUND), (repo) => repo.commit({ "a.txt": lines({ ...OWN, 9: "more" }) })),
    ],
    [
      "a revert",
      () =>
        after(diverged(), (repo) => [
          repo.git("reset", "--hard", "main"),
          repo.git("revert", "-n", "HEAD"),
          repo.commit({}, "Not yet"),
        ]),
    ],
  ])("is not %s", async (_name, make) => {
    expect(await droppedIn(make())).toEqual([]);
  });

  test("quotes the lost lines, and ends once its command has put them back", async () => {
    const repo = TestRepo.create();
    repo.branch("work", { "a.txt": lines(OWN) });
    repo.commit({ "a.txt": lines({ 3: FIX[3] }) });
    repo.git("checkout", "-q", "work");
    repo.git("merge", "-s", "ours", "-m", "Merge main", "main");
    const gate = await gateOf(repo);
    const [{ evidence, actions }] = (await gate("work")).findings;
    expect(evidence[0]).toMatchObject({ ref: "main", line: 3, text: FIX[3] });
    execSync(actions[0].command, { cwd: repo.path, env: GIT_ENV, stdio: "pipe" });
    repo.commit({});
    expect((await gate("work")).findings).toEqual([]);
  });
});

describe("merge_like", () => {
  function withUnion() {
    const repo = TestRepo.create({ ".gitattributes": "NEWS merge=union\n", NEWS: lines() });
    repo.branch("same", { NEWS: lines({ 1: "ours" }) });
    repo.branch("apart", { NEWS: lines({ 10: "ours" }) });
    repo.branch("rival", { NEWS: lines({ 10: "theirs" }) });
    repo.commit({ NEWS: lines({ 1: "theirs" }) });
    return repo;
  }
  const codesOf = ({ outcome, warnings }) => [outcome, ...warnings.map(({ code }) => code)];

  test("git warns where only merge=union makes a merge clean", async () => {
    const service = await startService(withUnion());
    const ask = async (route, request) => codesOf((await service.post(route, request)).body);
    expect(await ask("/merge-gate", { topic_ref: "same" })).toEqual(["clean", "merge_attribute"]);
    expect(await ask("/merge-gate", { topic_ref: "apart" })).toEqual(["clean"]);
    expect(await ask("/predispatch", { topic_ref: "apart", in_flight_refs: ["rival"] })).toEqual([
      "clean",
      "merge_attribute",
    ]);
    const { body } = await service.post("/merge-train", { refs: ["apart", "rival"] });
    expect(body.warnings.map(({ code }) => code)).toEqual(["merge_attribute"]);
  });

  test("github ignores the attribute", async () => {
    const gate = await gateOf(withUnion(), { config: { merge_like: "github" } });
    expect(await gate("same")).toMatchObject({ outcome: "conflict", conflicted_files: ["NEWS"], warnings: [] });
    expect(codesOf(await gate("apart"))).toEqual(["clean"]);
  });
});
