import { execFile, execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { parse as parseJsonc } from "jsonc-parser";
import { parse as parseToml } from "smol-toml";
import { expect, test } from "vitest";
import { parse as parseYaml } from "yaml";
import { shellLine, wordsOfLine } from "../../src/adapters/cli/setup/invocation.js";
import { deconflict, MAIN } from "../cli/support.js";
import { spawnService } from "../support/process.js";
import { lines, TestRepo, tempDir } from "../support/repo.js";
import { configFrom } from "../support/service.js";

/** A machine with git alone: no sandbox, no client and no `deconflict`. */
function barePath(programs = {}) {
  const dir = tempDir();
  const git = execFileSync("sh", ["-c", "command -v git"], { encoding: "utf8" }).trim();
  for (const [name, target] of Object.entries({ git, ...programs })) symlinkSync(target, join(dir, name));
  return { PATH: dir };
}

const textIn = (repo: TestRepo, path: string) => readFileSync(join(repo.path, path), "utf8");
const ALL = "--client=claude-code,codex,cursor,gemini";

test("from a clone to a warned agent is init --write and serve --config", async () => {
  const manifest = JSON.stringify({ scripts: { test: "vitest run" }, devDependencies: { vitest: "4" } });
  const repo = TestRepo.create({ "a.txt": lines(), "package.json": manifest, "package-lock.json": "{}" });
  const env = barePath();
  const init = await deconflict(["init", "--write"], repo.path, env);
  expect(init).toMatchObject({ status: 0, stdout: expect.stringContaining("No client was detected"), left: [] });
  const written = repo.git("status", "--porcelain", "-uall").match(/\S+$/gm);
  expect(written).toEqual([".claude/settings.json", ".mcp.json", "deconflict.yaml"]);
  repo.commit({});
  const [a, b] = ["a", "b"].map((name) => new TestRepo(join(tempDir(), name)));
  for (const { path } of [a, b]) repo.git("worktree", "add", "-q", path);
  a.write({ "a.txt": lines({ 3: "from a" }) });

  const { url } = await spawnService(["--config", join(repo.path, "deconflict.yaml")]);
  const reach = { ...env, DECONFLICT_URL: url };
  const [{ command }] = JSON.parse(textIn(b, ".claude/settings.json")).hooks.PreToolUse[0].hooks;
  const running = promisify(execFile)("/bin/sh", ["-c", command], { cwd: b.path, env: reach });
  const tool_input = { file_path: join(b.path, "a.txt"), content: lines({ 3: "from b" }) };
  const input = { session_id: "s", cwd: b.path, hook_event_name: "PreToolUse", tool_name: "Write", tool_input };
  running.child.stdin.end(JSON.stringify(input));
  expect(JSON.parse((await running).stdout).hookSpecificOutput.additionalContext).toContain("| from a");

  const doctor = () => deconflict(["doctor", "--config=deconflict.yaml", `--url=${url}`, "--json"], repo.path, reach);
  expect(JSON.parse((await doctor()).stdout)).toMatchObject({ ok: true });
  a.write({ ".claude/settings.json": "{}" });
  repo.write({ ".mcp.json": JSON.stringify({ mcpServers: { deconflict: { command: "deconflict", args: ["mcp"] } } }) });
  const sick = await doctor();
  expect(sick.status).toBe(1);
  expect(JSON.parse(sick.stdout).checks.filter(({ status }) => status === "problem")).toMatchObject([
    { check: "claude-code MCP", detail: expect.stringContaining("deconflict, which is not found") },
    { check: "claude-code worktrees", detail: expect.stringContaining(a.path) },
  ]);
});

test("it proposes from manifests, branches and clients, and writes nothing unasked", async () => {
  const repo = TestRepo.create({
    "package.json": JSON.stringify({ scripts: { test: "jest" }, dependencies: { a: "1" } }),
    "pnpm-lock.yaml": "",
    "docs/CHANGELOG.md": "",
    "go.mod": "module a\n",
    "Cargo.toml": "[package]\n",
    "tests/test_a.py": "import unittest\n",
    "GEMINI.md": "",
  });
  repo.git("branch", "codex/login");
  const { stdout } = await deconflict(["init"], repo.path, barePath({ deconflict: MAIN }));
  expect(repo.git("status", "--porcelain")).toBe("");
  expect(stdout).toContain('"command": "deconflict hook gemini"');
  expect(stdout).not.toContain(".claude");
  expect(stdout).toMatch(/# Off: it needs a sandbox .*only when the service has a token; pnpm is not on PATH/);

  const proposed = stdout.split(/^\S.*\n/m)[2].replace(/^ {4}/gm, "");
  repo.write({ "all.yaml": proposed.replace(/^ {2}# (?!Off)/gm, "  ") });
  const [served] = (await configFrom(["--config=all.yaml"], {}, repo.path)).repos;
  expect(served).toMatchObject({ path: repo.path, logical: "block", watch: ["worktree:*", "codex/*"] });
  expect(served.rules[0].paths).toEqual(["**/CHANGELOG.md", "**/pnpm-lock.yaml"]);
  expect(served.verifiers.map(({ run }) => run)).toEqual([
    "pnpm run test",
    "python3 -m unittest discover -s tests",
    "go test ./...",
    expect.stringContaining("cargo test --offline"),
  ]);
});

test("it keeps what files hold, and a second run changes nothing", async () => {
  const theirs = { matcher: "Bash", hooks: [{ type: "command", command: "./guard.sh" }] };
  const held = {
    "deconflict.yaml": "port: 7999 # ours\nlogical: warn",
    ".claude/settings.json": `\ufeff{\r\n\t// ours\r\n\t"hooks": { "PreToolUse": [${JSON.stringify(theirs)}] },\r\n}\r\n`,
    ".codex/config.toml": '# ours\n[mcp_servers.other]\ncommand = "other"\n',
    ".gemini/settings.json": "// ours\n",
  };
  const repo = TestRepo.create(held);
  const init = () => deconflict(["init", "--write", ALL], repo.path, barePath());
  expect((await init()).status).toBe(0);
  for (const path of Object.keys(held)) expect(textIn(repo, path)).toContain(" ours");
  expect(parseYaml(textIn(repo, "deconflict.yaml"))).toMatchObject({ port: 7999, logical: "warn", repos: ["."] });
  const claude = textIn(repo, ".claude/settings.json");
  expect(claude).toMatch(/^\ufeff(?:.*\r\n)+$/);
  expect(parseJsonc(claude.slice(1)).hooks.PreToolUse).toMatchObject([theirs, { matcher: "Edit|MultiEdit|Write" }]);
  expect(parseToml(textIn(repo, ".codex/config.toml")).mcp_servers).toMatchObject({
    other: { command: "other" },
    deconflict: { args: [MAIN, "mcp", "--url", "http://127.0.0.1:7999"] },
  });
  expect(Object.keys(parseJsonc(textIn(repo, ".gemini/settings.json")))).toEqual(["hooks", "mcpServers"]);
  expect(JSON.parse(textIn(repo, ".cursor/hooks.json")).version).toBe(1);
  repo.commit({});
  expect((await init()).status).toBe(0);
  expect(repo.git("status", "--porcelain")).toBe("");
});

test("it does not touch a file that it cannot parse or add to, nor follow a link", async () => {
  const held = {
    "deconflict.yaml": "port: [s3cret",
    ".claude/settings.json": '{"env": "s3cret"',
    ".mcp.json": "[]",
    ".codex/hooks.json": '{"hooks": {"Stop": {}}}',
    ".codex/config.toml": "mcp_servers = { other = { command = 's3cret' } }\n",
    ".gemini/settings.json": '{"hooks": {}, "hooks": {}}',
  };
  const repo = TestRepo.create(held);
  const elsewhere = join(tempDir(), "cursor");
  mkdirSync(elsewhere);
  symlinkSync(elsewhere, join(repo.path, ".cursor"));
  const { status, stdout } = await deconflict(["init", "--write", ALL], repo.path, barePath());
  expect([status, stdout.match(/: not touched, because/g).length]).toEqual([2, 8]);
  expect(stdout).not.toContain("s3cret");
  expect(repo.git("status", "--porcelain")).toBe("?? .cursor");
  expect(existsSync(join(elsewhere, "hooks.json"))).toBe(false);
});

test("a path stays one word of a hook's command", () => {
  const words = ["/my tools/it's $(node)", "a`b`;c", "hook"];
  expect(execFileSync("sh", ["-c", `printf '%s\\n' ${shellLine(words)}`], { encoding: "utf8" })).toBe(
    `${words.join("\n")}\n`,
  );
  expect(wordsOfLine(shellLine(words))).toEqual(words);
});
