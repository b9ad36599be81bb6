import { once } from "node:events";
import { Agent, request } from "node:http";
import { json } from "node:stream/consumers";
import { describe, expect, onTestFinished, test } from "vitest";
import { LIMITS } from "../../src/model/limits.js";
import { TestRepo } from "../support/repo.js";
import { startService } from "../support/service.js";

const GATE = { base_ref: "main", topic_ref: "main" };

test("a body is JSON whatever its Content-Type or byte-order mark", async () => {
  const service = await startService(TestRepo.create());
  const text = JSON.stringify(GATE);
  for (const type of ["application/x-www-form-urlencoded", "text/plain", "application/json;", "nonsense"]) {
    expect((await service.post("/merge-gate", text, { "Content-Type": type })).body.clean, type).toBe(true);
  }
  for (const bytes of [Buffer.from(text), Buffer.from(`\ufeff${text}`), Buffer.from(`\ufeff${text}`, "utf16le")]) {
    expect((await service.post("/merge-gate", bytes)).body.clean).toBe(true);
  }
});

test.each([
  [undefined, "the body is empty"],
  ["base_ref=main", "the body is not JSON"],
  ['{"base_ref": "main"', "the body is not JSON"],
  [Buffer.from('{"base_ref": "é"}', "latin1"), "utf-8"],
])("the body %j is not JSON", async (sent, detail) => {
  const { body } = await (await startService()).post("/merge-gate", sent);
  expect(body).toMatchObject({ status: 400, code: "invalid_json", detail: expect.stringContaining(detail) });
});

test.each([
  ["/predispatch", { topic_ref: "a", inflight_refs: [], x: 1 }, "inflight_refs", "unknown key 'inflight_refs', 'x'"],
  ["/merge-gate", { base_ref: "a", topic: "b" }, "topic", "unknown key 'topic'; topic_ref is required"],
  ["/predispatch?in_flight_refs=a", { topic_ref: "a" }, "in_flight_refs", "unknown query parameter 'in_flight_refs'"],
  ["/predispatch", { in_flight_refs: ["a", 7] }, "in_flight_refs[1]", "expected string, received number"],
  ["/predispatch", { advisory: "no" }, "advisory", "expected boolean"],
  ["/merge-gate", { ...GATE, logical: "on" }, "logical", '"block"'],
  ["/merge-gate?repo=a", { ...GATE, repo: "b" }, "repo", "'a' in the query string and 'b' in the body"],
  ["/merge-gate", [GATE], undefined, "the body must be a JSON object"],
  ["/merge-gate", null, undefined, "the body must be a JSON object"],
])("POST %s %j is refused with the field and the cause", async (path, sent, field, detail) => {
  const { body } = await (await startService()).post(path, sent);
  expect(body).toMatchObject({ status: 400, code: "invalid_request", detail: expect.stringContaining(detail) });
  expect(body.field).toBe(field);
});

describe("limits", () => {
  test("a body of exactly the limit is read", async () => {
    const service = await startService(TestRepo.create());
    expect((await service.post("/merge-gate", JSON.stringify(GATE).padEnd(LIMITS.bodyBytes))).body.clean).toBe(true);
  });

  test.each([
    ["declared", { "Content-Length": LIMITS.bodyBytes + 1 }, "{"],
    ["chunked", {}, " ".repeat(LIMITS.bodyBytes + 1)],
  ])("a %s body over the limit is refused before it ends", async (_name, headers, start) => {
    const service = await startService();
    const sending = request(`${service.url}/merge-gate`, { method: "POST", headers });
    sending.write(start);
    const [answer] = await once(sending, "response");
    expect(await json(answer)).toMatchObject({
      status: 413,
      code: "too_large",
      detail: expect.stringContaining(`${LIMITS.bodyBytes} bytes`),
    });
    sending.destroy();
    expect((await service.get("/health")).status).toBe(200);
  });

  test.each([{}, { "Transfer-Encoding": "chunked" }])(
    "after a body that is too large, the connection serves the next request (%o)",
    async (headers) => {
      const { url } = await startService();
      const agent = new Agent({ keepAlive: true, maxSockets: 1 });
      onTestFinished(() => agent.destroy());
      const sendings = [
        request(`${url}/merge-gate`, { method: "POST", headers, agent }).end(" ".repeat(2 * LIMITS.bodyBytes)),
        request(`${url}/health`, { agent }).end(),
      ];
      const answers = sendings.map(async (sending) => json((await once(sending, "response"))[0]));
      expect(await Promise.all(answers)).toMatchObject([{ status: 413 }, { status: "ok" }]);
    },
  );

  test("deep nesting is refused, but brackets in a string are not nesting", async () => {
    const service = await startService(TestRepo.create());
    const { body } = await service.post("/merge-gate", `{"task_id":${"[".repeat(200_000)}${"]".repeat(200_000)}}`);
    expect(body).toMatchObject({ status: 400, detail: expect.stringContaining(`${LIMITS.jsonDepth} levels`) });
    expect((await service.post("/merge-gate", { ...GATE, task_id: `"${"[".repeat(100)}` })).status).toBe(200);
  });

  test.each([
    ["refs", Array(LIMITS.refs + 1).fill("a")],
    ["numbers", Array(400_000).fill(1)],
  ])("a list of too many %s is told the limit", async (_name, in_flight_refs) => {
    const { body } = await (await startService()).post("/predispatch", { topic_ref: "a", in_flight_refs });
    expect(body).toMatchObject({ status: 400, field: "in_flight_refs" });
    expect(body.detail).toBe(`in_flight_refs is over the limit of ${LIMITS.refs} entries`);
  });

  test("a long ref is told the limit", async () => {
    const service = await startService();
    const { body } = await service.post("/merge-gate", { ...GATE, topic_ref: "a".repeat(LIMITS.refLength + 1) });
    expect(body.detail).toBe(`topic_ref is over the limit of ${LIMITS.refLength} characters`);
  });
});
