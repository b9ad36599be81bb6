import { expect, vi } from "vitest";
import { run } from "../../src/adapters/cli/program.js";
import { lines, TestRepo } from "../support/repo.js";
import { startService } from "../support/service.js";

/** A service over two branches that clash, with the steps that fill its database. */
export async function clashingService() {
  const repo = TestRepo.create({ "a.txt": lines() });
  const commits = ["a", "b"].map((id) => [id, repo.branch(`agent/${id}`, { "a.txt": lines({ 5: id }) })]);
  const service = await startService({ app: repo });
  return {
    repo,
    service,
    gate: (base_ref = "agent/a") => service.post("/merge-gate", { base_ref, topic_ref: "agent/b" }),
    plan: () => service.put("/tasks", [{ id: "a" }, { id: "b" }, { id: "next", blocked_by: ["a"] }]),
    async complete() {
      for (const [wp_id, commit_hash] of commits) {
        await service.post("/completions", { wp_id, agent: `agent-${wp_id}`, commit_hash });
      }
    },
  };
}

/** Runs a command line in this process, on a data folder. */
export async function onFolder(dataDir: string, ...args: string[]) {
  const spies = [process.stdout, process.stderr].map((stream) => vi.spyOn(stream, "write").mockReturnValue(true));
  try {
    await run([...args, "--repo", `app=${dataDir}`, "--data-dir", dataDir]);
    const [out, err] = spies.map((spy) => spy.mock.calls.map(([text]) => text).join(""));
    return { status: process.exitCode ?? 0, out, err };
  } finally {
    process.exitCode = undefined;
    for (const spy of spies) spy.mockRestore();
  }
}

export const refusal = (text: string) => ({ status: 2, err: expect.stringContaining(text) });
