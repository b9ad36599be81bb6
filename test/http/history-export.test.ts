import { setImmediate } from "node:timers/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { event } from "../../src/adapters/http/examples.js";
import { exportResponse } from "../../src/adapters/http/history-export.js";
import { History } from "../../src/store/history.js";
import { startService } from "../support/service.js";

test.each([
  ["plain", "plain"],
  ['say "a,b"', '"say ""a,b"""'],
  ["two\nlines", '"two\nlines"'],
  ["=1+1", "'=1+1"],
  ["+1", "'+1"],
  ["-1", "'-1"],
  [" @SUM(A1,A2)", `"' @SUM(A1,A2)"`],
])("CSV writes %j as %j", async (actor, cell) => {
  const text = await exportResponse([{ ...event, actor }], "csv", vi.fn()).text();
  expect(text).toContain(`,${event.type},${cell},[],`);
});

test("an export reads only a little ahead of its client, and loses nothing", async () => {
  const total = 20_000;
  let read = 0;
  function* events() {
    while (read < total) yield { ...event, seq: ++read };
  }
  const response = exportResponse(events(), "ndjson", vi.fn());
  for (let turn = 0; turn < 200; turn++) await setImmediate();
  expect(read).toBeLessThan(1000);

  const exported = (await response.text()).trimEnd().split("\n");
  expect(exported.map((line) => JSON.parse(line).seq)).toEqual(Array.from({ length: total }, (_, index) => index + 1));
});

test("an export that fails halfway is cut off, so that it cannot pass for a whole one", async () => {
  const service = await startService();
  const stream = vi.spyOn(History.prototype, "stream").mockImplementationOnce(function* () {
    yield* Array(400).fill(event);
    throw new Error("disk on fire");
  });
  onTestFinished(() => stream.mockRestore());

  await expect(service.get("/history?format=ndjson")).rejects.toThrow();
  expect(service.logs.find((line) => line.level === "error")).toMatchObject({ err: { message: "disk on fire" } });
  expect((await service.get("/health")).status).toBe(200);
});
