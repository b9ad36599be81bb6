import { join } from "node:path";
import { expect, test } from "vitest";
import { lines, TestRepo } from "../support/repo.js";
import { startService } from "../support/service.js";
import { dirtyWorktrees } from "../support/worktrees.js";

const change = (line, path = "a.txt") => ({ path, old_text: `line ${line}\n`, new_text: "mine\n" });

test("edits are made on the candidate in memory, and leave no conflict behind", async () => {
  const crlf = (edits) => lines(edits).replaceAll("\n", "\r\n");
  const repo = TestRepo.create({ "a.txt": lines(), "dos.txt": crlf(), "lib/only.py": "def f():\n    pass\n" });
  repo.branch("other", {
    "a.txt": lines({ 3: "theirs" }),
    "dos.txt": crlf({ 3: "theirs" }),
    "new.txt": "theirs\n",
    "use.py": "from lib.only import f\n",
  });
  repo.branch("mine", { "b.txt": "" });
  const service = await startService(repo);
  const ask = (edits, more = { topic_ref: "mine" }) =>
    service.post("/predispatch", { edits, in_flight_refs: ["other"], logical: "block", ...more });
  const filesAfter = async (...args) => (await ask(...args)).body.conflicted_files;

  expect((await ask([change(3)])).body).toMatchObject({ conflicting_ref: "other", findings: [{ uncommitted: true }] });
  expect(await filesAfter([change(12)])).toEqual([]);
  expect(await filesAfter([change(3), { path: "a.txt", old_text: "mine", new_text: "theirs" }])).toEqual([]);
  expect(await filesAfter([change(3, join(repo.path, "dos.txt"))])).toEqual(["dos.txt"]);
  expect(await filesAfter([{ path: "dos.txt", text: lines({ 12: "mine" }) }])).toEqual([]);
  expect(await filesAfter([{ path: "./new.txt", text: "mine\n" }], {})).toEqual(["new.txt"]);
  expect(await filesAfter([{ path: "lib/only.py", text: null }])).toEqual(["lib/only.py", "use.py"]);
  for (const bad of [
    change(99),
    change(3, "gone.txt"),
    ...["../out", "/etc/x", ".git/config", "lib", "a.txt/x"].map((path) => ({ path, text: "" })),
  ])
    expect(await ask([bad]), bad.path).toMatchObject({ status: 400, body: { field: "edits" } });
  expect((await service.get("/conflicts")).body.items).toEqual([]);
  expect(repo.git("status", "--porcelain")).toBe("");
});

test("only_files answers about those paths alone, and worktree:. is the request's own work tree", async () => {
  const { repo, trees } = dirtyWorktrees("a", "b");
  const service = await startService(repo);
  const outcome = async (repo_dir, more) =>
    (await service.post("/predispatch", { repo_dir, topic_ref: "worktree:.", ...more })).body.outcome;
  expect(await outcome(trees.a.path)).toBe("conflict");
  expect(await outcome(trees.a.path, { only_files: ["README.md", "src/"] })).toBe("clean");
  expect(await outcome(trees.a.path, { only_files: ["*.txt"] })).toBe("conflict");
  expect(await outcome(repo.path)).toBe("clean");
  repo.write({ "a.txt": lines({ 3: "in the main work tree" }) });
  expect(await outcome(repo.path)).toBe("conflict");
});
