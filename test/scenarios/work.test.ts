import { describe, expect, it } from "vitest";
import { eventually } from "../support/service.js";
import { addWorktree, codesOf, createProject, DAY, edit, watch } from "../support/watching.js";

describe("a piece of work", () => {
  it("has one id through commits, an amend, a rebase, a rename, a restart, and its squash and deletion", async () => {
    const repo = createProject();
    const a = addWorktree(repo, "a");
    const service = await watch(repo);
    const { work_id, ...fresh } = await service.work("a");
    expect(fresh).toMatchObject({ repo: "app", sha: repo.sha("main"), state: "in_flight", uncommitted: false });
    expect(fresh).toMatchObject({ worktree: a.path, task_ids: [], agent: "", pull_request: null, changed_files: 0 });
    const isNow = async (fields: object) =>
      expect(await service.items("/work")).toMatchObject([{ work_id, ...fields }]);

    await service.tasks({ id: "A" });
    await service.claim("A");
    a.write({ ...edit({ 1: "one" }), "new/file.txt": "new\n" });
    await isNow({ uncommitted: true, changed_files: 2, task_ids: ["A"], agent: "agent-A" });
    await isNow({ sha: a.commit({}), uncommitted: false });
    await service.complete("A");
    a.git("commit", "-q", "--amend", "-m", "reworded");
    repo.commit(edit({ 1: "hotfix" }, "b.txt"));
    a.git("rebase", "-q", "main");
    await isNow({ sha: a.sha("HEAD"), changed_files: 2 });
    await service.looked();
    a.git("branch", "-m", "renamed");
    a.git("commit", "-q", "--amend", "-m", "reworded again");
    await service.looked();
    await service.restart();
    await isNow({ ref: "renamed", task_ids: ["A"] });
    expect(await service.get("/tasks/A")).toMatchObject({ work_id, landed: false });
    expect(await service.items("/work?task_id=A&agent=agent-A")).toHaveLength(1);
    expect(await service.items("/work?agent=nobody")).toEqual([]);

    repo.squash("renamed");
    repo.git("worktree", "remove", a.path);
    repo.git("branch", "-qD", "renamed");
    expect(await service.items("/work?state=landed")).toMatchObject([{ work_id, ref: "renamed" }]);
    await eventually(async () => expect(await service.get("/tasks/A")).toMatchObject({ work_id, landed: true }));
    expect(service.problems()).toEqual([]);
  });

  it("is landed when merged, squashed or rebased with nothing uncommitted, and gone when deleted or given up", async () => {
    const repo = createProject();
    const names = ["merged", "squashed", "picked", "dirty", "deleted", "cancelled", "late", "empty"];
    const trees = Object.fromEntries(names.map((name) => [name, addWorktree(repo, name)]));
    const commits = Object.fromEntries(
      names.slice(0, -1).map((name) => [name, trees[name].commit({ [name]: "new\n" })]),
    );
    const service = await watch(repo);
    await service.tasks({ id: "T", status: "cancelled", branch: "cancelled" });
    await service.looked();
    repo.git("merge", "-q", "--no-edit", "merged");
    repo.git("cherry-pick", "picked");
    for (const name of ["squashed", "dirty"]) repo.squash(name);
    trees.dirty.write({ more: "more\n" });
    for (const name of ["deleted", "late"]) {
      repo.git("worktree", "remove", trees[name].path);
      repo.git("branch", "-qD", name);
    }
    await service.looked();
    repo.squash(commits.late);
    expect(await service.states()).toEqual({
      ...{ merged: "landed", squashed: "landed", picked: "landed", late: "landed" },
      ...{ dirty: "in_flight", empty: "in_flight", deleted: "gone", cancelled: "gone" },
    });
    expect((await service.items("/work")).map(({ ref }) => ref)).toEqual(["dirty", "empty"]);
  });

  it("keeps its id when its worktree is detached or gets a branch, and stays in sight when the worktree leaves", async () => {
    const repo = createProject();
    const [a, b, c] = ["a", "b", "c"].map((name) => addWorktree(repo, name));
    a.write(edit({ 5: "a" }));
    c.commit(edit({ 5: "c" }, "c.txt"));
    const service = await watch(repo);
    await service.looked();
    const [{ work_id }, ofC] = [await service.work("a"), await service.work("c")];
    a.git("checkout", "-q", "--detach");
    b.commit(edit({ 5: "b" }));
    repo.git("worktree", "remove", b.path);
    const [conflict] = await service.open("b worktree:a");
    expect(await service.work("worktree:a")).toMatchObject({ work_id, conflict_ids: [conflict.conflict_id] });

    a.commit({});
    a.git("checkout", "-q", "-b", "named");
    repo.squash("c");
    c.git("checkout", "-q", "-b", "next", "main");
    repo.git("branch", "-qD", "c");
    expect(await service.open("b named")).toMatchObject([{ conflict_id: conflict.conflict_id }]);
    expect(await service.work("named")).toMatchObject({ work_id });
    expect(await service.work("c")).toMatchObject({ work_id: ofC.work_id, state: "landed" });
    expect(await service.states()).toEqual({ named: "in_flight", b: "in_flight", c: "landed", next: "in_flight" });
  });

  it("becomes idle unless a task or a completion holds it, and wakes when it changes", async () => {
    const repo = createProject();
    const [a, b, c] = ["a", "b", "c"].map((name) => addWorktree(repo, name));
    a.write(edit({ 5: "a" }));
    b.write(edit({ 5: "b" }));
    c.commit(edit({ 5: "c" }, "c.txt"));
    const service = await watch(repo);
    await service.tasks({ id: "B", status: "in_progress", branch: "b" });
    await service.complete("C");
    const [{ conflict_id }] = await service.open("a b");
    service.moveClock(6 * DAY);
    expect((await service.states()).a).toBe("in_flight");
    service.moveClock(2 * DAY);
    await service.open();
    expect(await service.states()).toEqual({ a: "idle", b: "in_flight", c: "in_flight" });
    expect((await service.ask("/matrix")).refs).toEqual(["b", "c"]);
    a.write({ "other.txt": "back at work\n" });
    expect(await service.open("a b")).toMatchObject([{ conflict_id }]);
  });
});

describe("work with no worktree", () => {
  it("stays in every default comparison when it is amended after its completion, or its lease lapses", async () => {
    const repo = createProject();
    repo.branch("a", edit({ 5: "a" }));
    repo.branch("b", edit({ 5: "b" }, "b.txt"));
    repo.branch("new", { ...edit({ 5: "new" }), ...edit({ 5: "new" }, "b.txt") });
    const service = await watch(repo);
    await service.tasks({ id: "A" }, { id: "B", files: ["b.txt"] }, { id: "C" });
    const scan = await service.complete("A");
    expect(scan).toMatchObject({ outcome: "clean", signal: { commit_hash: repo.sha("a") } });
    repo.git("branch", "-f", "a", repo.branch("amended", edit({ 5: "amended" })));
    repo.git("branch", "-qD", "amended");
    await service.claim("B", { ttl_seconds: 60 });
    service.moveClock(120_000);
    expect((await service.get("/tasks/B")).status).toBe("pending");
    await service.restart();

    const { findings } = await service.ask("/predispatch", { topic_ref: "new" });
    expect(findings.map(({ refs }) => refs[0]).sort()).toEqual(["a", "b"]);
    expect((await service.ask("/matrix")).refs).toEqual(["a", "b"]);
    expect((await service.ask("/merge-train")).landable.sort()).toEqual(["a", "b"]);
    const plan = await service.ask("/plan");
    expect(plan.waves.flat()).toContain("B");
    expect(plan.warnings).toContainEqual({ code: "work_in_flight", message: expect.stringContaining("on b") });
    expect((await service.claim("C", { files: ["b.txt"] })).status).toBe(200);
  });

  it("is watched only as the patterns say", async () => {
    const repo = createProject();
    for (const name of ["agent/a", "agent/b", "other"]) repo.branch(name, edit({ 5: name }));
    for (const name of ["one", "two"]) addWorktree(repo, name).write(edit({ 5: name }));
    const [patterns, none] = [
      await watch(repo, ["--watch", "agent/*", "--watch", "worktree:o*"]),
      await watch(repo, ["--watch", "none"]),
    ];
    await patterns.open("agent/a agent/b", "agent/a one", "agent/b one");
    await none.looked();
    expect([await none.items("/work"), await none.items("/conflicts")]).toEqual([[], []]);
    const verdict = await none.ask("/predispatch", { topic_ref: "other" });
    expect([verdict.outcome, codesOf(verdict)]).toEqual(["clean", ["nothing_in_flight"]]);
  });
});

describe("the base", () => {
  it("is its upstream once that is ahead, unless a request names it", async () => {
    const forge = createProject();
    const repo = forge.clone();
    addWorktree(repo, "a").commit(edit({ 5: "a" }));
    const service = await watch(repo);
    const merged = forge.commit(edit({ 5: "merged on the forge" }));
    repo.git("fetch", "-q");
    const gate = (rest = {}) => service.ask("/merge-gate", { topic_ref: "a", ...rest });
    expect(await gate()).toMatchObject({ outcome: "conflict", base_sha: merged });
    expect((await service.ask("/predispatch", { topic_ref: "a" })).outcome).toBe("conflict");
    const [{ conflict_id }] = await service.open("a main");
    const named = await gate({ base_ref: "main" });
    expect([named.outcome, named.base_sha, codesOf(named)]).toEqual(["clean", repo.sha("main"), ["base_behind"]]);

    repo.git("merge", "-q", "--ff-only", "origin/main");
    const ahead = repo.commit(edit({ 5: "local" }, "b.txt"));
    expect(await gate()).toMatchObject({ base_sha: ahead, warnings: [] });
    expect(await service.open("a main")).toMatchObject([{ conflict_id }]);
    expect(await service.eventsOf({ conflict_id })).toEqual(["detected"]);
  });
});

describe("a completion that adds nothing", () => {
  it("is unknown while it declares files or its worktree is dirty", async () => {
    const repo = createProject();
    repo.commit(edit({ 1: "someone else's" }));
    const [a, b, c, d] = ["a", "b", "c", "d", "e"].map((name) => addWorktree(repo, name));
    const service = await watch(repo);
    await service.tasks({ id: "A" }, { id: "D" });
    const answer = async (id: string, rest = {}) => {
      const scan = await service.complete(id, rest);
      return [scan.outcome, codesOf(scan).includes("nothing_committed")];
    };
    expect(await answer("E")).toEqual(["clean", false]);
    a.write(edit({ 1: "someone else's", 5: "a" }));
    expect(await answer("A", { commit_hash: a.sha("HEAD") })).toEqual(["unknown", true]);
    expect(await answer("B", { commit_hash: b.commit({}), files: ["b.txt"] })).toEqual(["unknown", true]);
    expect(await answer("C", { files: ["a.txt"] })).toEqual(["unknown", true]);
    d.write({ "d.txt": "d\n" });
    expect(await answer("D", { branch: undefined, commit_hash: d.sha("HEAD"), files: ["d.txt"] })).toEqual([
      "unknown",
      true,
    ]);
    await service.looked();
    expect(await service.items("/tasks")).toMatchObject([{ landed: false }, { landed: false }]);

    a.commit({});
    expect(await answer("A", { files: ["a.txt"] })).toEqual(["clean", false]);
    c.commit(edit({ 5: "c" }, "c.txt"));
    repo.git("merge", "-q", "--ff-only", "c");
    c.write({ "notes.txt": "left over\n" });
    expect(await answer("C", { files: ["c.txt"] })).toEqual(["clean", false]);
  });
});

describe("claims and plans", () => {
  it("warns of a file that other work has changed, refuses it when strict, and adds files", async () => {
    const repo = createProject();
    addWorktree(repo, "a").write(edit({ 5: "a" }));
    addWorktree(repo, "b").write(edit({ 5: "b" }, "b.txt"));
    const service = await watch(repo);
    await service.tasks({ id: "B" });
    const own = await service.claim("B", { files: ["b.txt"], strict: true });
    expect(own.body).toMatchObject({ files: ["b.txt"], findings: [], warnings: [] });
    const refused = await service.claim("B", { add_files: ["a.txt"], strict: true });
    expect(refused).toMatchObject({ status: 409, body: { code: "claim_overlap", findings: [{ files: ["a.txt"] }] } });
    expect((await service.get("/tasks/B")).files).toEqual(["b.txt"]);
    const { body } = await service.claim("B", { add_files: ["a.txt"] });
    expect(body).toMatchObject({ files: ["b.txt", "a.txt"], findings: [{ rule: "claim_overlap", files: ["a.txt"] }] });
    expect(codesOf(body)).toEqual(["claim_overlap"]);
    expect((await service.claim("B", { files: ["c.txt"] })).body.files).toEqual(["c.txt"]);
  });

  it("names the branch of a dependency that has not landed, or waits for it", async () => {
    const repo = createProject();
    repo.branch("a", edit({ 5: "a" }));
    const service = await watch(repo);
    await service.tasks({ id: "A" }, { id: "B", blocked_by: ["A"], files: ["b.txt"] });
    await service.complete("A");
    const warnings = [{ code: "dependency_not_landed", message: expect.stringContaining("on a ") }];
    expect(await service.ask("/plan")).toMatchObject({ waves: [["B"]], warnings });
    expect(await service.ask("/plan", { after_landing: true })).toMatchObject({ waiting: [{ task_id: "B" }] });
    await service.looked();
    const sha = repo.sha("a");
    repo.git("branch", "-qD", "a");
    expect(await service.ask("/plan", { after_landing: true })).toMatchObject({ waiting: [{ task_id: "B" }] });
    repo.squash(sha);
    expect(await service.ask("/plan", { after_landing: true })).toMatchObject({ waves: [["B"]], warnings: [] });
  });
});

it("work that has moved is not called compared until watching has caught up", async () => {
  const repo = createProject();
  const [a, b] = [addWorktree(repo, "a"), addWorktree(repo, "b")];
  a.commit(edit({ 5: "a" }));
  const service = await watch(repo);
  await eventually(async () => expect((await service.work("b")).compared).toBe(true));
  b.commit(edit({ 5: "b" }));
  const caughtUp = await eventually(async () => {
    const work = await service.work("b");
    expect(work.compared).toBe(true);
    return work;
  });
  expect(caughtUp.conflict_ids).toHaveLength(1);
});
