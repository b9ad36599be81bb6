import { once } from "node:events";
import { Agent, request } from "node:http";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { LIMITS } from "../../src/model/limits.js";
import { TestRepo } from "../support/repo.js";
import { startService } from "../support/service.js";

const GATE = { base_ref: "main", topic_ref: "main" };

/** A request whose body has begun, from a client that would keep the connection open. */
async function begin(url: string, method: string, start: string | Buffer, headers = {}) {
  const sending = request(url, { method, headers, agent: new Agent({ keepAlive: true }) }).on("error", () => {});
  onTestFinished(() => void sending.destroy());
  const answer = once(sending, "response").then(
    ([response]) => json(response),
    (error) => error,
  );
  const closed = new Promise((resolve) => sending.on("close", resolve));
  await new Promise((resolve) => sending.write(start, resolve));
  return { sending, answer, closed };
}

test("bodies that stall or drip hold no place, and are dropped", async () => {
  const service = await startService(TestRepo.create(), { args: ["--max-requests=2"] });
  const counts = { "/merge-gate": 512, "/matrix": LIMITS.fleetRequests, "/completions": 2, "/mcp": 2 };
  const paths = Object.entries(counts).flatMap(([path, count]) => Array(count).fill(path));
  const stalled = await Promise.all(
    paths.map((path, n) => begin(service.url + path, "POST", "{", n % 2 ? { "Content-Length": 1000 } : {})),
  );
  const drips = setInterval(() => {
    for (const { sending } of stalled.slice(0, 2)) sending.write(" ");
  }, 300);
  onTestFinished(() => clearInterval(drips));

  expect((await service.post("/merge-gate", GATE)).body.clean).toBe(true);
  expect((await service.post("/matrix", {})).status).toBe(200);
  expect((await service.post("/completions", { wp_id: "a", agent: "ann" })).status).toBe(200);
  const accept = { Accept: "application/json, text/event-stream" };
  expect((await service.post("/mcp", { jsonrpc: "2.0", id: 1, method: "ping" }, accept)).status).toBe(200);
  for (const { answer, closed } of stalled) {
    expect(await answer).toMatchObject({ status: 400, detail: expect.stringContaining("bytes a second") });
    await closed;
  }
});

test("slow uploads are read, from a small one to the largest task set", async () => {
  const service = await startService(TestRepo.create());
  const pieces = 16;
  async function upload(pieceBytes: number) {
    const { sending, answer } = await begin(`${service.url}/tasks`, "PUT", '[{"id": 1}]'.padEnd(pieceBytes));
    for (let sent = 1; sent < pieces; sent++) {
      await sleep(450);
      sending.write(" ".repeat(pieceBytes));
    }
    sending.end();
    return answer;
  }
  const answers = await Promise.all([upload(LIMITS.bodyBytesPerSecond), upload(LIMITS.taskSetBytes / pieces)]);
  expect(answers).toMatchObject([{ task_count: 1 }, { task_count: 1 }]);
});

test("large bodies that do not end make room for a check", async () => {
  const service = await startService(TestRepo.create());
  const start = Buffer.alloc(LIMITS.taskSetBytes - 1, " ");
  const count = LIMITS.arrivingBytes / LIMITS.taskSetBytes + 1;
  const uploads = [];
  // One by one: a client that is dropped while it still writes may see a broken pipe before the answer.
  while (uploads.length < count) uploads.push(await begin(`${service.url}/tasks`, "PUT", start));
  expect(await Promise.race(uploads.map(({ answer }) => answer))).toMatchObject({ status: 503 });
  expect((await service.post("/merge-gate", GATE)).body.clean).toBe(true);
});

test("a body over the limit at /mcp is refused in that protocol's form", async () => {
  const { url } = await startService();
  const headers = { "Content-Type": "application/json", Accept: "application/json, text/event-stream" };
  const { answer } = await begin(`${url}/mcp`, "POST", " ".repeat(LIMITS.bodyBytes + 1), headers);
  expect(await answer).toMatchObject({ jsonrpc: "2.0", error: { message: expect.stringContaining("Too Large") } });
});
