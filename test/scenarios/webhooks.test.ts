import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { Webhook } from "standardwebhooks";
import { expect, onTestFinished, test, vi } from "vitest";
import { WebhookSender } from "../../src/adapters/webhooks/sender.js";
import { Feed } from "../../src/store/feed.js";
import { clash } from "../redis/fixtures.js";
import { openFixture } from "../store/fixtures.js";
import { tempDir } from "../support/repo.js";
import { eventually, startService } from "../support/service.js";

/** `answer` gives each request's status, or nothing to leave it unanswered. */
async function receiver(answer: (event, count: number) => number | undefined = () => 204, headers = {}) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const body = await text(request);
    const event = JSON.parse(body);
    requests.push({ path: request.url, headers: request.headers, body, event });
    const status = answer(event, requests.length);
    if (status) response.writeHead(status, { Location: "/elsewhere", ...headers }).end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const url = `http://127.0.0.1:${server.address().port}/hooks/t0ken`;
  return { url, requests, types: () => requests.map(({ event }) => event.type) };
}

/** Serves a clash between two completions, and resolves it. */
async function runClash(webhooks) {
  const { repo, signals, tasks } = clash();
  const service = await startService(repo, { config: { webhooks } });
  await service.put("/tasks", tasks);
  await service.post("/completions", signals[0]);
  const [id] = (await service.post("/completions", signals[1])).body.conflict_ids;
  await service.post(`/conflicts/${id}/resolve`, { actor: "ada", resolution: "accepted" });
  return { repo, service };
}

async function verifierFromManual() {
  const manual = readFileSync(new URL("../../docs/api.md", import.meta.url), "utf8");
  const file = join(tempDir(), "verify.mjs");
  writeFileSync(file, /```js\n(.*?)```/s.exec(manual)[1]);
  return (await import(file)).verify;
}

test.each(["plain secret", "whsec_c2lnbmluZyBrZXk="])(
  "history items arrive in order, signed with %s",
  async (secret) => {
    const hook = await receiver();
    const { service } = await runClash([{ url: hook.url, secret }]);
    const history = (await service.get("/history")).body.items;
    const expected = history.filter(({ type }) => /^conflict\.|^task\.(un)?blocked$/.test(type));
    await eventually(() => expect(hook.requests.map(({ event }) => event)).toEqual(expected));
    expect(hook.types()).toEqual(expect.arrayContaining(["conflict.escalated", "task.blocked", "task.unblocked"]));

    const verify = await verifierFromManual();
    for (const { headers, body } of hook.requests) {
      expect(verify(secret, headers, body)).toBe(true);
      expect(verify(secret, headers, `${body} `)).toBe(false);
      expect(verify("another", headers, body)).toBe(false);
    }
  },
);

test("a receiver that fails is tried past the limit for refusals, and delays no other", async () => {
  const [failing, sound] = [
    await receiver((_event, count) => [429, 500, 503, 408, 502][count - 1] ?? 200),
    await receiver(),
  ];
  const { service } = await runClash([
    { url: failing.url, secret: "hunter2", events: "task.*" },
    { url: sound.url, secret: "hunter2", events: ["conflict.resolved"] },
  ]);
  await eventually(() => expect(sound.types()).toEqual(["conflict.resolved"]));
  await eventually(() => expect(failing.types()).toEqual([...Array(6).fill("task.blocked"), "task.unblocked"]));
  expect(new Set(failing.requests.map(({ headers }) => headers["webhook-id"])).size).toBe(2);
  expect(service.logs.filter((line) => line.level === "warn")).toHaveLength(1);
  expect(JSON.stringify(service.logs)).not.toMatch(/hunter2|t0ken/);
});

test.each([400, 307])("an event that is always answered with %i is given up, and the next is sent", async (status) => {
  const hook = await receiver(({ type }) => (type === "task.blocked" ? status : 200));
  const { service } = await runClash([{ url: hook.url, secret: "s", events: "task.*" }]);
  await eventually(() => expect(hook.types()).toEqual([...Array(5).fill("task.blocked"), "task.unblocked"]));
  expect(hook.requests.map(({ path }) => path)).not.toContain("/elsewhere");
  const errors = service.logs.filter((line) => line.level === "error");
  expect(errors).toMatchObject([{ status, seq: hook.requests[0].event.seq }]);
});

test("a restart sends what was unanswered, and a new webhook gets nothing from the past", async () => {
  const [hook, added] = [await receiver((_event, count) => (count === 1 ? undefined : 200)), await receiver()];
  const webhooks = [hook, added].map(({ url }) => ({ url, secret: "s", events: ["task.*", "conflict.detected"] }));
  const { repo, service } = await runClash([webhooks[0]]);
  await eventually(() => expect(hook.types()).toEqual(["conflict.detected"]));
  await service.stop();

  const second = await startService(repo, { config: { webhooks }, dataDir: service.dataDir });
  await eventually(() =>
    expect(hook.types().slice(1)).toEqual(["conflict.detected", "task.blocked", "task.unblocked"]),
  );
  await second.put(
    "/tasks",
    ["x", "y"].map((id) => ({ id, status: "in_progress", files: ["new.txt"] })),
  );
  await eventually(() => expect(added.requests).toMatchObject([{ event: { task_ids: ["x", "y"] } }]));
});

test("a request that outlasts the time limit is sent again", async () => {
  const { store, append } = openFixture();
  const log = { info: vi.fn(), warn: vi.fn(), error: vi.fn() };
  const feed = new Feed(store, log);
  onTestFinished(() => feed.stop());
  const hook = await receiver(() => undefined);
  const target = { url: hook.url, key: Buffer.from("s"), events: ["note"], timeLimitMs: 200 };
  await new WebhookSender(target, { feed, log }).start();
  append();
  await eventually(() => expect(hook.requests.length).toBeGreaterThan(1));
  expect(log.warn.mock.calls[0][0].problem).toContain("no answer within 200 ms");
});

test("the manual's secret verifies with the official library", async () => {
  const manual = readFileSync(new URL("../../docs/api.md", import.meta.url), "utf8");
  const [, secret] = /secret: (\S+)/.exec(manual);
  const hook = await receiver();
  await runClash([{ url: hook.url, secret, events: "conflict.resolved" }]);
  await eventually(() => expect(hook.requests).toHaveLength(1));
  const [{ body, headers, event }] = hook.requests;
  expect(new Webhook(secret).verify(body, headers)).toEqual(event);
});

test("a receiver that is gone, or asks for a pause, is left alone while another is tried again and again", async () => {
  const hooks = [
    await receiver(() => 410),
    await receiver(() => 429, { "Retry-After": "120" }),
    await receiver(() => 503),
  ];
  await runClash(hooks.map(({ url }) => ({ url, secret: "s", events: "task.*" })));
  await eventually(() => expect(hooks[2].requests.length).toBeGreaterThan(2));
  expect(hooks.slice(0, 2).map(({ requests }) => requests.length)).toEqual([1, 1]);
});
