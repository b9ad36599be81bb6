import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { beforeAll, describe, expect, test } from "vitest";
import { find, GIT_LFS, SSHD } from "../../scripts/programs.mjs";
import { needGit } from "../support/git-version.js";
import { build } from "../support/process.js";
import { needProgram } from "../support/programs.js";
import { GIT_ENV, lines, TestRepo, tempDir } from "../support/repo.js";
import { startService } from "../support/service.js";
import { mirrorOf, sshServerFor } from "./remotes-support.js";

const GATE = { base_ref: "main", topic_ref: "a" };

function origin() {
  const repo = TestRepo.create();
  repo.branch("a", { "a.txt": lines({ 3: "from a" }) });
  return repo;
}

/** The environment of a user whose `~/.gitconfig` holds `config`. */
function userWith(config: string) {
  const HOME = tempDir();
  writeFileSync(join(HOME, ".gitconfig"), config);
  return { HOME, GIT_CONFIG_GLOBAL: join(HOME, ".gitconfig") };
}

test("a mirror in a reftable recovers from a killed git's lock", async (context) => {
  needGit(context, 2, 47);
  const repo = origin();
  const options = { dataDir: tempDir(), env: userWith("[init]\ndefaultRefFormat = reftable\n") };
  const first = await mirrorOf(`file://${repo.path}`, options);
  await first.gate(GATE);
  const { path } = await first.info();
  await first.stop();
  writeFileSync(join(path, "reftable/tables.list.lock"), "");
  const moved = repo.branch("a", { "more.txt": "more\n" });
  const second = await mirrorOf(`file://${repo.path}`, options);
  expect(await second.gate(GATE)).toMatchObject({ outcome: "clean", topic_sha: moved });
});

describe("with safe.bareRepository=explicit", () => {
  beforeAll(build);

  /** It is set in the user's config, in the environment, and in git itself, as in a build that has it as its default. */
  function strictGit() {
    const git = join(tempDir(), "git");
    const script = `#!/bin/sh\nexec '${find({ commands: ["git"] })}' -c safe.bareRepository=explicit "$@"\n`;
    writeFileSync(git, script, { mode: 0o755 });
    return {
      ...userWith("[safe]\nbareRepository = explicit\n"),
      GIT_CONFIG_COUNT: "1",
      GIT_CONFIG_KEY_0: "safe.bareRepository",
      GIT_CONFIG_VALUE_0: "explicit",
      DECONFLICT_GIT_PATH: git,
    };
  }

  test("a bare repository is served, mirrored and checked by the command", async () => {
    const [repo, env] = [origin(), strictGit()];
    repo.commit({ "a.txt": lines({ 3: "from main" }) });
    const bare = repo.clone("--bare");
    const conflict = { outcome: "conflict", conflicted_files: ["a.txt"] };

    const served = await startService(bare, { env });
    for (const base_ref of ["main", "HEAD"]) {
      const request = { ...GATE, base_ref, repo_dir: bare.path };
      expect((await served.post("/merge-gate", request)).body).toMatchObject(conflict);
    }
    expect(await (await mirrorOf(`file://${bare.path}`, { env })).gate(GATE)).toMatchObject(conflict);

    const main = fileURLToPath(new URL("../../dist/main.js", import.meta.url));
    const options = { cwd: bare.path, env: { ...GIT_ENV, ...env }, encoding: "utf8" } as const;
    const checked = spawnSync(process.execPath, [main, "check", "main", "a"], options);
    expect(checked).toMatchObject({ status: 1, stdout: expect.stringContaining("a.txt") });
  });
});

test("files in Git LFS merge as git merges them, and none is fetched for a mirror", async (context) => {
  const lfs = needProgram(context, GIT_LFS);
  const PATH = dirname(lfs) + delimiter + GIT_ENV.PATH;
  const repo = TestRepo.create();
  const user = userWith("");
  const inRepo = { cwd: repo.path, env: { ...GIT_ENV, ...user, PATH }, stdio: "pipe" } as const;
  execFileSync(lfs, ["install", "--skip-repo"], inRepo);
  execFileSync(lfs, ["track", "*.psd"], inRepo);
  repo.git("config", "filter.lfs.process", `'${lfs}' filter-process`);
  repo.git("config", "core.hooksPath", "/dev/null");
  repo.commit({ "a.psd": "one", "b.psd": "one" });
  repo.branch("a", { "a.psd": "from a" });
  repo.branch("b", { "b.psd": "from b" });
  repo.commit({ "a.psd": "from main" });
  expect(repo.git("show", "main:.gitattributes", "main:a.psd")).toMatch(/merge=lfs.*oid sha256:/s);
  expect(["a", "b"].map((name) => repo.tryGit("merge-tree", "--write-tree", "main", name).status)).toEqual([1, 0]);

  const env = { ...user, PATH };
  const mirror = await mirrorOf(`file://${repo.path}`, { env });
  for (const service of [await startService(repo, { env }), mirror]) {
    const gate = async (topic_ref) => (await service.post("/merge-gate", { topic_ref })).body;
    expect(await gate("a")).toMatchObject({ outcome: "conflict", conflicted_files: ["a.psd"], warnings: [] });
    expect(await gate("b")).toMatchObject({ outcome: "clean", warnings: [] });
  }
  expect(existsSync(join((await mirror.info()).path, "lfs"))).toBe(false);
});

test("a remote is fetched over ssh, once its host is known, with no question asked", async (context) => {
  const repo = origin();
  const { url, command, trustHost } = await sshServerFor(repo, needProgram(context, SSHD));
  const { gate, info } = await mirrorOf(url, { env: { GIT_SSH_COMMAND: command } });
  await gate(GATE);
  expect((await info()).fetch_error).toContain("Host key verification failed");
  trustHost();
  expect(await gate(GATE)).toMatchObject({ outcome: "clean", topic_sha: repo.sha("a") });
});
