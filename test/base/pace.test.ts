import { afterEach, expect, test, vi } from "vitest";
import { pace } from "../../src/base/pace.js";

afterEach(() => vi.restoreAllMocks());

test("loops that run side by side share one allowance, and each gets its turn", async () => {
  let now = 0;
  vi.spyOn(performance, "now").mockImplementation(() => now);
  const steps = [];
  const loop = async (name) => {
    for (let step = 0; step < 10; step++) {
      const pause = pace();
      if (pause) await pause;
      now += 5;
      steps.push(name);
    }
  };
  let isDone = false;
  const turn = () => isDone || (steps.push("|") && setImmediate(turn));
  setImmediate(turn);
  await Promise.all([..."abcdefgh"].map(loop));
  isDone = true;

  const turns = steps.join("").split("|");
  expect(Math.max(...turns.map(({ length }) => length))).toBe(2);
  expect(turns.join("").slice(0, 18)).toMatch(/h/);
});
