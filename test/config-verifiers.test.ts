import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { TestRepo, tempDir } from "./support/repo.js";
import { configFrom, startService } from "./support/service.js";

function load(yaml) {
  const dir = tempDir();
  writeFileSync(join(dir, "config.yaml"), yaml);
  return configFrom(["--config=config.yaml"], {}, dir);
}

test("a repository has the shared verifiers and its own, which replace those of the same name", async () => {
  const { repos, verify } = await load(`
verifiers:
  - { name: lint, run: lint }
  - name: tests
    run: npm test
    report: { format: junit, file: ./out/report.xml }
    setup: npm ci
    setup-files: package-lock.json
    keep: [.cache/, ~/.cache/go-build]
    timeout: 90s
    max_disk: 2GB
    env: { CI: 1 }
sandbox: [confine, "it's here"]
repos:
  - { path: a, typescript: false, verifiers: { lint: other } }
  - b
`);
  expect(repos.map(({ verifiers, typescript }) => [verifiers.map(({ run }) => run), typescript])).toEqual([
    [["other", "npm test"], false],
    [["lint", "npm test"], undefined],
  ]);
  expect(repos[1].verifiers[1]).toMatchObject({
    report: { format: "junit", file: "out/report.xml" },
    setup_files: ["package-lock.json"],
    keep: [".cache", "~/.cache/go-build"],
    timeout_ms: 90_000,
    max_disk_bytes: 2 * 2 ** 30,
    env: { CI: "1" },
    network: false,
  });
  expect(verify).toMatchObject({ sandbox: { prefix: `'confine' 'it'\\''s here'` }, afterMs: 30_000 });
});

test.each([
  ["verifiers: [{name: t}]", "run of t: expected some text"],
  ["verifiers: [{name: t, run: x, command: y}]", "unknown key 'command'"],
  ["verifiers: [{name: t, run: x}, {name: t, run: y}]", "two verifiers are named 't'"],
  ["verifiers: [{name: typescript, run: x}]", "built-in"],
  ["verifiers: [{name: t, run: x, keep: [../up]}]", "keep of t: expected a path inside the tree"],
  ["verifiers: [{name: t, run: x, report: {format: junit, file: /etc/x}}]", "a path inside the tree"],
  ["verifiers: [{name: t, run: x, report: tap}]", "one of lines, junit, sarif"],
  ["sandbox: true", "bubblewrap, none, or a command prefix"],
])("%s is refused", async (yaml, message) => {
  await expect(load(yaml)).rejects.toThrow(message);
});

test.each([
  [{ verifiers: [{ name: "t", run: "true", network: true }] }, "with no token"],
  [{ verifiers: [{ name: "t", run: "true" }], sandbox: "no-such-sandbox" }, "the sandbox does not work"],
])("start-up refuses %j", async (config, message) => {
  await expect(startService(TestRepo.create(), { config })).rejects.toThrow(message);
});

test("every recipe in the manual loads", async () => {
  const page = readFileSync(new URL("../docs/verifiers.md", import.meta.url), "utf8");
  const blocks = [...page.matchAll(/```yaml\n(verifiers:.*?)```/gs)].map(([, yaml]) => yaml);
  expect(blocks).not.toEqual([]);
  for (const yaml of blocks) expect((await load(yaml)).repos[0].verifiers, yaml).not.toBeUndefined();
});
