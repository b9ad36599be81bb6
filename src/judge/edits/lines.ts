import type { HeldLine } from "../../code/text/rewrites.js";
import type { Evidence } from "../../model/finding.js";
import { LIMITS } from "../../model/limits.js";
import type { MeasuredWork } from "../../work/work.js";
import { quote } from "../findings/evidence.js";
import type { Step } from "./edit.js";
import { deed } from "./edit.js";
import type { Reader, Uncompared } from "./reader.js";
import { otherSteps, type SharedFile, versionsOf } from "./shared-files.js";

/** The lines that the earlier edit wrote and the later one rewrote or deleted, with what stands there now. */
export async function rewrittenLines(
  reader: Reader,
  earlier: MeasuredWork,
  later: MeasuredWork,
  file: SharedFile,
): Promise<Evidence[][] | Uncompared> {
  const lost = await reader.compare("lostLines", versionsOf(file));
  if (typeof lost === "string") return lost;
  const gone = await notMoved(
    reader,
    file.later,
    new Set(lost.map((line) => line.found)),
    otherSteps(later, file.later),
  );
  const rewritten = lost.filter((line) => gone.has(line.found));
  // Read backwards, a line that the earlier edit only brought from another file has moved to that file.
  const earlierSteps = otherSteps(earlier, file.earlier).map(backwards);
  const own = await notMoved(
    reader,
    backwards(file.earlier),
    new Set(rewritten.map((line) => line.written)),
    earlierSteps,
  );

  const stretches = stretchesOf(rewritten.filter((line) => own.has(line.written)));
  if (stretches.length === 0) return [];
  const rows = await reader.compare(
    "rewrittenRows",
    versionsOf(file),
    stretches.slice(0, LIMITS.evidencePerFinding / 2),
  );
  if (typeof rows === "string") return rows;
  return rows.map(([written, left]) => [
    quote(earlier, written),
    file.later.after.oid ? quote(later, left) : deed(later, file.later),
  ]);
}

function backwards({ before, after }: Step): Step {
  return { before: after, after: before };
}

/** Those of the lines lost in a step that none of the other files gained. */
async function notMoved(reader: Reader, step: Step, lost: Set<number>, others: Step[]): Promise<Set<number>> {
  const remaining = new Set(lost);
  for (const { before, after } of others.filter((other) => other.after.oid)) {
    if (remaining.size === 0) break;
    const moved = await reader.compare("movedLines", [step.before, step.after, before, after]);
    if (typeof moved !== "string") for (const index of moved) remaining.delete(index);
  }
  return remaining;
}

/** The first and last of each run of neighbouring lines. */
function stretchesOf(lines: HeldLine[]): [HeldLine, HeldLine][] {
  const stretches: [HeldLine, HeldLine][] = [];
  const follows = (a: number, b: number) => b === a || b === a + 1;
  for (const line of lines) {
    const last = stretches.at(-1);
    if (last && follows(last[1].written, line.written) && follows(last[1].found, line.found)) last[1] = line;
    else stretches.push([line, line]);
  }
  return stretches;
}
