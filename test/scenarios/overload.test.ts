import { once } from "node:events";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { get, type IncomingMessage } from "node:http";
import { join } from "node:path";
import { Hono } from "hono";
import { expect, onTestFinished, test, vi } from "vitest";
import { limitRequests } from "../../src/adapters/http/overload.js";
import { problemResponse } from "../../src/adapters/http/problem.js";
import { asDeconflictError } from "../../src/model/errors.js";
import { LIMITS } from "../../src/model/limits.js";
import { EventTable } from "../../src/store/events.js";
import { CLAIM_LIMITS } from "../../src/tasks/claims/limits.js";
import { TestRepo, tempDir } from "../support/repo.js";
import { eventually, startService } from "../support/service.js";

const ASYNC = { Prefer: "respond-async" };
const times = <T>(length: number, make: (n: number) => T) => Array.from({ length }, (_, n) => make(n));

function limited(max: number, answer: (query: Record<string, string>) => Response | Promise<Response>) {
  return new Hono({ strict: false })
    .use(limitRequests(max))
    .all("*", (c) => answer(c.req.query()))
    .onError((error) => problemResponse(asDeconflictError(error)));
}

test.each([
  ["POST", "/merge-gate", 2, "/completions"],
  ["POST", "/completions", 2, "/merge-gate"],
  ["POST", "/mcp", 2, "/merge-gate"],
  ["POST", "/matrix/", LIMITS.fleetRequests, "/merge-gate"],
  ["GET", "/ready", LIMITS.reads, "/health"],
])("%s %s is refused past %i at once, leaves room for %s, and recovers", async (method, path, room, other) => {
  let release = () => {};
  const released = new Promise<void>((resolve) => {
    release = resolve;
  });
  const app = limited(2, async ({ hold }) => {
    if (hold === undefined) return new Response("ok");
    await released;
    throw new Error("a failure gives its room back too");
  });
  const held = times(room, () => app.request(`${path}?hold=1`, { method }));
  const refused = await app.request(path, { method });
  expect([refused.status, refused.headers.get("Retry-After")]).toEqual([503, "5"]);
  expect((await refused.json()).detail).toContain(`limit of ${room} `);
  expect((await app.request(other, { method })).status).toBe(200);
  release();
  expect((await Promise.all(held)).map(({ status }) => status)).toEqual(Array(room).fill(500));
  expect((await app.request(path, { method })).status).toBe(200);
});

test.each(["ends", "is cancelled", "loses its client"])("an export holds its room until it %s", async (how) => {
  const app = limited(2, () => new Response("rows"));
  const client = new AbortController();
  const first = await app.request("/history?format=csv", { signal: client.signal });
  await Promise.all(times(LIMITS.streams - 1, () => app.request("/events")));
  expect((await app.request("/events")).status).toBe(503);
  expect((await app.request("/history")).status).toBe(200);
  if (how === "ends") expect(await first.text()).toBe("rows");
  else if (how === "is cancelled") await first.body.cancel();
  else client.abort();
  await eventually(async () => expect((await app.request("/events")).status).toBe(200));
  client.abort();
  expect((await app.request("/events")).status).toBe(503);
});

/** A response that nobody reads. */
async function open(url: string): Promise<IncomingMessage> {
  const request = get(url, { agent: false });
  onTestFinished(() => void request.destroy());
  return (await once(request, "response"))[0].on("error", () => {});
}

test("clients that hang up give their event streams back", async () => {
  const service = await startService(TestRepo.create());
  const streams = [];
  for (let n = 0; n < LIMITS.streams; n++) streams.push(await open(`${service.url}/events`));
  expect(streams[0].headers["content-type"]).toBe("text/event-stream");
  expect((await open(`${service.url}/events`)).statusCode).toBe(503);
  streams[0].destroy();
  await eventually(async () => expect((await open(`${service.url}/events`)).statusCode).toBe(200));
});

test("a reader that stalls is sent no more than its connection holds, and later misses nothing", async () => {
  const [total, note] = [20_000, "x".repeat(5000)];
  const service = await startService(TestRepo.create());
  await service.post("/handoffs", { from: "a", to: "b" });
  const [sample] = (await service.get("/history")).body.items;
  // A log of 100 MB, made as it is read.
  let read = 0;
  const { head, find } = EventTable.prototype;
  onTestFinished(() => void vi.restoreAllMocks());
  vi.spyOn(EventTable.prototype, "head").mockImplementation(function () {
    return { ...head.call(this), seq: total };
  });
  vi.spyOn(EventTable.prototype, "find").mockImplementation(function (filter, range, limit) {
    if (filter.type !== sample.type) return find.call(this, filter, range, limit);
    return times(Math.min(limit, total - range.after), () => ({ ...sample, seq: ++read, data: { note } }));
  });

  const stream = await open(`${service.url}/events?after=0&type=${sample.type}`);
  // Each request gives the stream at least one turn, in which it would read a batch.
  for (let n = 0; n < total / 100; n++) await service.get("/health");
  expect(read).toBeGreaterThan(0);
  expect(read).toBeLessThan(total / 4);

  let [seen, rest] = [0, ""];
  for await (const chunk of stream.setEncoding("utf8")) {
    const messages = (rest + chunk).split("\n\n");
    rest = messages.pop();
    for (const message of messages) if (message.startsWith(`id: ${seen + 1}\n`)) seen += 1;
    if (seen === total) break;
  }
  expect(seen).toBe(total);
});

/** A service whose scans stand still until `resume`. */
async function stalled() {
  const dir = tempDir();
  const [git, flag] = [join(dir, "git"), join(dir, "wait")];
  writeFileSync(git, `#!/bin/sh\nwhile [ -e '${flag}' ]; do sleep 0.05; done\nexec git "$@"\n`, { mode: 0o755 });
  const service = await startService(TestRepo.create(), { args: ["--git-path", git] });
  const resume = () => rmSync(flag, { force: true });
  onTestFinished(resume);
  writeFileSync(flag, "");
  return { service, resume };
}

test("a full queue refuses new signals without recording them, and a signal in a folder waits", async () => {
  const [repo, folder] = [TestRepo.create(), tempDir()];
  const copy = repo.clone();
  const commits = ["a", "b"].map((name) => copy.branch(name, { [name]: name }));
  const args = ["--max-queued-scans=2", "--commit-wait=1h", "--completions-dir", folder];
  const service = await startService(repo, { args });
  const send = (wp_id: string, commit_hash?: string) =>
    service.post("/completions", { wp_id, agent: "ann", commit_hash }, ASYNC);
  // These stay queued until their commits arrive.
  const first = await send("a", commits[0]);
  await send("b", commits[1]);

  const refused = await send("c");
  expect(refused.body).toMatchObject({ status: 503, detail: expect.stringContaining("limit of 2 queued scans") });
  expect(refused.headers.get("Retry-After")).toBe("5");
  expect((await service.post("/scans", {})).status).toBe(503);
  expect((await send("a", commits[0])).body.scan_id).toBe(first.body.scan_id);
  writeFileSync(join(folder, "d.json"), JSON.stringify({ wp_id: "d", agent: "dan" }));
  await eventually(() => expect(JSON.stringify(service.logs)).toMatch(/"problem":"[^"]*limit of 2 queued scans/));

  repo.git("fetch", "-q", copy.path, "a:a", "b:b");
  await eventually(async () => {
    const { items } = (await service.get("/scans")).body;
    expect(items.map((scan) => `${scan.signal.wp_id} ${scan.status}`).sort()).toEqual(["a done", "b done", "d done"]);
  });
  expect((await send("c")).status).toBeLessThan(300);
  expect((await service.get("/history?type=signal.rejected")).body.items).toEqual([]);
});

test("audits cannot fill the queue", async () => {
  const { service, resume } = await stalled();
  const audit = async () => (await service.post("/scans", {}, ASYNC)).status;
  for (let n = 0; n < LIMITS.queuedAudits; n++) expect(await audit()).toBe(202);
  expect(await audit()).toBe(503);
  resume();
  await eventually(async () => expect(await audit()).toBeLessThan(300));
});

test("the manual gives every limit beside its name", () => {
  const page = readFileSync(new URL("../../docs/limits.md", import.meta.url), "utf8");
  const forms = (value: number) => [
    value.toLocaleString("en-US"),
    `${value / 1024} KiB`,
    `${value / 2 ** 20} MiB`,
    `${value / 86_400} days`,
  ];
  const undocumented = Object.entries({ ...LIMITS, ...CLAIM_LIMITS }).filter(
    ([name, value]) => !forms(value).some((form) => new RegExp(`(?<![\\d,])${form}<!--${name}-->`).test(page)),
  );
  expect(undocumented).toEqual([]);
});
