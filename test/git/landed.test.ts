import { expect, test, vi } from "vitest";
import { hasLanded, wereSquashed } from "../../src/git/landed.js";
import { openRepository, partiesOf } from "../support/engine.js";
import { lines, TestRepo } from "../support/repo.js";

/** Whether `work` is in `main`, and how many merges the search for a squash took. */
async function search(repo) {
  return (await openRepository(repo)).view(async (view) => {
    const { engine } = view;
    const [base, work] = await partiesOf(view, ["main", "work"]);
    const landings = await engine.projector.land(base.commit, [work.commit]);
    const before = engine.merger.count;
    const [landed] = await hasLanded(engine, landings);
    return { landed, merges: engine.merger.count - before };
  });
}

test.for(["\n", "\r\n"])(
  "only the commits that have the work's lines, ended by %j, are merged with it",
  async (end) => {
    const file = (edits) => ({ "a.txt": lines(edits).replaceAll("\n", end) });
    const repo = TestRepo.create(file({}));
    repo.branch("work", file({ 2: "  größer" }));
    for (const text of ["one", "two", "three"]) repo.commit(file({ 15: text }));
    expect(await search(repo)).toEqual({ landed: false, merges: 0 });
    repo.squash("work");
    repo.commit(file({ 2: "rewritten", 15: "three" }));
    expect(await search(repo)).toEqual({ landed: true, merges: 1 });
  },
);

test("squashed work with two merge bases has landed, though the base rewrote what they brought", async () => {
  const repo = TestRepo.create({ "a.txt": lines(), "b.txt": lines(), "w.txt": lines() });
  repo.branch("other", { "b.txt": lines({ 2: "other" }) });
  repo.commit({ "a.txt": lines({ 2: "main" }) });
  repo.branch("work", { "w.txt": lines({ 2: "work" }) });
  for (const name of ["work", "main"]) {
    repo.git("checkout", "-q", name);
    repo.git("merge", "-q", "--no-edit", "other");
  }
  repo.commit({ "a.txt": lines({ 2: "again" }), "b.txt": lines({ 2: "again" }) });
  repo.squash("work");
  repo.commit({ "w.txt": lines({ 2: "later" }) });
  expect((await search(repo)).landed).toBe(true);
});

test("each base commit is searched once, and a squash is found however many came before it", async () => {
  const repo = TestRepo.create({ "a.txt": lines() });
  // It writes no line, so only merges can tell.
  repo.branch("work", { "a.txt": lines().replace(/^.*\n/, "") });
  await (await openRepository(repo)).view(async ({ engine }) => {
    const asked = vi.spyOn(engine.merger, "many");
    const search = async () => {
      const [tip, work] = await engine.objects.commits([repo.sha("main"), repo.sha("work")]);
      asked.mockClear();
      const [squashed] = await wereSquashed(engine, tip, [work]);
      return [squashed, asked.mock.calls.flat(2).length];
    };
    for (const text of ["one", "two", "three"]) {
      repo.commit({ "a.txt": lines({ 15: text }) });
      expect(await search()).toEqual([false, 1]);
    }
    repo.commit({ "b.txt": "elsewhere" });
    expect(await search()).toEqual([false, 0]);
    repo.squash("work");
    repo.commit({ "a.txt": lines({ 1: "back" }) });
    expect(await search()).toEqual([true, 2]);
    repo.git("reset", "-q", "--hard", "HEAD~2");
    expect(await search()).toEqual([false, 0]);
  });
});

async function landedIn(repository) {
  return repository.view(async (view) => {
    const [base, work] = await partiesOf(view, ["main", "work"]);
    return (await hasLanded(view.engine, await view.engine.projector.land(base.commit, [work.commit])))[0];
  });
}

test("a squash is found after more than a hundred other commits to its file, with or without earlier searches", async () => {
  const repo = TestRepo.create({ "a.txt": lines() });
  repo.branch("work", { "a.txt": lines({ 2: "work" }) });
  for (let version = 0; version <= 100; version++) repo.commit({ "a.txt": lines({ 15: `v${version}` }) });
  const running = await openRepository(repo);
  expect(await landedIn(running)).toBe(false);
  repo.squash("work");
  repo.commit({ "a.txt": lines({ 2: "later", 15: "v100" }) });
  expect([await landedIn(running), await landedIn(await openRepository(repo))]).toEqual([true, true]);
});

test("a search in vain is made again under other attributes", async () => {
  const repo = TestRepo.create({ "a.txt": lines() });
  repo.branch("work", { "a.txt": lines({ 2: "work" }) });
  repo.commit({ "a.txt": lines({ 15: "main" }) });
  repo.squash("work");
  repo.commit({ "a.txt": lines({ 2: "later", 15: "main" }), ".gitattributes": "a.txt -merge\n" });
  const running = await openRepository(repo);
  expect(await landedIn(running)).toBe(false);
  repo.commit({ ".gitattributes": null });
  expect(await landedIn(running)).toBe(true);
});
