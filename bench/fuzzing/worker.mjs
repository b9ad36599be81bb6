// Runs one target's cases. The main thread watches `progress`, and ends this one when a case takes too long.
import { parentPort } from "node:worker_threads";
import { failed } from "../../dist/model/errors.js";
import { inputOf } from "./mutate.mjs";
import { TARGETS } from "./targets.mjs";

/** Braces and ranges may stand for much, within their own limits. */
const mostOutput = (input) => 2 ** 20 + 100 * input.length;

parentPort.on("message", async ({ name, from, to, seed, maxChars, progress }) => {
  const { samples, read } = TARGETS[name];
  for (let index = from; index < to; index++) {
    Atomics.store(progress, 0, index);
    const input = inputOf(samples, { seed, index, maxChars });
    try {
      const size = JSON.stringify(await read(input))?.length ?? 0;
      if (size > mostOutput(input)) parentPort.postMessage({ index, fault: "a result far larger than its input" });
      else if (size > 0) Atomics.add(progress, 1, 1);
    } catch (error) {
      if (!failed(error) || error.code === "internal")
        parentPort.postMessage({ index, fault: String(error.stack).split("\n", 2).join("").slice(0, 250) });
    }
  }
  parentPort.postMessage({ done: true });
});
parentPort.postMessage({ ready: true });
