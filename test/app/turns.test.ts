import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { Turns } from "../../src/app/checks/turns.js";

beforeEach(() => vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "setImmediate", "performance"] }));
afterEach(() => vi.useRealTimers());

/** Starts a check that ends when it is told to, and then work about the fleet that has had its time. */
async function behindACheck() {
  const turns = new Turns();
  const check = {};
  const ended = turns.take(() => new Promise((resolve, reject) => Object.assign(check, { resolve, reject })));
  const giveWay = turns.bulk();
  await vi.advanceTimersByTimeAsync(20);
  const resumed = vi.fn();
  void giveWay().then(resumed);
  await vi.advanceTimersByTimeAsync(20);
  return { check, ended: ended.catch(() => {}), giveWay, resumed };
}

test.for(["resolve", "reject"])("work about the fleet goes on once the running check has come to %s", async (end) => {
  const { check, giveWay, resumed } = await behindACheck();
  expect(resumed).not.toHaveBeenCalled();
  check[end]();
  await vi.advanceTimersByTimeAsync(2);
  expect(resumed).toHaveBeenCalledWith(true);
  await vi.advanceTimersByTimeAsync(2000);
  expect(await giveWay()).toBe(false);
});

test("a check that never ends does not stop work about the fleet", async () => {
  const { resumed } = await behindACheck();
  await vi.advanceTimersByTimeAsync(200);
  expect(resumed).toHaveBeenCalledWith(true);
});

test("checks that never let up leave work about the fleet a fifth of the time", async () => {
  const turns = new Turns();
  const check = () => new Promise((resolve) => setTimeout(resolve, 300));
  const ask = () => turns.take(check).then(() => void ask());
  for (let agent = 0; agent < 12; agent++) void ask();
  const giveWay = turns.bulk();
  let worked = 0;
  const work = async () => {
    for (; ; worked += 12) await giveWay().then(() => new Promise((resolve) => setTimeout(resolve, 12)));
  };
  void work();
  await vi.advanceTimersByTimeAsync(20_000);
  expect(worked / 20_000).toBeCloseTo(0.2, 1);
});
