import {
  chmodSync,
  existsSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { tempDir } from "../support/repo.js";
import { Rig, verifierOf } from "./commands-fixture.js";

const LIST = "find . -mindepth 1 | LC_ALL=C sort | xargs";
const RANDOM = "od -An -N8 -tx1 /dev/urandom";
const signal = new AbortController().signal;

describe("moving from tree to tree", () => {
  test("writes only what differs", async () => {
    const rig = new Rig({ same: "1", changed: "1", "gone/file": "1", flips: "file" });
    rig.repo.branch("next", { changed: "2", gone: null, flips: null, "flips/inner": "3" });
    await rig.output("true");
    const mtimes = () => ["same", "changed"].map((path) => statSync(rig.inTree(path)).mtimeMs);
    const before = mtimes();
    await rig.restart();
    rig.reads = [];
    expect(await rig.output(`${LIST}; cat changed`, {}, "next")).toBe("./changed ./flips ./flips/inner ./same\n2");
    expect(rig.reads).toHaveLength(2);
    expect(mtimes()[0]).toBe(before[0]);
    expect(mtimes()[1]).toBeGreaterThan(before[1]);
    expect(await rig.output(LIST)).toBe("./changed ./flips ./gone ./gone/file ./same");
  });

  test("checks out modes, links, submodules and any name", async () => {
    const rig = new Rig({ tool: "#!/bin/sh\necho ran", "é 😀/-x\ny": "odd" });
    chmodSync(join(rig.repo.path, "tool"), 0o755);
    symlinkSync("tool", join(rig.repo.path, "link"));
    if (process.platform === "linux") writeFileSync(Buffer.from(`${rig.repo.path}/caf\xe9`, "latin1"), "latin");
    rig.repo.git("add", "-A");
    rig.repo.git("update-index", "--add", "--cacheinfo", `160000,${rig.repo.sha("main")},module`);
    rig.repo.git("commit", "-qm", "odd files");
    expect(await rig.output("./link; test -d module && cat 'é 😀'/*")).toBe("ran\nodd");
    rig.reads = [];
    if (process.platform === "linux") expect(await rig.output(`cat "$(printf 'caf\\351')"`)).toBe("latin");
    expect(rig.reads).toEqual([]);
  });

  test("undoes all that a run did, however it hid it", async () => {
    const rig = new Rig({ a: "aaa", b: "b", c: "c", "d/e": "e" });
    const deep = `(for i in $(seq 25); do mkdir ${"x".repeat(200)} && cd -P x* || break; done) 2>/dev/null`;
    await rig.output(`touch -r a stamp; printf zzz 1<>a; touch -r stamp a; rm b; chmod +x c; mkfifo d/pipe
      mkdir -p new/locked; touch new/locked/f ~/f $TMPDIR/f; chmod 0 new/locked d; ${deep}`);
    expect(await rig.output(`${LIST}; cat a b d/e; test ! -x c && find ~ $TMPDIR -mindepth 1`)).toBe(
      "./a ./b ./c ./d ./d/e\naaabe",
    );
  });

  test("keeps the kept paths, but not a tree's files in them", async () => {
    const rig = new Rig();
    rig.repo.branch("next", { "build/cache/sub/committed": "x" });
    const keep = ["./build/cache/", "~/.cache", "../outside"];
    await rig.output("mkdir ~/.cache; touch build/cache/sub/made build/other ~/.cache/made ~/other", { keep }, "next");
    // With no close, as after a kill.
    rig.runner = rig.newRunner();
    expect(await rig.output("find build -type f; cd; find . -type f", { keep })).toBe(
      "build/cache/sub/made\n./.cache/made",
    );
  });

  test("gives runs at the same time a workspace each, and reuses them", async () => {
    const rig = new Rig();
    rig.repo.branch("next", { "a.txt": "b\n" });
    const trees = [await rig.tree(), await rig.tree("next")];
    const both = () =>
      trees.map((tree) => rig.runner.run({ repo: "app", verifier: verifierOf("cat a.txt"), tree }, signal));
    for (const _ of [1, 2]) expect((await Promise.all(both())).map(({ output }) => output)).toEqual(["a", "b"]);
    expect(readdirSync(rig.dir)).toHaveLength(2);
  });

  test("survives a damaged record, and a tree that cannot be read", async () => {
    const rig = new Rig();
    await rig.output("touch left");
    await rig.restart();
    writeFileSync(rig.inTree("../../state.json"), '{"made": [');
    const tree = { ...(await rig.tree()), read: () => Promise.reject(new Error("connection lost")) };
    const { problem } = await rig.runner.run({ repo: "app", verifier: verifierOf("true"), tree }, signal);
    expect(problem).toEqual({ code: "verifier_crashed", message: "connection lost" });
    expect(await rig.output(LIST)).toBe("./a.txt");
  });
});

describe("setup", () => {
  const setup = `mkdir -p deps/lib; ${RANDOM} > deps/lib/id; ln -s lib/id deps/link; cp lock ~/cache; echo x >> a.txt`;
  const installs = { setup, setup_files: ["**/lock"] };
  const files = { "a.txt": "a\n", lock: "1\n" };

  test("runs again only when its command or its files change, also after a kill", async () => {
    const rig = new Rig(files);
    rig.repo.branch("code", { "a.txt": "b\n" });
    rig.repo.branch("bump", { lock: "2\n" });
    const idOn = (ref: string, more = {}) => rig.output("cat deps/link", { ...installs, ...more }, ref);
    const first = await idOn("main");
    rig.runner = rig.newRunner();
    expect(await idOn("code")).toBe(first);
    const bumped = await idOn("bump");
    expect(bumped).not.toBe(first);
    expect(await idOn("bump", { setup: `${setup};` })).not.toBe(bumped);
    expect(await rig.output(LIST)).toBe("./a.txt ./lock");
  });

  test("neither a run nor a tree alters what it made for the next", async () => {
    const rig = new Rig(files);
    rig.repo.branch("vendors", { "deps/lib/id": "mine\n" });
    const show = `${LIST}; cat deps/link ~/cache a.txt`;
    const first = await rig.output(show, installs);
    expect(first).toMatch(/\n1\na$/);
    await rig.output("echo bad 1<>deps/lib/id; mkdir deps/.cache; rm deps/link; echo bad > ~/cache", installs);
    expect(await rig.output(show, installs)).toBe(first);
    expect(await rig.output("cat deps/link; rm -r deps", installs, "vendors")).toBe("mine");
    expect(await rig.output(show, installs)).toBe(first);
  });

  test("that failed leaves nothing, and is tried again", async () => {
    const rig = new Rig(files);
    rig.repo.branch("broken", { broken: "" });
    const fragile = { setup: "mkdir deps && if test -e broken; then echo no such package; exit 127; fi" };
    expect(await rig.run("true", fragile, "broken")).toMatchObject({
      exit_code: -1,
      output: "no such package",
      problem: { code: "setup_failed" },
    });
    expect(await rig.output(LIST, fragile)).toBe("./a.txt ./deps ./lock");
  });

  test("runs again when its copy is lost", async () => {
    const rig = new Rig(files);
    await rig.output("rm -r deps", installs);
    rmSync(rig.inTree("../../setup"), { recursive: true });
    expect((await rig.run("true", installs)).problem?.code).toBe("verifier_crashed");
    await rig.output("cat deps/link", installs);
  });
});

describe("reports", () => {
  const PASSED = '<testsuite><testcase name="t"/></testsuite>';
  const report = { format: "junit", file: "out/report.xml" } as const;
  const write = `mkdir -p out; echo '${PASSED}' > out/report.xml`;

  test("only one that this run wrote counts", async () => {
    const rig = new Rig();
    rig.repo.branch("commits", { "out/report.xml": PASSED });
    for (const more of [{ report }, { report, keep: ["out"] }, { report, setup: write }]) {
      await rig.output(write, more);
      expect((await rig.run("true", more)).problem?.code).toBe("report_missing");
    }
    expect((await rig.run("true", { report }, "commits")).problem?.code).toBe("report_missing");
  });

  test("a link or a pipe is no report", async () => {
    const [rig, outside] = [new Rig(), tempDir()];
    writeFileSync(join(outside, "report.xml"), PASSED);
    const tricks = [
      `ln -s ${outside} out`,
      `mkdir out; ln -s ${outside}/report.xml out`,
      "mkdir out; mkfifo out/report.xml",
    ];
    for (const run of tricks)
      expect((await rig.run(run, { report, keep: ["out"] })).problem?.code).toBe("report_missing");
    const elsewhere = { report: { ...report, file: join(outside, "report.xml") } };
    expect((await rig.run("true", elsewhere)).problem?.code).toBe("report_missing");
    expect(readFileSync(join(outside, "report.xml"), "utf8")).toBe(PASSED);
  });
});

describe("paths that lead outside", () => {
  test("no link is followed, whether a tree, a run or setup made it", async () => {
    const [rig, outside] = [new Rig({ "dir/file": "inside", "cache/file": "inside" }), tempDir()];
    writeFileSync(join(outside, "file"), "outside");
    const before = statSync(outside).ctimeMs;
    rig.repo.git("checkout", "-qb", "links");
    rig.repo.write({ dir: null });
    symlinkSync(outside, join(rig.repo.path, "dir"));
    rig.repo.commit({});
    const more = { keep: ["cache", "dir/kept"], setup: `mkdir -p deps; echo made > deps/file; ln -s ${outside} away` };
    const relink = `for path in dir cache deps; do rm -r $path; ln -s ${outside} $path; done`;
    for (const [run, ref] of [
      ["true", "links"],
      [relink, "main"],
    ]) {
      await rig.output(run, more, ref);
      expect(await rig.output("cat dir/file cache/file deps/file", more)).toBe("insideinsidemade");
    }
    expect(readFileSync(join(outside, "file"), "utf8")).toBe("outside");
    expect(statSync(outside).ctimeMs).toBe(before);
  });

  test("a tree with .., .git or a file behind a link is refused", async () => {
    const rig = new Rig();
    const tree = await rig.tree();
    const [file] = await tree.list();
    const behindLink = [
      { ...file, mode: "120000" },
      { ...file, path: "a.txt/b" },
    ];
    const lists = ["../escaped", "a/../../b", ".git/config", "a/.GIT/hooks/x", "/abs"].map((path) => [
      { ...file, path },
    ]);
    for (const entries of [...lists, behindLink, behindLink.toReversed()]) {
      const job = { repo: "app", verifier: verifierOf("true"), tree: { ...tree, list: async () => entries } };
      expect((await rig.runner.run(job, signal)).problem?.message).toContain("cannot be checked out");
    }
    expect(existsSync(rig.dir) && readdirSync(rig.dir)).toEqual([]);
  });
});
