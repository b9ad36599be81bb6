import type { DetectorSettings } from "../../code/analysis/change.js";
import type { KeptTexts } from "../../code/analysis/session.js";
import type { Parse } from "../../code/parse.js";
import { ParserPool } from "../../code/pool.js";
import type { Engine } from "../../git/index.js";
import { asDeconflictError, DeconflictError } from "../../model/errors.js";
import type { ServiceSettings } from "../../model/settings.js";
import { Analyser } from "./analyser.js";
import { BlobCache } from "./sources.js";

/** What every repository's logical analysis shares: the parsers, their cache, and the time limit. */
export class Analysers {
  readonly #pool: ParserPool | undefined;
  readonly #cache: BlobCache;
  readonly #analysers = new WeakMap<Engine, Analyser>();

  constructor(
    private readonly settings: Pick<ServiceSettings, "logicalTimeoutMs" | "parserThreads">,
    kept?: KeptTexts,
    parse?: Parse,
  ) {
    // With no threads it parses in this one, which is quicker for a single small check than starting a worker.
    this.#pool = !parse && settings.parserThreads > 0 ? new ParserPool(settings.parserThreads) : undefined;
    this.#cache = new BlobCache(
      parse ?? this.#pool?.parse ?? (async (...args) => (await import("../../code/parse.js")).parseHere(...args)),
      kept,
    );
  }

  /**
   * Gives the reason when `work` fails or passes the time limit, after which its signal is aborted.
   * Files that were being read by then still reach the cache, so asking again gets further.
   */
  async attempt(
    engine: Engine,
    settings: DetectorSettings,
    work: (analyser: Analyser, signal: AbortSignal) => Promise<unknown>,
  ): Promise<DeconflictError | undefined> {
    const analyser = this.#analysers.get(engine) ?? new Analyser(engine, this.#cache, settings);
    this.#analysers.set(engine, analyser);
    const { logicalTimeoutMs } = this.settings;
    const controller = new AbortController();
    let timer: NodeJS.Timeout | undefined;
    const late = new Promise<void>((resolve) => {
      timer = setTimeout(resolve, logicalTimeoutMs);
    }).then(() => controller.abort());
    try {
      await Promise.race([work(analyser, controller.signal), late]);
      if (!controller.signal.aborted) return undefined;
      return new DeconflictError("analysis_timeout", `the logical analysis did not finish in ${logicalTimeoutMs} ms`, {
        hint: "ask again, or raise logical_timeout",
      });
    } catch (cause) {
      controller.abort();
      return new DeconflictError(
        "analysis_failed",
        `the logical analysis failed: ${asDeconflictError(cause).explanation}`,
        { cause },
      );
    } finally {
      clearTimeout(timer);
    }
  }

  async close(): Promise<void> {
    await this.#pool?.close();
  }
}
