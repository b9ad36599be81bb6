import { expect, test } from "vitest";
import { waitMsOf } from "../../src/adapters/http/prefer.js";
import { TestRepo } from "../support/repo.js";
import { eventually, startService } from "../support/service.js";

const SIGNAL = { wp_id: "7", agent: "ada", files: ["a.txt"] };

const twoRepos = () => startService({ api: TestRepo.create(), web: TestRepo.create() });

test.each([
  [undefined, 25],
  ["respond-async", 0],
  ["wait=3", 3],
  ['Respond-Async; x, WAIT = "7", wait=9', 7],
  ["wait=0", 0],
  ["wait=86400", 300],
  ["wait=-1, wait=soon, return=minimal", 25],
])("Prefer: %s waits %i s", (prefer, seconds) => {
  expect(waitMsOf(prefer)).toBe(seconds * 1000);
});

test.each([
  ["is empty", "", 400, "empty"],
  ["is not JSON", "{wp_id: 7}", 400, "not JSON"],
  ["is nested too deeply", "[".repeat(100), 400, "nested"],
  ["is too large", JSON.stringify({ ...SIGNAL, note: "x".repeat(1024 * 1024) }), 413, "limit"],
  ["is no object", "null", 400, "object"],
  ["has no agent", { wp_id: "7" }, 400, "agent"],
  ["has a bad time", { ...SIGNAL, timestamp: "after lunch" }, 400, "timestamp"],
  ["names an unknown repository", { ...SIGNAL, repo: "shop" }, 404, "shop"],
])("a completion that %s is refused and recorded once", async (_name, body, status, cause) => {
  const service = await startService(TestRepo.create());
  expect((await service.post("/completions", body)).body).toMatchObject({
    status,
    detail: expect.stringContaining(cause),
  });
  expect((await service.get("/history")).body.items).toMatchObject([
    { type: "signal.rejected", data: { origin: "http", cause: expect.stringContaining(cause) } },
  ]);
  expect((await service.get("/scans")).body.items).toEqual([]);
});

test("a completion names its repository in the query or the body, and they must agree", async () => {
  const service = await twoRepos();
  const { body } = await service.post("/completions?repo=web", JSON.stringify(SIGNAL));
  expect(body).toMatchObject({ status: "done", repo: "web" });
  expect((await service.post("/completions", { ...SIGNAL, repo: "api" })).body.repo).toBe("api");
  for (const path of ["/completions?repo=web", "/scans?repo=web"]) {
    const named = path.startsWith("/scans") ? { repo: "api" } : { ...SIGNAL, repo: "api" };
    expect((await service.post(path, named)).body).toMatchObject({ status: 400, field: "repo" });
  }
  expect((await service.get(`/scans/${body.scan_id}?repo=api`)).status).toBe(404);
  expect((await service.get("/scans?repo=web")).body.items).toEqual([body]);
});

test.each([
  ["/completions", SIGNAL],
  ["/scans", undefined],
])("POST %s with respond-async is a 202 that says where to look", async (path, body) => {
  const service = await startService(TestRepo.create());
  const answer = await service.post(path, body, { Prefer: "respond-async" });
  expect(answer).toMatchObject({ status: 202, body: { status: "queued", outcome: "unknown" } });
  await eventually(async () => expect((await service.get(answer.headers.get("Location"))).body.status).toBe("done"));
});

test("scans are listed newest first, in pages and by task", async () => {
  const service = await startService(TestRepo.create());
  for (const wp_id of ["1", "2", "3"]) await service.post("/completions", { ...SIGNAL, wp_id, files: [] });
  const page = async (query) => (await service.get(`/scans?${query}`)).body;
  const ids = ({ items }) => items.map(({ signal }) => signal.wp_id);
  const first = await page("limit=2");
  expect([first, await page(`after=${first.next}`), await page("wp_id=2")].map(ids)).toEqual([
    ["3", "2"],
    ["1"],
    ["2"],
  ]);
  expect((await service.get("/scans/none")).status).toBe(404);
});

test("handoffs are recorded and listed by repository", async () => {
  const service = await twoRepos();
  const { body } = await service.post("/handoffs?repo=web", {
    from: 7,
    to: "bo",
    files: ["./src/a.ts"],
    note: "yours",
  });
  expect(body).toMatchObject({ repo: "web", from: "7", to: "bo", files: ["src/a.ts"], note: "yours" });
  expect((await service.get("/handoffs")).body).toEqual({ items: [body], next: null });
  expect((await service.get("/handoffs?repo=api")).body.items).toEqual([]);
  expect((await service.get("/history?type=handoff.recorded")).body.items).toHaveLength(1);
  expect((await service.post("/handoffs?repo=web", { from: "7" })).body).toMatchObject({ status: 400, field: "to" });
});

test.each(["/scans?wp=7", "/scans?after=x", "/blocks?task=7", "/handoffs?page=2", "/handoffs?after=x"])(
  "GET %s is a 400",
  async (path) => {
    expect((await (await startService()).get(path)).status).toBe(400);
  },
);
