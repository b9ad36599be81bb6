import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { openRepository } from "../support/engine.js";
import { GIT_ENV, lines, TestRepo } from "../support/repo.js";
import { startService } from "../support/service.js";

// A longer hunt: HISTORIES=200 SEED=7 npm test -- test/git/shallow
const numRuns = Number(process.env.HISTORIES ?? 6);
// With this seed, git alone takes a wrong merge base in the shallow clone.
const seed = Number(process.env.SEED ?? 4);

const TOO_SHALLOW = { outcome: "unknown", error_code: "shallow_history" };

const serveClone = (repo, depth) => startService(repo.clone("--bare", `--depth=${depth}`, "--no-single-branch"));
const gate = async (service, topic_ref) => (await service.post("/merge-gate", { base_ref: "main", topic_ref })).body;
const merge = (repo, name) => repo.git("merge", "-q", "--no-ff", "-m", "merge", name);

function pad(repo, count) {
  for (let n = 0; n < count; n++) repo.git("commit", "-q", "--allow-empty", "-m", "more");
}

/** Merges a branch that is longer than the clones are deep, and then deletes it. */
function mergeLongBranch(repo, from, into = "main") {
  repo.git("checkout", "-q", "-b", "long", from);
  pad(repo, 6);
  repo.git("checkout", "-q", into);
  merge(repo, "long");
  repo.git("branch", "-q", "-D", "long");
  repo.git("checkout", "-q", "main");
}

test("an older common ancestor does not stand in for a merge base that is cut off", async () => {
  const repo = TestRepo.create();
  repo.branch("side", { "side.txt": "side\n" });
  repo.commit({ "a.txt": lines({ 5: "fork" }) });
  repo.branch("topic", { "a.txt": lines() });
  repo.commit({ "a.txt": lines({ 5: "main" }) });
  pad(repo, 4);
  merge(repo, "side");
  expect(await gate(await startService(repo), "topic")).toMatchObject({ outcome: "conflict" });
  expect(await gate(await serveClone(repo, 4), "topic")).toMatchObject(TOO_SHALLOW);

  const clone = await openRepository(repo.clone("--bare", "--depth=4", "--no-single-branch"));
  const [main, topic, side] = ["main", "topic", "side"].map((name) => repo.sha(name));
  await clone.view(async ({ engine: { graph } }) => {
    await expect(graph.mergeBases(main, topic)).rejects.toMatchObject({ code: "shallow_history" });
    expect(await graph.commonAncestor([main, topic])).toBeUndefined();
    expect(await graph.commonAncestor([main, side])).toBe(side);
  });
});

test("a boundary below the fork point changes nothing, even on a merged branch", async () => {
  const repo = TestRepo.create();
  pad(repo, 4);
  mergeLongBranch(repo, "main~4");
  repo.branch("side", { "side.txt": "side\n" }, "main~1");
  repo.branch("fits", { "a.txt": lines({ 15: "fits" }) });
  repo.branch("clashes", { "a.txt": lines({ 5: "clashes" }) });
  repo.commit({ "a.txt": lines({ 5: "main" }) });
  merge(repo, "side");
  const service = await serveClone(repo, 4);
  expect(await gate(service, "fits")).toMatchObject({ outcome: "clean" });
  expect(await gate(service, "clashes")).toMatchObject({ outcome: "conflict" });
});

test("work with a cut-off branch in it can land, but other work may be hidden there", async () => {
  const repo = TestRepo.create();
  repo.branch("later", { "b.txt": "b\n" });
  repo.branch("first", { "c.txt": "c\n" });
  mergeLongBranch(repo, "main", "first");
  const service = await serveClone(repo, 4);
  expect(await gate(service, "first")).toMatchObject({ outcome: "clean" });
  for (const [topic_ref, other] of [
    ["later", "first"],
    ["first", "later"],
  ]) {
    const { body } = await service.post("/predispatch", { topic_ref, in_flight_refs: [other] });
    expect(body).toMatchObject(TOO_SHALLOW);
  }
});

/** Many merges, and lines with few values, so that a wrong merge base gives a wrong answer. */
const graph = fc.array(
  fc.noBias(fc.record({ back: fc.tuple(fc.nat(2), fc.nat(7)), file: fc.nat(1), value: fc.nat(3), cut: fc.nat(9) })),
  { minLength: 12, maxLength: 12 },
);

/** The last four commits of each graph are its branches. */
function buildGraphs(graphs) {
  const repo = TestRepo.create();
  let stream = "";
  const cuts = [];
  const names = graphs.map((commits, index) =>
    commits
      .map(({ back, file, value, cut }, at) => {
        const ref = `g${index}/${at}`;
        const parents = [...new Set(back.map((steps) => at - 1 - steps))].filter((parent: number) => parent >= 0);
        const links = parents.map((parent, n) => `${n ? "merge" : "from"} refs/heads/g${index}/${parent}\n`).join("");
        stream += `commit refs/heads/${ref}\ncommitter T <t@example.invalid> ${1_700_000_000 + at} +0000\n`;
        stream += `data ${ref.length}\n${ref}\n${links || "from refs/heads/main^0\n"}M 100644 inline f${file}\ndata 2\n${value}\n\n`;
        if (cut === 0) cuts.push(ref);
        return ref;
      })
      .slice(-4),
  );
  execFileSync("git", ["fast-import", "--quiet"], { cwd: repo.path, env: GIT_ENV, input: stream });
  return { repo, names, cuts };
}

test("an answer is the full clone's, or shallow_history", { timeout: numRuns * 15_000 }, async () => {
  const { repo, names, cuts } = buildGraphs(fc.sample(graph, { seed, numRuns }));
  // Any commits can be a boundary after several fetches, and git reads nothing beyond those that are listed.
  const clone = repo.clone("--bare");
  writeFileSync(join(clone.path, "shallow"), `${clone.git("rev-parse", ...cuts)}\n`);
  const services = [await startService(repo), await startService(clone)];
  const seen = new Set();
  for (const [base_ref, ...refs] of names) {
    const requests = refs.flatMap((topic_ref): [string, object][] => [
      ["/merge-gate", { topic_ref }],
      ["/predispatch", { topic_ref, in_flight_refs: refs }],
    ]);
    for (const [route, fields] of [...requests, ["/matrix", { refs }], ["/merge-train", { refs }]] as typeof requests) {
      const request = { base_ref, logical: "off", ...fields };
      const answers = await Promise.all(services.map((service) => service.post(route, request)));
      const [full, shallow] = answers.map(({ body }) => ({ ...body, check_id: "" }));
      const refused = [shallow.error_code, ...shallow.warnings.map(({ code }) => code)].includes("shallow_history");
      if (refused) expect(shallow.outcome).not.toBe("clean");
      else expect(shallow, `${route} ${JSON.stringify(request)}`).toEqual(full);
      seen.add(refused ? "refused" : shallow.outcome);
    }
  }
  expect(seen).toEqual(new Set(["refused", "clean", "conflict"]));
});
