import { once } from "node:events";
import { setImmediate } from "node:timers/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { eventStream } from "../../src/adapters/http/event-stream.js";
import { event } from "../../src/adapters/http/examples.js";

function open(tail, options = {}) {
  const reader = eventStream(tail, {
    start: 7,
    named: true,
    left: new AbortController().signal,
    onFailure: vi.fn(),
    ...options,
  }).getReader();
  onTestFinished(() => reader.cancel());
  return { reader, read: async () => (await reader.read()).value?.toString() };
}

async function* oneThenSilence(signal) {
  yield [event];
  if (!signal.aborted) await once(signal, "abort");
}

test("the tail is read no faster than the client reads", async () => {
  let batches = 0;
  const { read } = open(async function* () {
    while (true) yield [{ ...event, seq: ++batches }];
  });
  expect(await read()).toBe(": connected\nid: 7\n\n");
  expect(await read()).toMatch(/^id: 1\nevent: check.merge_gate\ndata: \{.*\}\n\n$/);
  await setImmediate();
  expect(batches).toBe(2);
});

test("heartbeats fill a silence without piling up, and stop when the client leaves", async () => {
  vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
  onTestFinished(() => void vi.useRealTimers());
  const leaving = new AbortController();
  const { read } = open(oneThenSilence, { left: leaving.signal });
  await read();
  await read();
  vi.advanceTimersByTime(600_000);
  leaving.abort();
  expect([await read(), await read(), vi.getTimerCount()]).toEqual([": heartbeat\n\n", undefined, 0]);
});

test("cancelling the stream ends the tail", async () => {
  const tail = vi.fn(oneThenSilence);
  await open(tail).reader.cancel();
  expect(tail.mock.calls[0][0].aborted).toBe(true);
});

test("a failure is reported, and ends the stream", async () => {
  const onFailure = vi.fn();
  async function* failing() {
    yield [event];
    throw new Error("disk on fire");
  }
  const { read } = open(failing, { onFailure });
  await read();
  await read();
  expect(await read()).toBeUndefined();
  expect(onFailure).toHaveBeenCalledWith(new Error("disk on fire"));
});
