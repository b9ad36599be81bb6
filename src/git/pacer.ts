import { setImmediate as nextTurn } from "node:timers/promises";

const TURN_MS = 10;

/** Awaited inside a long loop, it gives other requests a turn now and then. */
export function pacer(): () => Promise<void> {
  let since = performance.now();
  return async () => {
    if (performance.now() - since < TURN_MS) return;
    await nextTurn();
    since = performance.now();
  };
}
