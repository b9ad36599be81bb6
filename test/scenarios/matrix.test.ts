import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { flatName } from "../../src/git/shadow.js";
import { compareAll } from "../../src/judge/compare-all.js";
import { DeconflictError } from "../../src/model/errors.js";
import { inquiryOf, openRepository, partiesOf } from "../support/engine.js";
import { TestRepo, tempDir } from "../support/repo.js";
import { startService } from "../support/service.js";

const RIVALS = ["agent/a", "agent/b", "agent/c"];
const namesOf = ({ pairs }) => pairs.map(({ ref_a, ref_b }) => `${ref_a} ${ref_b}`);

function rivals() {
  const repo = TestRepo.create({ "a.txt": "start\n", "b.txt": "start\n" });
  for (const name of RIVALS) repo.branch(name, { "a.txt": `${name}\n` });
  repo.branch("agent/apart", { "b.txt": "apart\n" });
  return repo;
}

async function matrixOf(repo, options = {}) {
  const service = await startService(repo, options);
  return async (request = {}) => (await service.post("/matrix", { refs: ["agent/*"], ...request })).body;
}

test("lists each pair once, and follows a branch that moves", async () => {
  const repo = rivals();
  const ask = await matrixOf(repo);
  const first = await ask();
  expect(namesOf(first)).toEqual(["agent/a agent/b", "agent/a agent/c", "agent/b agent/c"]);
  expect(first).toMatchObject({ outcome: "conflict", base_conflicts: [], pairs_truncated: false });
  expect(first.pairs[0]).toMatchObject({
    conflicted_files: ["a.txt"],
    findings: [{ rule: "merge_conflict", severity: "high" }],
  });
  repo.git("branch", "--force", "agent/c", "agent/apart");
  expect(namesOf(await ask())).toEqual(["agent/a agent/b"]);
});

test("work behind the base is listed apart, and landed work not at all", async () => {
  const repo = rivals();
  repo.squash("agent/a");
  repo.commit({ "a.txt": "later\n" });
  const answer = await (await matrixOf(repo))({ refs: ["agent/a", "agent/b", "agent/apart"] });
  expect(answer).toMatchObject({ base_conflicts: [{ ref: "agent/b", conflicted_files: ["a.txt"] }], pairs: [] });
});

test("a bad ref is a warning, and the answer is never clean", async () => {
  const ask = await matrixOf(rivals());
  const answer = await ask({ refs: ["agent/a", "gone", "agent/apart"] });
  expect(answer).toMatchObject({ outcome: "unknown", refs: ["agent/a", "agent/apart"], unchecked: ["gone"] });
  expect(namesOf(await ask({ refs: ["agent/b", "gone", "agent/a"] }))).toEqual(["agent/a agent/b"]);
});

test("a worktree is no rival of its own branch", async () => {
  const repo = rivals();
  const desk = join(tempDir(), "desk");
  repo.git("worktree", "add", "-q", desk, "agent/a");
  writeFileSync(join(desk, "b.txt"), "unsaved\n");
  const answer = await (await matrixOf(repo))({ refs: ["agent/a", "agent/apart", "worktree:desk"] });
  expect(namesOf(answer)).toEqual(["agent/apart worktree:desk"]);
});

test.each([
  ["agent/a", "agent/b"],
  ["agent/b", "agent/a"],
])("a break by %s in %s is listed once, and counts only under block", async (changer, caller) => {
  const repo = TestRepo.create({ "shop/__init__.py": "", "shop/tax.py": "def rate(item):\n    return 1\n" });
  repo.branch(changer, { "shop/tax.py": "def rate(item, land):\n    return 1\n" });
  repo.branch(caller, { "shop/cart.py": "from shop.tax import rate\n\n\ndef total():\n    return rate(1)\n" });
  const ask = await matrixOf(repo);
  const findings = [{ rule: "signature_mismatch" }];
  expect(await ask({ logical: "off" })).toMatchObject({ outcome: "clean", pairs: [] });
  expect(await ask()).toMatchObject({ outcome: "clean", pairs: [{ conflicted_files: [], findings }] });
  expect(await ask({ logical: "block" })).toMatchObject({
    outcome: "conflict",
    pairs: [{ conflicted_files: ["shop/cart.py", "shop/tax.py"], findings }],
  });
});

async function withRivals(use) {
  const repository = await openRepository(rivals());
  await repository.view(async (view) => {
    const [base, ...works] = await partiesOf(view, ["main", ...RIVALS]);
    await use((logical) => inquiryOf(view, base, logical), works, view.engine);
  });
}

test("stops at the limit, and says so", () =>
  withRivals(async (inquiry, works) => {
    expect(await compareAll(inquiry(), works, { limit: 2 })).toMatchObject({ pairs: { length: 2 }, truncated: true });
    expect(await compareAll(inquiry(), works, { limit: 3 })).toMatchObject({ pairs: { length: 3 }, truncated: false });
  }));

test("merges no pair once the client has left", () =>
  withRivals(async (inquiry, works, { merger }) => {
    const controller = new AbortController();
    const running = compareAll({ ...inquiry(), signal: controller.signal }, works);
    controller.abort();
    await expect(running).rejects.toMatchObject({ name: "AbortError" });
    expect(merger.count).toBe(0);
  }));

test("gives up on the ref whose merges fail, and answers for the rest", () =>
  withRivals(async (inquiry, works, { merger, objects }) => {
    const [a, b, c] = works;
    const error = new DeconflictError("timeout", "git took too long");
    const many = merger.many.bind(merger);
    merger.many = async (requests) => {
      const texts = await objects.blobs(
        requests.map(({ theirs }) => `${theirs}:${flatName(0)}`),
        1000,
      );
      return (await many(requests)).map((merge, index) => (texts[index]?.includes(b.name) ? error : merge));
    };
    const asked = inquiry();
    expect((await compareAll(asked, works)).pairs).toMatchObject([{ first: a, second: c }]);
    expect(asked.inspection.unchecked).toEqual(new Set([b.name]));
  }));

test("an analysis that does not finish is an error only under block", () =>
  withRivals(async (inquiry, works) => {
    const analysers = { attempt: async () => new DeconflictError("analysis_timeout", "too slow") };
    const [warned, blocked] = ["warn", "block"].map((logical) => ({ ...inquiry(logical), analysers }));
    expect((await compareAll(warned, works)).pairs).toHaveLength(3);
    expect(warned.inspection.conclude(false)).toMatchObject({
      error_code: "",
      warnings: [{ code: "analysis_timeout" }],
    });
    await compareAll(blocked, works);
    expect(blocked.inspection.conclude(false).error_code).toBe("analysis_timeout");
  }));
