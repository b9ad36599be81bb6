import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { lines, TestRepo, tempDir } from "../support/repo.js";
import { eventually, startService } from "../support/service.js";

const clock = () => new Date("2026-03-01T14:20:00Z");

/** `a` by ada and `b` by bo both change line 5, and `next` waits for `b`. */
async function escalate({ shared = false, prepare = (_folders) => {} } = {}) {
  const repo = TestRepo.create();
  const folders = { conflicts_dir: join(tempDir(), "reports"), inbox_dir: join(tempDir(), "inbox") };
  prepare(folders);
  const service = await startService(repo, { clock, config: folders });
  await service.put("/tasks", [
    { id: "a", title: "Add paging" },
    { id: "b" },
    { id: "next", title: "Document it", blocked_by: ["b"] },
  ]);
  async function complete(wp_id: string, agent: string) {
    const [branch, files] = [shared ? "main" : `agent/${wp_id}`, { "a.txt": lines({ 5: `${agent} wrote this` }) }];
    const commit_hash = shared ? repo.commit(files) : repo.branch(branch, files);
    return { commit_hash, scan: (await service.post("/completions", { wp_id, agent, branch, commit_hash })).body };
  }
  const [a, b] = [await complete("a", "ada"), await complete("b", "bo")];
  const [id] = b.scan.conflict_ids;
  const notePath = join(folders.inbox_dir, `INB-20260301-marco-conflict-${id}.md`);
  return {
    service,
    id,
    folders,
    notePath,
    commits: [a.commit_hash, b.commit_hash],
    note: () => readFileSync(notePath, "utf8"),
    report: () => JSON.parse(readFileSync(join(folders.conflicts_dir, `${id}.json`), "utf8")),
  };
}

test.each([false, true])("the files say who wrote what, and what waits (shared branch: %s)", async (shared) => {
  const { note, report, id, commits } = await escalate({ shared });
  expect(await eventually(report)).toMatchObject({
    conflict_id: id,
    priority: "high",
    blocked_wp_ids: ["next"],
    blocks: [{ wp_id: "next", via: "b" }],
    sides: [
      { task_id: "a", title: "Add paging", agent: "ada", commit: commits[0] },
      { task_id: "b", agent: "bo", commit: commits[1] },
    ],
  });
  const text = await eventually(note);
  expect(text).toMatch(/Task `a` by `ada`: `a.txt`, line 5.*\n\n```text\nada wrote this\n/);
  expect(text).toMatch(/Task `b` by `bo`: `a.txt`, line 5.*\n\n```text\nbo wrote this\n/);
  expect(text).toContain("`next` (Document it): it depends on `b`");
});

test("the files follow later blocks, and the note's requests work", async () => {
  const { service, note, report, id } = await escalate();
  await service.put("/tasks/late", { files: ["a.txt"] });
  await eventually(() => expect(note()).toContain("`late`: its claim overlaps"));
  const requests = [...note().matchAll(/curl -sS -X (\w+) '(.+)' \\\n.*\n {2}-d '(.+)'/g)];
  const send = ([, method, url, body]) => fetch(url, { method, body });
  expect((await send(requests[3])).ok).toBe(true);
  expect((await service.get(`/tasks/fix-${id}`)).body.resolves).toEqual([id]);
  expect((await send(requests[1])).ok).toBe(true);
  await eventually(() => expect(note()).toMatch(/---\n\n# Ended.*\n\n.*resolved as `accepted` by `YOUR NAME`/));
  await eventually(() => expect(report()).toMatchObject({ status: "resolved", blocks: [], how_to_resolve: [] }));
});

test("a note that was taken away stays away", async () => {
  const { service, note, notePath, report, id } = await escalate();
  await eventually(note);
  rmSync(notePath);
  await service.post(`/conflicts/${id}/resolve`, { actor: "marco", resolution: "fixed" });
  await eventually(() => expect(report().status).toBe("resolved"));
  await service.stop();
  expect(existsSync(notePath)).toBe(false);
});

test.each([
  ["inbox_dir", "note", "report"],
  ["conflicts_dir", "report", "note"],
])("an unwritable %s holds up neither the block nor the other file, and is retried", async (folder, late, other) => {
  const run = await escalate({ prepare: (folders) => writeFileSync(folders[folder], "") });
  expect((await run.service.get("/blocks")).body.items).toMatchObject([{ wp_id: "next" }]);
  await eventually(run[other]);
  await eventually(() => expect(run.service.logs.some((line) => line.level === "warn" && line.follower)).toBe(true));
  rmSync(run.folders[folder]);
  await eventually(run[late]);
  expect(readdirSync(run.folders[folder])).toHaveLength(1);
});
