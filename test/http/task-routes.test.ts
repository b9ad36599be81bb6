import { once } from "node:events";
import { request } from "node:http";
import { json } from "node:stream/consumers";
import { expect, test } from "vitest";
import { LIMITS } from "../../src/model/limits.js";
import { startService } from "../support/service.js";

const LARGE_SET = Array.from({ length: 3000 }, (_, id) => ({ id, notes: "n".repeat(400) }));

test("a set is read whatever its Content-Type or byte-order mark", async () => {
  const service = await startService();
  const text = '\ufeff{"id": "é"}\r\n\r\n{"id": 2}\r\n';
  for (const type of ["application/json", "application/x-ndjson", "application/x-www-form-urlencoded"]) {
    for (const bytes of [Buffer.from(text), Buffer.from(text, "utf16le")]) {
      const { body } = await service.put("/tasks", bytes, { "Content-Type": type });
      expect(body, type).toMatchObject({ task_count: 2, warnings: [] });
    }
  }
  expect((await service.put("/tasks", Buffer.from('{"id": "é"}', "latin1"))).body.code).toBe("invalid_json");
});

test.each(["tag/1", "a/claim", "50% #1?", "a%2Fb", "é ü", "__proto__"])("the id %j fits in a path", async (id) => {
  const service = await startService();
  const path = `/tasks/${encodeURIComponent(id)}`;
  await service.put("/tasks", [{ id }]);
  expect((await service.get(path)).body.id).toBe(id);
  expect((await service.patch(path, '{"title": "t"}')).body).toMatchObject({ id, title: "t" });
  expect((await service.post(`${path}/claim`, { owner: "ada" })).body.id).toBe(id);
  expect((await service.post(`${path}/release`)).body.id).toBe(id);
  expect((await service.delete(path)).body.id).toBe(id);
});

test.each([
  ["put", "/tasks?strict=maybe", [], "strict", "true or false"],
  ["put", "/tasks?strikt=true", [], "strikt", "unknown query parameter"],
  ["get", "/tasks?status=busy", undefined, "status", '"in_progress"'],
  ["put", `/tasks/${"a".repeat(LIMITS.idLength + 1)}`, {}, "id", `${LIMITS.idLength} characters`],
  ["post", "/tasks/1/claim", {}, "owner", "owner is required"],
  ["post", "/tasks/1/claim", { owner: "ada", ttl: 5 }, "ttl", "unknown key 'ttl'"],
  ["post", "/tasks/1/claim", { owner: "ada", ttl_seconds: 0 }, "ttl_seconds", ">0"],
  ["post", "/tasks/1/release", { ower: "ada" }, "ower", "unknown key 'ower'"],
])("refusal %# names the field and the cause", async (method, path, sent, field, detail) => {
  const { body } = await (await startService())[method](path, sent);
  expect(body).toMatchObject({ status: 400, code: "invalid_request", field, detail: expect.stringContaining(detail) });
});

test("only a task set may be larger than other bodies", async () => {
  const service = await startService();
  expect(JSON.stringify(LARGE_SET).length).toBeGreaterThan(LIMITS.bodyBytes);
  expect((await service.put("/tasks", LARGE_SET)).body.task_count).toBe(LARGE_SET.length);
  expect((await service.post("/predispatch", { files: ["a"], tasks: LARGE_SET })).body.outcome).toBe("clean");

  const files = Array(LIMITS.bodyBytes / 4).fill("ab");
  for (const answer of [
    await service.post("/predispatch", { files }),
    await service.post("/predispatch", { files, tasks: [] }),
    await service.put("/tasks/1", { files }),
  ]) {
    expect(answer.body).toMatchObject({ status: 413, detail: expect.stringContaining(`${LIMITS.bodyBytes} bytes`) });
  }
});

test.each([
  ["PUT", "/tasks"],
  ["POST", "/predispatch"],
])("%s %s refuses a set over the limit before it ends", async (method, path) => {
  const { url } = await startService();
  const sending = request(url + path, { method, headers: { "Content-Length": LIMITS.taskSetBytes + 1 } });
  sending.write("{");
  const [answer] = await once(sending, "response");
  expect(await json(answer)).toMatchObject({ status: 413, detail: expect.stringContaining(`${LIMITS.taskSetBytes}`) });
  sending.destroy();
});
