import { pace } from "../../base/pace.js";

/** Awaited inside a long loop: it gives requests a turn now and then, and throws once the work is not wanted. */
export type Pace = () => Promise<void> | undefined;

export function paceOf(signal?: AbortSignal): Pace {
  return () => {
    signal?.throwIfAborted();
    return pace();
  };
}
