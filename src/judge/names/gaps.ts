import { groupBy } from "../../base/collections.js";
import { someOf } from "../../base/wording.js";
import type { FileGap } from "../../code/analysis/change.js";
import { DeconflictError } from "../../model/errors.js";
import { LIMITS } from "../../model/limits.js";
import type { Inspection } from "../inspection.js";
import type { Analysis } from "./findings.js";

const CAUSES: Record<FileGap["cause"], [code: string, why: string]> = {
  too_large: [
    "file_too_large",
    `over the limit of ${LIMITS.analysedFileBytes} bytes, or of ${LIMITS.minifiedFileBytes} if minified`,
  ],
  unparsable: ["parse_error", "a parse with errors, so only part was analysed"],
  unsupported: ["unsupported_language", "no rules for the language"],
  too_many: ["too_many_files", `past the limit of ${LIMITS.analysedFiles} source files in one change`],
};

/** The files that the logical rules could not read in one comparison, however many pairs met each. */
export class UnreadFiles {
  readonly #gaps = new Map<string, Analysis["gaps"][number]>();

  add(gaps: Analysis["gaps"]): void {
    for (const gap of gaps) this.#gaps.set(`${gap.cause} ${gap.ref} ${gap.path}`, gap);
  }

  report(inspection: Inspection): void {
    for (const [cause, gaps] of groupBy(this.#gaps.values(), ({ cause }) => cause)) {
      const [code, why] = CAUSES[cause];
      const paths = [...new Set(gaps.map(({ path }) => path))];
      inspection.warn(code, `not analysed for logical conflicts (${why}): ${someOf(paths, 100)}`);
      for (const { ref, path } of gaps) inspection.gap("names", code, ref, [path]);
      if (cause !== "too_many") continue;
      const message = `the logical analysis reads at most ${LIMITS.analysedFiles} source files of one change`;
      inspection.cutShort(new DeconflictError("too_many_files", message, { hint: "land the change in parts" }));
    }
  }
}

/** The analysis crashed, or ran out of time. */
export function reportUnfinished(inspection: Inspection, error: DeconflictError): void {
  inspection.warn(error.code, error.explanation);
  inspection.gap("names", error.code);
  inspection.cutShort(error);
}
