import { describe, expect, it } from "vitest";
import { lines } from "../support/repo.js";
import { eventually } from "../support/service.js";
import { addWorktree, codesOf, createProject, edit, watch } from "../support/watching.js";

const TASKS = [{ id: "A" }, { id: "B" }, { id: "child", blocked_by: ["B"] }];
const decision = { actor: "dana", resolution: "accepted" };

/** Two worktrees that have the same line dirty, and their conflict. */
async function collide() {
  const repo = createProject();
  const [a, b] = ["a", "b"].map((name) => addWorktree(repo, name));
  a.write(edit({ 5: "a" }));
  b.write(edit({ 5: "b" }));
  const service = await watch(repo);
  const [conflict] = await service.open("a b");
  const now = () => service.get(`/conflicts/${conflict.conflict_id}`);
  const becomes = (fields: object) => eventually(async () => expect(await now()).toMatchObject(fields));
  return { repo, a, b, service, conflict, becomes };
}

describe("a conflict that nobody asked about", () => {
  it("keeps its id from the first dirty line to the blocking scan, and through the landing of a side", async () => {
    const { repo, a, b, service, conflict, becomes } = await collide();
    const { conflict_id } = conflict;
    expect(conflict).toMatchObject({ source: "watch", severity: "high", uncommitted: true, blocking: false });
    await service.tasks(...TASKS);
    for (const id of ["A", "B"]) await service.claim(id);
    const verdict = await service.ask("/predispatch", { task_id: "A" });
    expect(verdict).toMatchObject({ outcome: "conflict", findings: [{ uncommitted: true }] });
    expect((await service.ask("/predispatch", { topic_ref: "a" })).outcome).toBe("clean");

    a.commit({});
    const first = await service.complete("A");
    expect(first).toMatchObject({ outcome: "conflict", conflict_ids: [conflict_id], blocked_wp_ids: [] });
    b.commit({});
    await becomes({ uncommitted: false, blocking: false, task_ids: ["A", "B"] });
    expect(await service.complete("B")).toMatchObject({ conflict_ids: [conflict_id], blocked_wp_ids: ["child"] });
    await becomes({ blocking: true, source: "watch", revision: 1 });

    repo.squash("a");
    expect((await service.ask("/merge-gate", { topic_ref: "b" })).outcome).toBe("conflict");
    await service.looked();
    await service.ask("/scans");
    await service.looked();
    expect(await service.items("/conflicts?status=all")).toMatchObject([
      { conflict_id, status: "open", still_present: true, blocked_wp_ids: ["child"] },
    ]);
    b.git("rebase", "-q", "-X", "theirs", "main");
    await becomes({ status: "open", still_present: false });
    b.commit(edit({ 5: "b" }, "b.txt"));
    repo.commit(edit({ 5: "hotfix" }, "b.txt"));
    expect(await service.open("a b", "b main")).toMatchObject([{ still_present: false }, { files: ["b.txt"] }]);
  });

  it("writes an event only when it opens, changes its text or ends", async () => {
    const { a, b, service, conflict, becomes } = await collide();
    a.write({ "a.txt": `a new first line\n${edit({ 5: "a" })["a.txt"]}`, "other.txt": "other\n" });
    b.commit({});
    await service.looked();
    await service.restart();
    a.commit({});
    await becomes({ uncommitted: false, revision: 1 });
    a.write(edit({ 5: "a again" }));
    await becomes({ revision: 2 });
    a.write(edit({}));
    await service.looked();
    await service.looked();
    const events = await service.eventsOf(conflict);
    await becomes({ status: "open" });
    a.commit({});
    await becomes({ status: "cleared" });
    expect(events.slice(0, 2)).toEqual(["detected", "changed"]);
    expect(await service.eventsOf(conflict)).toEqual([...events, "cleared"]);
  });

  it("goes on against the base when a side lands, and that side's next clash is another conflict", async () => {
    const { repo, a, b, service, conflict } = await collide();
    const { conflict_id } = conflict;
    a.commit({});
    repo.squash("a");
    expect(await service.open("b main")).toMatchObject([{ conflict_id, revision: 1 }]);
    expect(await service.eventsOf(conflict)).toEqual(["detected"]);

    a.git("reset", "-q", "--hard", "main");
    a.write(edit({ 5: "a" }, "b.txt"));
    b.write(edit({ 5: "b" }, "b.txt"));
    const [withBase, between] = await service.open("b main", "a b");
    expect(withBase).toMatchObject({ conflict_id, files: ["a.txt"] });
    expect(between).toMatchObject({ files: ["b.txt"] });
  });

  it("keeps its id when a side's task is released, and leaves it with the branch when the task moves on", async () => {
    const repo = createProject();
    const [a, b, c] = ["a", "b", "c"].map((name) => addWorktree(repo, name));
    const service = await watch(repo);
    await service.tasks(...TASKS);
    await service.claim("A");
    for (const tree of [a, b]) tree.write(edit({ 5: tree.path }));
    const [conflict] = await service.open("a b");
    await service.post("/tasks/A/release", {});
    await service.claim("A", { branch: "c" });
    c.write(edit({ 5: "c" }));
    const [same] = await service.open("a b", "a c", "b c");
    expect(same).toMatchObject({ conflict_id: conflict.conflict_id, task_ids: [] });
    expect(await service.eventsOf(conflict)).toEqual(["detected"]);
  });

  it("keeps its id when a finished branch is renamed, and a scan then finds it", async () => {
    const { a, b, service, conflict } = await collide();
    a.commit({});
    await service.complete("A");
    a.git("branch", "-m", "renamed");
    b.commit({});
    await service.looked();
    expect(await service.complete("B")).toMatchObject({ conflict_ids: [conflict.conflict_id] });
    expect(await service.open("b renamed")).toMatchObject([{ blocking: true }]);
  });

  it("opens for a finished branch that a hotfix breaks, and never blocks with a scratch worktree", async () => {
    const repo = createProject();
    repo.branch("b", edit({ 5: "b", 15: "b" }));
    addWorktree(repo, "scratch").commit(edit({ 15: "scratch" }));
    const service = await watch(repo);
    await service.tasks(...TASKS);
    expect(await service.complete("B")).toMatchObject({ outcome: "conflict", blocked_wp_ids: [] });
    repo.commit(edit({ 5: "hotfix" }));
    await service.open("b main", "b scratch");
    const watched = { source: "watch", blocking: false };
    expect(await service.items("/conflicts?task_id=B")).toMatchObject([watched, watched]);
  });

  it("refuses a decision on lines that have changed, and warns of a fix that is none", async () => {
    const { a, service, conflict } = await collide();
    const resolve = (rest: object) =>
      service.post(`/conflicts/${conflict.conflict_id}/resolve`, { ...decision, ...rest });
    a.write(edit({ 5: "changed behind the page" }));
    expect(await resolve({ revision: 1 })).toMatchObject({ status: 409, body: { code: "conflict_changed" } });
    const { body } = await resolve({ revision: 2, resolution: "fixed" });
    expect([body.status, codesOf(body)]).toEqual(["resolved", ["still_present"]]);
    expect(await service.eventsOf(conflict)).toEqual(["detected", "changed", "resolved"]);
    a.write(edit({ 5: "changed once more" }));
    expect(await service.open("a b")).toMatchObject([{ conflict_id: conflict.conflict_id, revision: 3 }]);
  });
});

describe("one cause", () => {
  const causesOf = (conflicts) => new Set(conflicts.map(({ cause_id }) => cause_id)).size;

  it("is a stale branch, whoever else it meets, and is decided once", async () => {
    const repo = createProject();
    addWorktree(repo, "stale").commit(edit({ 5: "stale" }));
    repo.commit(edit({ 5: "base" }));
    for (const name of ["x", "y"]) addWorktree(repo, name).commit(edit({ 5: "agreed" }), name);
    for (const [line, editor, remover] of [
      [5, "p", "q"],
      [15, "r", "s"],
    ] as const) {
      addWorktree(repo, editor).commit(edit({ [line]: editor }, "b.txt"));
      addWorktree(repo, remover).commit({ "b.txt": lines().replace(`line ${line}\n`, "") });
    }
    const service = await watch(repo);
    const all = await service.open("main stale", "stale x", "stale y", "p q", "r s");
    expect([causesOf(all.slice(0, 3)), causesOf(all)]).toEqual([1, 3]);
    expect(await service.items(`/conflicts?cause_id=${all[0].cause_id}`)).toHaveLength(3);
    const decided = await service.ask(`/conflicts/${all[1].conflict_id}/resolve`, { ...decision, whole_cause: true });
    expect(decided.resolved_ids).toHaveLength(3);
    repo.commit({ "unrelated.txt": "new\n" });
    await service.looked();
    await service.looked();
    await service.open("p q", "r s");
  });

  it("is one rename with several callers, or one branch with others stacked on it", async () => {
    const caller = "from lib import load\n\nload()\n";
    const repo = createProject({ "lib.py": "def load():\n    return 1\n" });
    addWorktree(repo, "rename").write({ "lib.py": "def fetch():\n    return 1\n" });
    for (const name of ["x", "y"]) addWorktree(repo, name).write({ [`${name}.py`]: caller });
    for (const name of ["parent", "rival"]) addWorktree(repo, name).commit(edit({ 5: name }));
    addWorktree(repo, "child", "parent").commit(edit({ 5: "child" }, "b.txt"));
    const service = await watch(repo);
    const all = await service.open("rename x", "rename y", "parent rival", "child rival");
    expect([causesOf(all.slice(0, 2)), causesOf(all.slice(2)), causesOf(all)]).toEqual([1, 1, 2]);
  });
});

describe("a stack whose parent was squashed", () => {
  it("is told how to rebase, and blocks nobody", async () => {
    const repo = createProject();
    const a = addWorktree(repo, "a");
    a.commit(edit({ 5: "a" }));
    a.commit(edit({ 5: "a, improved" }));
    const b = addWorktree(repo, "b", "a");
    b.commit(edit({ 5: "b, on top of a" }));
    const service = await watch(repo);
    await service.tasks(...TASKS);
    await service.complete("A");
    repo.squash("a");
    repo.commit(edit({ 1: "later" }, "b.txt"));
    expect(await service.complete("B")).toMatchObject({ outcome: "conflict", blocked_wp_ids: [] });
    const [conflict] = await service.open("b main");
    expect(conflict).toMatchObject({ severity: "medium", blocking: false });
    const [, command] = /`git (.*)`/.exec(conflict.recommendation);
    expect(command).toBe(`rebase --onto main ${a.sha("HEAD")} b`);
    b.git(...command.split(" "));
    await service.open();
    expect((await service.ask("/merge-gate", { topic_ref: "b" })).outcome).toBe("clean");
  });
});
