import { MEGABYTE } from "../../base/batch.js";
import { type ComparisonTask, runComparison } from "./comparisons.js";
import { Versions } from "./versions.js";

/** Room for the four versions that one comparison reads again and again, even at the limit of tokens. */
const versions = new Versions(112 * MEGABYTE);

/** The comparing thread's one task. */
export default function comparisonTask(task: ComparisonTask): string | undefined {
  return runComparison(versions, task);
}
