import { availableParallelism } from "node:os";
import { getHeapStatistics, setFlagsFromString } from "node:v8";
import { MEGABYTE } from "../../base/batch.js";

const ROOMY_HEAP_BYTES = 420 * MEGABYTE;
const LOOK_MS = 1000;

/** Sets V8 up for a process that runs long, with large caches, beside the agents that it serves. */
export function tuneV8(): void {
  // V8 lets the heap grow to four times what is live before it collects, which the caches would make a gigabyte.
  setFlagsFromString("--heap-growing-percent=65");
  // Node 20 optimises a function early, and on two cores its compiler then takes more than it gives. Later ones lack the flag.
  if (process.versions.node.startsWith("20.")) setFlagsFromString("--interrupt-budget=1000000");
  // With no core to spare, the threads that would help to collect garbage mostly wait for each other.
  if (availableParallelism() <= 2) setFlagsFromString("--no-parallel-scavenge");

  // What the caches keep is strewn over pages that stay half empty. V8 packs them when told to save memory, which costs time.
  let isSaving = false;
  setInterval(() => {
    if (isSaving === getHeapStatistics().total_heap_size > ROOMY_HEAP_BYTES) return;
    isSaving = !isSaving;
    setFlagsFromString(isSaving ? "--optimize-for-size" : "--no-optimize-for-size");
  }, LOOK_MS).unref();
}
