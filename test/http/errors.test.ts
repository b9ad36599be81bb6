import { request } from "node:http";
import { json } from "node:stream/consumers";
import { expect, onTestFinished, test, vi } from "vitest";
import { History } from "../../src/store/history.js";
import { startService } from "../support/service.js";

test.each([
  ["/nowhere", 404, "not_found"],
  ["/checks/none", 404, "not_found"],
  ["/conflicts/none", 404, "not_found"],
  ["/conflicts?repo=other", 404, "unknown_repo"],
  ["/history?repo=other&format=csv", 404, "unknown_repo"],
  ["/merge-gate", 405, "method_not_allowed"],
])("GET %s is a %i problem", async (path, status, code) => {
  const answer = await (await startService()).get(path);
  expect(answer.status).toBe(status);
  expect(answer.headers.get("Content-Type")).toBe("application/problem+json");
  expect(answer.body).toMatchObject({ status, code, request_id: answer.headers.get("X-Request-Id") });
});

test("a wrong method is told the right ones", async () => {
  const service = await startService();
  expect((await service.get("/predispatch")).headers.get("Allow")).toBe("POST");
  expect((await service.delete("/conflicts/any")).headers.get("Allow")).toBe("GET, HEAD");
});

test.each([
  ["/conflicts?staus=all", "staus", "unknown query parameter 'staus'"],
  ["/history?task=7", "task", "unknown query parameter 'task'"],
  ["/repos?page=2", "page", "unknown query parameter 'page'"],
  ["/conflicts?status=closed", "status", '"cleared"'],
  ["/conflicts?type=file&type=claim", "type", "type is given more than once"],
  ["/history?limit=1001", "limit", "1000"],
  ["/history?since=lately", "since", "since: "],
  ["/history?format=csv&after=x", "after", "`next`"],
  ["/repos?after=x", "after", "`next`"],
])("GET %s names the parameter at fault", async (path, field, detail) => {
  const { body } = await (await startService()).get(path);
  expect(body).toMatchObject({ status: 400, code: "invalid_request", field, detail: expect.stringContaining(detail) });
});

test("a Host header that makes no URL is a problem too", async () => {
  const { url } = await startService();
  const answer = await new Promise((resolve) => request(`${url}/health`, { headers: { Host: "a b" } }, resolve).end());
  expect(await json(answer)).toMatchObject({ status: 400, code: "invalid_request" });
});

test("an unexpected failure is logged with its cause, answered without it, and survived", async () => {
  const service = await startService();
  const list = vi.spyOn(History.prototype, "list").mockImplementationOnce(() => {
    throw new Error("disk on fire");
  });
  onTestFinished(() => list.mockRestore());

  const { body } = await service.get("/history");
  expect(body).toMatchObject({ status: 500, code: "internal" });
  expect(body.detail).not.toContain("disk on fire");
  expect(service.logs.find((line) => line.level === "error")).toMatchObject({
    request_id: body.request_id,
    err: { message: "disk on fire" },
  });
  expect((await service.get("/history")).status).toBe(200);
});

test("a sane request id is echoed and logged, and any other is replaced", async () => {
  const service = await startService();
  const idFor = async (id) => (await service.get("/repos", { "X-Request-Id": id })).headers.get("X-Request-Id");
  expect(await idFor("tick-42")).toBe("tick-42");
  expect(service.logs.at(-1)).toMatchObject({ request_id: "tick-42", method: "GET", path: "/repos", status: 200 });
  expect(await idFor('two "words"')).toMatch(/^[0-9a-f-]{36}$/);
  expect(await idFor("x".repeat(129))).toMatch(/^[0-9a-f-]{36}$/);
});
