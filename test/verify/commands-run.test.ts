import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { getPriority } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";
import { describe, expect, onTestFinished, test } from "vitest";
import { RunResult } from "../../src/model/verifier.js";
import { RUN_LIMITS } from "../../src/verify/commands/limits.js";
import { tempDir } from "../support/repo.js";
import { PATH, Rig, SANDBOXES, uniqueSleep, verifierOf } from "./commands-fixture.js";

const PATIENT = { timeout: 30_000, interval: 20 };
const onLinux = test.runIf(process.platform === "linux");

describe.each(SANDBOXES)("with the sandbox %s", (sandbox) => {
  test("a failure has its place, and the same id in another tree and workspace", async () => {
    const rig = new Rig({ "src/a.c": "bad\n" }, { sandbox });
    rig.repo.branch("moved", { "src/a.c": "\n\nbad\n" });
    const run =
      'grep -Hn bad "$PWD/src/a.c" | sed "s|:bad|: \\x1b[31merror\\x1b[0m: bad in $PWD/src|" >/dev/stderr; exit 2';
    const result = RunResult.parse(await rig.run(run));
    expect(result).toEqual({
      exit_code: 2,
      failures: [{ id: expect.any(String), path: "src/a.c", line: 1, message: "error: bad in src" }],
      output: "src/a.c:1: error: bad in src",
    });
    expect((await rig.run(run, { name: "other" }, "moved")).failures).toEqual([{ ...result.failures[0], line: 3 }]);
    expect(await rig.run("echo src/a.c:1: error: bad")).toMatchObject({ exit_code: 0, failures: [] });
  });

  test("only PATH, the locale and the verifier's variables reach a command, at a low priority", async () => {
    const rig = new Rig(undefined, { sandbox, env: { PATH, LANG: "C", HOME: "/home/service", OTHER: "x" } });
    const output = await rig.output('echo "$LANG $CI $HOME [$OTHER]"; nice; cat', { env: { CI: "a b" } });
    expect(output).toBe(`C a b ~ []\n${Math.max(getPriority(), RUN_LIMITS.niceness)}`);
  });

  test.each([
    ["no-such-command", 127, "command_not_found"],
    ["./a.txt", 126, "command_not_found"],
    ["kill -KILL $$", -1, "verifier_crashed"],
    ["kill 0", -1, "verifier_crashed"],
    ["yes", -1, "verifier_crashed"],
    ["echo 'write: No space left on device'; exit 1", -1, "disk_limit"],
  ])("`%s` says nothing of the tree", async (run, exit_code, code) => {
    const result = await new Rig(undefined, { sandbox }).run(run);
    expect(result).toMatchObject({ exit_code, failures: [], problem: { code } });
    expect(result.output.length).toBeLessThanOrEqual(RUN_LIMITS.quotedChars);
  });

  onLinux("no process outlives an exit, a time-out, an abort or a close", async () => {
    const [rig, sleep] = [new Rig(undefined, { sandbox }), uniqueSleep()];
    const children = `${sleep.command} & (setsid ${sleep.command} >/dev/null 2>&1 &); echo started`;
    expect(await rig.output(children)).toBe("started");
    expect(sleep.count()).toBe(0);

    const hang = `trap '' TERM; ${children}; env -i setsid ${sleep.command}`;
    expect((await rig.run(hang, { timeout_ms: 200 })).problem?.code).toBe("verifier_timeout");
    expect(sleep.count()).toBe(0);

    const stop = new AbortController();
    const aborted = rig.run(hang, {}, "main", stop.signal);
    await expect.poll(sleep.count, PATIENT).toBe(3);
    stop.abort(new Error("outdated"));
    await expect(aborted).rejects.toThrow("outdated");
    expect(sleep.count()).toBe(0);

    const closed = rig.run(hang);
    await expect.poll(sleep.count, PATIENT).toBe(3);
    await rig.runner.close();
    expect(sleep.count()).toBe(0);
    expect((await closed).problem?.message).toBe("the service is stopping");
  });

  onLinux("nor does one that is started while the others are being ended", async () => {
    const [rig, sleep] = [new Rig(undefined, { sandbox }), uniqueSleep()];
    const stop = new AbortController();
    const run = `for i in $(seq 2000); do env -i setsid ${sleep.command} & env true; done; wait`;
    const aborted = rig.run(run, {}, "main", stop.signal);
    await expect.poll(sleep.count, { ...PATIENT, interval: 1 }).toBeGreaterThan(0);
    stop.abort(new Error("outdated"));
    await expect(aborted).rejects.toThrow("outdated");
    expect(sleep.count()).toBe(0);
  });

  onLinux("a killed service takes its command along, and the next run repairs the workspace", async () => {
    const [rig, sleep, script] = [new Rig(undefined, { sandbox }), uniqueSleep(), join(tempDir(), "service.cjs")];
    const more = { setup: "echo made > deps" };
    const verifier = verifierOf(`echo bad > a.txt; echo bad > deps; touch left; ${sleep.command}`, more);
    const options = { dir: rig.dir, sandbox, hidden: [], setupHasNetwork: false, env: { PATH } };
    const contents = `import { CommandRunner } from "../../src/verify/commands/runner.js";
      const entries = ${JSON.stringify(await (await rig.tree()).list())};
      const tree = { id: "", list: async () => entries, read: async () => [Buffer.from("a\\n")] };
      const job = { repo: "app", verifier: ${JSON.stringify(verifier)}, tree };
      new CommandRunner(${JSON.stringify(options)}).run(job, new AbortController().signal);`;
    const stdin = { contents, resolveDir: fileURLToPath(new URL(".", import.meta.url)) };
    const bundle = buildSync({
      stdin,
      bundle: true,
      platform: "node",
      mainFields: ["module", "main"],
      write: false,
      logLevel: "error",
    });
    writeFileSync(script, bundle.outputFiles[0].text);
    const service = spawn(process.execPath, [script], { stdio: "inherit" });
    onTestFinished(() => void service.kill("SIGKILL"));
    await expect.poll(sleep.count, PATIENT).toBe(1);
    service.kill("SIGKILL");
    await once(service, "exit");
    await expect.poll(sleep.count, PATIENT).toBe(0);
    expect(await rig.output("ls; cat a.txt deps", more)).toBe("a.txt\ndeps\na\nmade");
  });
});

test("max_disk bounds a run, its /tmp, its setup and its tree, and the next run starts afresh", async () => {
  const rig = new Rig();
  rig.repo.branch("large", { large: "x".repeat(300_000) });
  const more = { max_disk_bytes: 200_000, keep: ["cache"] };
  const fill = "head -c 300000 /dev/zero >";
  const results = [
    await rig.run(`${fill} $TMPDIR/file; sleep 50`, more),
    await rig.run("true", { ...more, setup: `${fill} ~/file` }),
    await rig.run("true", more, "large"),
    await rig.run(`${fill} cache`, more),
  ];
  expect(results.map(({ problem }) => problem?.code)).toEqual(Array(4).fill("disk_limit"));
  expect(await rig.output("ls", more)).toBe("a.txt");
});

test("the output is the part around the first failure, or else the end", async () => {
  const rig = new Rig();
  const { output } = await rig.run("seq 9000; echo a.txt:1: wrong; seq 10001 19000; exit 1");
  expect(output).toContain("\n9000\na.txt:1: wrong\n10001\n");
  expect(output.length).toBeLessThanOrEqual(RUN_LIMITS.quotedChars);
  expect(await rig.run("seq 9000; exit 1")).toMatchObject({ failures: [], output: expect.stringMatching(/\n9000$/) });
});

test("a report may be the output, and must list a test even when the command passes", async () => {
  const rig = new Rig();
  const more = { report: { format: "junit" } } as const;
  const failed = `echo '> banner'; echo '<testsuite><testcase name="t" file="a.txt"><failure/></testcase></testsuite>'`;
  expect((await rig.run(`${failed}; exit 1`, more)).failures).toMatchObject([{ path: "a.txt", message: "t: failed" }]);
  expect((await rig.run("echo '<testsuites/>'", more)).problem).toEqual({
    code: "report_missing",
    message: "the output lists no test that ran; the command exited with 0",
  });
});

test("secrets are masked in the output and in failures, and paths are not", async () => {
  const shaped = [`ghp_${"a1".repeat(18)}`, "https://bot:hunter2@example.invalid/x", "Bearer abc123def456ghi"];
  const said = ["of-the-service", "in-the-url", ...shaped, "password=opensesame", "src/api/v2/users/handlers.ts"];
  const env = { PATH, PWD: "/src/api", DECONFLICT_TOKEN: "of-the-service", REDIS: "redis://:in-the-url@localhost" };
  const rig = new Rig({ "a.txt": said.join(" ") }, { env });
  const { output, failures } = await rig.run('echo "a.txt:1: $NPM_TOKEN $MODE $(cat a.txt)"; exit 1', {
    env: { NPM_TOKEN: "of-the-verifier", MODE: "production" },
  });
  const masked = `*** production *** *** *** https://***@example.invalid/x Bearer *** password=*** ${said.at(-1)}`;
  expect([output, failures[0].message]).toEqual([`a.txt:1: ${masked}`, masked]);
});

test("a prefix gets the command as its arguments, and its own failure is not the tree's", async () => {
  const rig = new Rig(undefined, { sandbox: { prefix: "env INSIDE='a prefix'" } });
  expect(await rig.runner.check()).toBeUndefined();
  expect(await rig.output('echo "$INSIDE"; cat a.txt')).toBe("a prefix\na");
  rig.runner = rig.newRunner({ sandbox: { prefix: "echo no licence; false" } });
  expect(await rig.runner.check()).toBe("no licence");
  expect((await rig.run("true")).problem?.code).toBe("verifier_crashed");
});

test("check says when bubblewrap is missing", async () => {
  const { runner } = new Rig(undefined, { sandbox: "bubblewrap", env: { PATH: tempDir() } });
  expect(await runner.check()).toBe("bubblewrap is not installed: bwrap is not on PATH");
});
