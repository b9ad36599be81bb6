import { availableParallelism } from "node:os";
import { setFlagsFromString } from "node:v8";

/** Sets V8 up for a process that runs long, with large caches, beside the agents that it serves. */
export function tuneV8(): void {
  // V8 lets the heap grow to four times what is live before it collects, which the caches would make a gigabyte.
  setFlagsFromString("--heap-growing-percent=20");
  // Node 20 optimises a function early, and on two cores its compiler then takes more than it gives. Later ones lack the flag.
  if (process.versions.node.startsWith("20.")) setFlagsFromString("--interrupt-budget=1000000");
  // With no core to spare, the threads that would help to collect garbage mostly wait for each other.
  if (availableParallelism() <= 2) setFlagsFromString("--no-parallel-scavenge");
}
