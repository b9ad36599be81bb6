import { writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { inspect } from "node:util";
import { describe, expect, test } from "vitest";
import { createProgram } from "../src/adapters/cli/program.js";
import { tempDir } from "./support/repo.js";
import { configFrom } from "./support/service.js";

const load = (args = [], env = {}) => configFrom(args, env, tempDir());

function configFile(content) {
  const file = join(tempDir(), "deconflict.yaml");
  writeFileSync(file, content);
  return file;
}

test("by default escalations go to the data folder, and nothing else goes out", async () => {
  expect(await load(["--data-dir", "/srv/data"])).toMatchObject({
    scans: { windowMs: 1_800_000, commitWaitMs: 10_000, autoClear: false },
    escalation: { conflictsDir: "/srv/data/conflicts", inboxDir: "/srv/data/inbox", reporter: "marco" },
    redisUrl: undefined,
    redisShared: false,
    webhooks: [],
  });
});

test("the file sets scans and escalations", async () => {
  const yaml = "completion_window: 1h\ncommit_wait: 0\nauto_clear: yes\ninbox_dir: in\npublic_url: https://a.test/dc/";
  const file = configFile(yaml);
  expect(await load(["--config", file])).toMatchObject({
    scans: { windowMs: 3_600_000, commitWaitMs: 0, autoClear: true },
    escalation: { inboxDir: join(dirname(file), "in"), publicUrl: "https://a.test/dc" },
  });
});

test.each([
  [["--auto-clear"], {}, true],
  [["--auto-clear", "--port", "0"], {}, true],
  [[], { DECONFLICT_AUTO_CLEAR: "1" }, true],
  [["--auto-clear=false"], { DECONFLICT_AUTO_CLEAR: "true" }, false],
])("%j with %j makes auto_clear %s", async (args, env, autoClear) => {
  expect((await load(args, env)).scans.autoClear).toBe(autoClear);
});

test("each repository has its own folder of completions", async () => {
  const file = configFile("repos: [{path: a, completions_dir: /done/a}, b, c]");
  const { repos } = await load(["--config", file, "--completions-dir", "b=/done/b"]);
  expect(repos.map((repo) => repo.completionsDir)).toEqual(["/done/a", "/done/b", undefined]);
});

test("the flags add a webhook to those in the file", async () => {
  const file = configFile("webhooks: [{url: 'https://a.test/', secret: whsec_a2V5, events: [task.*]}]");
  const args = ["--config", file, "--webhook-url", "https://b.test/"];
  expect((await load(args, { DECONFLICT_WEBHOOK_SECRET: "plain" })).webhooks).toEqual([
    { url: "https://a.test/", key: Buffer.from("key"), events: ["task.blocked", "task.unblocked"] },
    { url: "https://b.test/", key: Buffer.from("plain"), events: expect.arrayContaining(["conflict.escalated"]) },
  ]);
});

describe("a refusal names the fault and never the secret", () => {
  test.each([
    ["auto_clear: maybe", "expected true or false"],
    ["reporter: ../x", "reporter: expected up to 32 letters"],
    ["public_url: https://a.test/?x=1", "without a query"],
    ["redis_url: http://:hunter2@a.test", "redis_url: expected redis://"],
    ["redis_url: redis://ada:12/hunter2@a.test", "URL-encoded"],
    ["redis_url: redis://ada:12?hunter2@a.test", "URL-encoded"],
    ["redis_url: redis://:hunter2%@a.test", "URL-encoded"],
    ["redis_url: [redis://:hunter2@a.test]", "expected redis://"],
    ["webhook_secret: hunter2", "needs both"],
    ["webhook_url: https://a.test/hunter2", "needs both"],
    ["webhook_secret: [hunter2]", "expected a secret"],
    ["webhook_secret: whsec_hunter2!", "expected Base64"],
    ["webhook_secret: *hunter2", "Unresolved alias"],
    ["webhook_secret: |hunter2", "at line 1"],
    ["webhook_url: https://ada:hunter2@a.test", "without a user name"],
    ["webhooks: [https://a.test/hunter2]", "entry 1: expected a map"],
    ["webhooks: [{url: 'https://a.test', secret:hunter2}]", "only the keys url, secret, events"],
    ["webhooks: [{url: a.test/hunter2, secret: hunter2}]", "starts with http://"],
    ["webhooks: [{url: 'https://a.test/hunter2'}]", "expected a secret"],
    ["webhooks: [{url: 'https://a.test', secret: hunter2, events: [scan.completed]}]", "unknown event"],
    ["webhooks: [{url: 'https://a.test', secret: hunter2, events: []}]", "one or more events"],
    ["webhooks: [&a {url: 'https://a.test', secret: hunter2}, *a]", "entry 2: an earlier entry has the same URL"],
  ])("%s", async (yaml, message) => {
    const error = await load(["--config", configFile(yaml)]).catch((thrown) => thrown);
    expect(error.message).toContain(message);
    expect(inspect(error)).not.toContain("hunter2");
  });

  test("a misspelt flag", () => {
    let said = "";
    const [serve] = createProgram().commands;
    serve.exitOverride().configureOutput({ writeErr: (text) => (said += text) });
    expect(() => serve.parse(["--webhook-secert=hunter2"], { from: "user" })).toThrow();
    expect(said).toContain("unknown option '--webhook-secert'");
    expect(said).not.toContain("hunter2");
  });
});
