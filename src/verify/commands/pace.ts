import { setImmediate as nextTurn } from "node:timers/promises";

const TURN_MS = 5;

/** Awaited inside a long loop: it gives requests a turn now and then, and throws once the work is not wanted. */
export type Pace = () => Promise<void> | undefined;

export function paceOf(signal?: AbortSignal): Pace {
  let since = performance.now();
  return () => {
    signal?.throwIfAborted();
    if (performance.now() - since < TURN_MS) return undefined;
    return nextTurn().then(() => {
      since = performance.now();
    });
  };
}
