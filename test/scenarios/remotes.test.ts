import { existsSync, mkdirSync, readdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { lines, TestRepo, tempDir } from "../support/repo.js";
import { eventually, startService } from "../support/service.js";
import { daemonFor, mirrorOf, silentServer, webServerFor } from "./remotes-support.js";

const GATE = { base_ref: "main", topic_ref: "a" };
const codes = ({ warnings }) => warnings.map(({ code }) => code);

function origin(options = {}) {
  const repo = TestRepo.create(undefined, options);
  repo.branch("a", { "a.txt": lines({ 3: "from a" }) });
  return repo;
}

function takeAway(repo: TestRepo) {
  renameSync(repo.path, `${repo.path}.away`);
  return () => renameSync(`${repo.path}.away`, repo.path);
}

describe("a mirrored repository", () => {
  it("gates what a git server holds now, through pushes, force-pushes and deletions", async () => {
    const repo = origin();
    const { gate } = await mirrorOf(await daemonFor(repo));
    expect(await gate(GATE)).toMatchObject({ outcome: "clean", topic_sha: repo.sha("a"), warnings: [] });
    repo.commit({ "a.txt": lines({ 3: "from main" }) });
    expect(await gate(GATE)).toMatchObject({ outcome: "conflict", conflicted_files: ["a.txt"] });
    repo.git("branch", "-f", "a", "main");
    expect(await gate(GATE)).toMatchObject({ outcome: "clean", topic_sha: repo.sha("main") });
    repo.git("branch", "-D", "a");
    repo.branch("a/b", { "b.txt": "b\n" });
    repo.git("tag", "-a", "-m", "first", "v1");
    expect(await gate(GATE)).toMatchObject({ outcome: "unknown", error_code: "unresolved_ref" });
    expect(await gate({ base_ref: "v1", topic_ref: "a/b" })).toMatchObject({ outcome: "clean" });
  });

  it("fails the gate and the train closed while the remote is away, and warns elsewhere", async () => {
    const repo = origin();
    const { gate, post, info } = await mirrorOf(`file://${repo.path}`);
    const early = async () => (await post("/predispatch", { topic_ref: "a", in_flight_refs: [] })).body;
    expect(codes(await early())).toEqual(["mirror_age"]);

    const restore = takeAway(repo);
    expect(await gate(GATE)).toMatchObject({ clean: false, outcome: "unknown", error_code: "fetch_failed" });
    const train = (await post("/merge-train", { refs: ["a"] })).body;
    expect(train).toMatchObject({ outcome: "unknown", error_code: "fetch_failed", landable: [] });
    for (const answer of [await early(), (await post("/matrix", { refs: ["a"] })).body]) {
      expect(answer.outcome).toBe("clean");
      expect(answer.warnings).toEqual([{ code: "fetch_failed", message: expect.stringMatching(/\d+ s ago/) }]);
    }
    expect((await info()).fetch_error).toContain("cannot fetch file://");

    restore();
    expect((await gate(GATE)).outcome).toBe("clean");
    expect((await info()).fetch_error).toBe("");
  });

  it("fetches when a request or a signal names something unknown", async () => {
    const repo = origin();
    const { gate, post } = await mirrorOf(`file://${repo.path}`);
    await gate(GATE);
    repo.branch("b", { "a.txt": lines({ 3: "from b" }) });
    const { body } = await post("/predispatch", { topic_ref: "a", in_flight_refs: ["b"] });
    expect(body).toMatchObject({ outcome: "conflict", conflicting_ref: "b" });

    const commit_hash = repo.branch("c", { "c.txt": "c\n" });
    const signal = { wp_id: "1", agent: "one", files: ["c.txt"], commit_hash };
    const { scan_id } = (await post("/completions", signal)).body;
    expect(scan_id).toBeDefined();
    await eventually(async () => expect((await post("/completions", signal)).body.outcome).toBe("clean"));
  });

  it("starts while the remote is down, then follows it and its HEAD on the timer", async () => {
    const repo = origin();
    const restore = takeAway(repo);
    const { gate, get, info } = await mirrorOf(`file://${repo.path}`, { args: ["--fetch-interval=100ms"] });
    expect((await gate(GATE)).error_code).toBe("fetch_failed");
    expect((await get("/ready")).status).toBe(503);
    restore();
    await eventually(async () => expect(await info()).toMatchObject({ base_branch: "main", error: "" }));
    repo.git("checkout", "-q", "a");
    await eventually(async () => expect(await info()).toMatchObject({ base_branch: "a", base_sha: repo.sha("a") }));
  });

  it("gives up on a remote that never answers", async () => {
    const { gate } = await mirrorOf(await silentServer(), { args: ["--fetch-timeout=300ms"] });
    expect(await gate(GATE)).toMatchObject({ outcome: "unknown", error: expect.stringContaining("within 0.3 s") });
  });

  it("recovers from a killed git's locks and a removed mirror, and drops the mirror of an earlier URL", async () => {
    const [repo, dataDir] = [origin(), tempDir()];
    const first = await mirrorOf(`file://${repo.path}`, { dataDir });
    await first.gate(GATE);
    const { path } = await first.info();
    await first.stop();
    writeFileSync(join(path, "refs/heads/a.lock"), "");
    repo.branch("a", { "more.txt": "more\n" });

    const second = await mirrorOf(`file://${repo.path}`, { dataDir });
    expect((await second.gate(GATE)).topic_sha).toBe(repo.sha("a"));
    rmSync(path, { recursive: true });
    expect((await second.gate(GATE)).outcome).toBe("clean");
    await second.stop();

    const other = origin({ init: ["--object-format=sha256"] });
    const third = await mirrorOf(`file://${other.path}`, { dataDir });
    expect(await third.gate(GATE)).toMatchObject({ outcome: "clean", topic_sha: other.sha("a") });
    expect(existsSync(path)).toBe(false);
  });

  it("uses the user's git config, but runs none of their hooks", async () => {
    const [repo, home] = [origin(), tempDir()];
    mkdirSync(join(home, "hooks"));
    writeFileSync(join(home, "hooks/reference-transaction"), `#!/bin/sh\ntouch ${home}/ran\n`, { mode: 0o755 });
    const config = `[url "file://${repo.path}"]\ninsteadOf = work:app\n[core]\nhooksPath = ${home}/hooks\n`;
    writeFileSync(join(home, "config"), config);
    const { gate } = await mirrorOf("work:app", { env: { GIT_CONFIG_GLOBAL: join(home, "config") } });
    expect((await gate(GATE)).outcome).toBe("clean");
    expect(readdirSync(home)).not.toContain("ran");
  });

  it("logs in with a URL's password and repeats it nowhere", async () => {
    const server = await webServerFor(origin(), "bot:hunter2/x");
    const service = await mirrorOf(`http://bot:hunter2%2Fx@${server.host}/.git`);
    expect((await service.gate(GATE)).outcome).toBe("clean");
    server.login = "bot:changed";
    const refused = await service.gate(GATE);
    expect(refused.error).toContain("Authentication failed");
    const info = await service.info();
    expect(info.url).toBe(`http://${server.host}/.git`);
    expect(JSON.stringify([refused, info, service.logs, (await service.get("/history")).body])).not.toContain(
      "hunter2",
    );
    expect(new TestRepo(service.dataDir).tryGit("grep", "--no-index", "-q", "hunter2").status).toBe(1);
  });

  it("leaves the mirror alone when another process holds the data folder", async () => {
    const { dataDir } = await startService(origin());
    await expect(mirrorOf(`file://${origin().path}`, { dataDir })).rejects.toThrow("data folder");
    expect(existsSync(join(dataDir, "deconflict-mirrors"))).toBe(false);
  });
});
