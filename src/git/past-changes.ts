import { Cursor } from "./bytes.js";
import type { Engine } from "./engine.js";
import { outputOf } from "./failure.js";
import { pacer } from "./pacer.js";

export interface PastChange {
  subject: string;
  paths: string[];
}

/** The newest commits of `tip` that are no merges and that `known` lacks, oldest first, with the files that each changed. */
export async function changesBefore(
  { shadow }: Engine,
  tip: string,
  most: number,
  known?: string,
): Promise<PastChange[]> {
  const format = ["--no-merges", "--no-renames", "--name-only", "-z", "--format=%x00%s"];
  const range = [`--max-count=${most}`, tip, ...(known ? [`^${known}`] : []), "--"];
  const cursor = new Cursor(outputOf(await shadow.git(["log", ...format, ...range])));
  const changes: PastChange[] = [];
  const pace = pacer();
  // No path is empty, so an empty field starts a commit.
  for (let field = cursor.until("\0"); field !== undefined; field = cursor.until("\0")) {
    if (field !== "") changes.at(-1)?.paths.push(field);
    else {
      changes.push({ subject: cursor.until("\0") ?? "", paths: [] });
      cursor.skip("\n");
      await pace();
    }
  }
  return changes.reverse();
}
