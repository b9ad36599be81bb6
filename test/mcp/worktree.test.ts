import { join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { beforeAll, expect, it, onTestFinished } from "vitest";
import { MAIN } from "../cli/support.js";
import { build } from "../support/process.js";
import { TestRepo } from "../support/repo.js";
import { startService } from "../support/service.js";
import { dirtyWorktrees } from "../support/worktrees.js";

/** The tools of an agent that runs in `cwd`. */
async function agentIn(cwd: string, { url }) {
  const client = new Client({ name: "test", version: "1" });
  await client.connect(new StdioClientTransport({ command: process.execPath, args: [MAIN, "mcp", "--url", url], cwd }));
  onTestFinished(() => client.close());
  return async (name: string, input = {}) => {
    const { content, structuredContent, isError = false } = await client.callTool({ name, arguments: input });
    return { text: content[0].text, isError, ...structuredContent };
  };
}

beforeAll(build, 120_000);

it("tells an agent of other worktrees' dirty lines, and never of its own", async () => {
  const { repo, trees } = dirtyWorktrees("a", "b");
  const call = await agentIn(join(trees.a.path, "src"), await startService({ other: TestRepo.create(), app: repo }));
  const check = await call("check_branch");
  expect(check).toMatchObject({ outcome: "conflict", findings: [{ files: ["a.txt"], uncommitted: true }] });
  expect(check.text).toMatch(/merge_conflict \(uncommitted\): .*agent\/b/);
  expect(await call("check_files", { files: ["a.txt"] })).toMatchObject({ outcome: "conflict", finding_count: 1 });

  trees.b.git("checkout", "a.txt");
  expect(await call("check_branch")).toMatchObject({ outcome: "clean" });
  expect(await call("check_files", { files: ["a.txt"] })).toMatchObject({ outcome: "clean" });
});

it("needs a branch or a task from a folder that is no served worktree", async () => {
  const { repo } = dirtyWorktrees("a", "b");
  const service = await startService(repo);
  await service.put("/tasks", [{ id: "1", status: "in_progress", branch: "agent/a" }]);
  for (const folder of [repo.path, dirtyWorktrees("elsewhere").trees.elsewhere.path]) {
    const call = await agentIn(folder, service);
    expect(await call("check_branch")).toMatchObject({ isError: true, text: expect.stringContaining("give branch") });
    expect(await call("check_branch", { task_id: "1" })).toMatchObject({ outcome: "conflict" });
    expect(await call("check_files", { files: ["src/"] })).toMatchObject({ outcome: "clean" });
  }
});

it("adds to a claim, shows whose changes it meets, and refuses those when strict", async () => {
  const { repo, trees } = dirtyWorktrees("a", "b");
  const service = await startService(repo);
  await service.put("/tasks", [{ id: "1", files: ["src/"] }]);
  const call = await agentIn(trees.a.path, service);
  const claim = { task_id: "1", agent: "ada", add_files: ["a.txt"] };
  expect(await call("claim_task", { ...claim, strict: true })).toMatchObject({
    code: "claim_overlap",
    finding_count: 1,
  });
  const granted = await call("claim_task", claim);
  expect(granted).toMatchObject({ files: ["src/", "a.txt"], findings: [{ rule: "claim_overlap" }] });
  expect(granted.text.split(granted.findings[0].description)).toHaveLength(2);
  expect(granted.next_step).toContain("Other work has changed");
});

it("sends an agent back to commit when its completion holds nothing", async () => {
  const { repo, trees } = dirtyWorktrees("a");
  const call = await agentIn(trees.a.path, await startService(repo));
  const report = (commit_hash: string) =>
    call("report_completion", { task_id: "1", agent: "ada", branch: "agent/a", commit_hash });
  const early = await report(trees.a.sha("HEAD"));
  expect(early).toMatchObject({ outcome: "unknown", next_step: expect.stringContaining("Commit it") });
  expect(early.text).not.toMatch(/clean|Nothing more/i);
  expect(await report(trees.a.commit({}))).toMatchObject({ outcome: "clean" });
});

it("lets an agent make its own task, and leave out all that its folder implies", async () => {
  const { repo, trees } = dirtyWorktrees("a", "b");
  const service = await startService({ app: repo, other: TestRepo.create() });
  const call = await agentIn(trees.a.path, service);
  const made = await call("claim_task", { title: "Tidy up", files: ["src/"] });
  expect(made).toMatchObject({ owner: "a", branch: "agent/a", files: ["src/"] });
  expect(await call("claim_task", { add_files: ["docs/"] })).toMatchObject({
    task_id: made.task_id,
    files: ["src/", "docs/"],
  });
  expect(await call("check_files", { files: ["README.md", "src/b.txt"] })).toMatchObject({ outcome: "clean" });
  expect(await call("check_files", { files: ["a.txt"] })).toMatchObject({ outcome: "conflict" });

  trees.a.commit({ "a.txt": null, "src/new.txt": "" });
  expect(await call("report_completion")).toMatchObject({ status: "done" });
  expect((await service.get(`/tasks/${made.task_id}?repo=app`)).body).toMatchObject({
    title: "Tidy up",
    status: "completed",
  });
  const next = await call("claim_task", { title: "Go on", files: ["lib/"] });
  expect(await call("release_task")).toMatchObject({ isError: false, text: expect.stringContaining(next.task_id) });
  const outsider = await agentIn(repo.path, service);
  expect(await outsider("claim_task", { title: "Mine" })).toMatchObject({ isError: true, field: "agent" });
});
