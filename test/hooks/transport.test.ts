import { once } from "node:events";
import { symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { start } from "../cli/support.js";
import { lines, tempDir } from "../support/repo.js";
import { startService } from "../support/service.js";
import { dirtyWorktrees } from "../support/worktrees.js";
import { SAMPLES } from "./samples.mjs";

async function twoAgents(options = {}) {
  const { repo, trees } = dirtyWorktrees("a", "b");
  trees.b.write({ "a.txt": lines() });
  const cwd = trees.b.path;
  const input = (name: string, moment: string, fields: object) => ({
    ...SAMPLES[name].calls.find((call) => call.moment === moment).input,
    ...(name === "cursor" ? { workspace_roots: [cwd] } : { cwd, session_id: name }),
    ...fields,
  });
  const write = { file_path: join(cwd, "a.txt"), content: lines({ 3: "from b" }) };
  return { service: await startService(repo, options), tree: trees.b, input, write };
}

function hook(args: string[], input: string, env = {}) {
  const { child, done } = start(["hook", ...args], undefined, env);
  child.stdin.end(input);
  return done;
}

test("each client hears of an edit that collides, and Gemini's agent after it", async () => {
  const { service, tree, input, write } = await twoAgents();
  const ask = async (name, moment, fields) => (await service.post(`/hooks/${name}`, input(name, moment, fields))).body;
  const theirs = expect.stringContaining("| from a");
  const command = `*** Begin Patch\n*** Update File: a.txt\n@@\n-${lines().split("\n")[2]}\n+from b\n*** End Patch`;
  const context = { hookSpecificOutput: { hookEventName: "PreToolUse", additionalContext: theirs } };
  expect(await ask("claude-code", "before_edit", { tool_name: "Write", tool_input: write })).toEqual(context);
  expect(await ask("codex", "before_edit", { tool_input: { command } })).toEqual(context);
  expect(await ask("cursor", "before_edit", { tool_input: write })).toEqual({ additional_context: theirs });
  const tool = { tool_name: "write_file", tool_input: write };
  expect(await ask("gemini", "before_edit", tool)).toEqual({ systemMessage: theirs });
  tree.write({ "a.txt": write.content });
  expect((await ask("gemini", "after_edit", tool)).hookSpecificOutput.additionalContext).toEqual(theirs);
});

test("a patch reads no file outside the served work trees", async () => {
  const { service, tree, input } = await twoAgents();
  const outside = join(tempDir(), "outside.txt");
  writeFileSync(outside, lines({ 3: "outside" }));
  symlinkSync(outside, join(tree.path, "link.txt"));
  tree.write({ "inside.txt": lines({ 3: "inside" }) });
  const move = async (from: string) => {
    const command = `*** Begin Patch\n*** Add File: new.txt\n+x\n*** Update File: ${from}\n*** Move to: a.txt\n*** End Patch`;
    return (await service.post("/hooks/codex", input("codex", "before_edit", { tool_input: { command } }))).body;
  };
  expect([await move(outside), await move("link.txt"), await move(".git")]).toEqual([{}, {}, {}]);
  expect(await move("inside.txt")).toHaveProperty("hookSpecificOutput");
});

test("a large write is checked, and a bad body gets {}", async () => {
  const { service, input, write } = await twoAgents();
  const writing = (bytes: number) => {
    const tool_input = { ...write, content: `${write.content}${"x".repeat(bytes)}\n` };
    return input("claude-code", "before_edit", { tool_name: "Write", tool_input });
  };
  expect((await service.post("/hooks/claude-code", writing(1.5e6))).body).toHaveProperty("hookSpecificOutput");
  for (const body of ["", "{", "null", "[".repeat(5000), new Uint8Array([0xff]), writing(17e6)])
    expect(await service.post("/hooks/claude-code", body)).toMatchObject({ status: 200, body: {} });
  expect((await service.post("/hooks/vim", {})).status).toBe(404);
});

test("the command passes input, token and answer on, and gives {} for any misuse", async () => {
  const { service, input, write } = await twoAgents({ args: ["--token", "agent:bot:s3cret"] });
  const edit = JSON.stringify(input("cursor", "before_edit", { tool_input: write }));
  const url = ["--url", service.url];
  const told = await hook(["cursor"], edit, { DECONFLICT_URL: service.url, DECONFLICT_TOKEN_SECRET: "s3cret" });
  expect(JSON.parse(told.stdout).additional_context).toContain("agent/a");
  const results = await Promise.all([
    hook(["cursor", ...url, "--token=wrong"], edit),
    hook(["cursor", ...url, "--token=s3cret"], "not JSON"),
    hook(["vim", ...url, "--token=s3cret"], edit),
    hook(["cursor", ...url, "--tokn=s3cret"], edit),
    hook(["cursor", "--url", "nowhere"], edit),
    hook(url, edit),
  ]);
  await service.stop();
  results.push(await hook(["cursor", ...url], edit));
  for (const result of results) expect(result).toMatchObject({ status: 0, stdout: "{}\n" });
  expect(results[0].stderr).toContain("HTTP 401");
  expect(JSON.stringify(results)).not.toContain("s3cret");
});

test("the command gives {} when the service hangs or is another program", async () => {
  const server = createServer((request, response) => request.url === "/hooks/codex" && response.end("<html>"));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const url = `--url=http://127.0.0.1:${server.address().port}`;
  for (const result of await Promise.all([hook(["codex", url], "{}"), hook(["gemini", url], "{}")]))
    expect(result).toMatchObject({ status: 0, stdout: "{}\n" });
});
