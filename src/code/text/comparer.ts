import { setImmediate as nextTurn } from "node:timers/promises";
import { MEGABYTE } from "../../base/batch.js";
import { type Attempt, DeconflictError, messageOf } from "../../model/errors.js";
import { ParserPool } from "../pool.js";
import { type ComparisonTask, runComparison } from "./comparisons.js";
import { Versions } from "./versions.js";

/** Up to this much text, a comparison holds the event loop for less time than a thread takes to start. */
const IN_THIS_THREAD_CHARS = 32 * 1024;

/** One for the process, apart from the parsers, so that no check waits behind a scan's large file. */
let thread: ParserPool | undefined;

/** Compares versions of files without holding up the event loop. */
export class Comparer {
  readonly #versions = new Versions(16 * MEGABYTE);

  /** The answer as JSON, or undefined when a file has too many tokens. A thread that runs out of time or memory is a failure. */
  async run(task: ComparisonTask): Promise<Attempt<string | undefined>> {
    if (task.files.reduce((sum, { text }) => sum + text.length, 0) <= IN_THIS_THREAD_CHARS)
      return nextTurn().then(() => runComparison(this.#versions, task));
    // Threads run compiled code, even when this module is loaded from its source.
    thread ??= new ParserPool(1, {
      staying: 0,
      idleMs: 5 * 60_000,
      worker: new URL("../../../dist/code/text/worker.js", import.meta.url),
      heapMb: 384,
    });
    return thread.run(task).catch((cause) => new DeconflictError("analysis_failed", messageOf(cause), { cause }));
  }
}
