import { pace } from "../base/pace.js";
import { Cursor } from "./bytes.js";
import type { Engine } from "./engine.js";
import { outputOf } from "./failure.js";

export interface PastChange {
  subject: string;
  paths: string[];
  /** Those of `paths` that are new, and those that are gone. */
  added: string[];
  deleted: string[];
}

/** The newest commits of `tip` that are no merges and that `known` lacks, oldest first, with the files that each changed. */
export async function changesBefore(
  { shadow }: Engine,
  tip: string,
  most: number,
  known?: string,
): Promise<PastChange[]> {
  const format = ["--no-merges", "--no-renames", "--name-status", "-z", "--format=%x00%s"];
  const range = [`--max-count=${most}`, tip, ...(known ? [`^${known}`] : []), "--"];
  const cursor = new Cursor(outputOf(await shadow.git(["log", ...format, ...range])));
  const changes: PastChange[] = [];
  // No status is empty, so an empty field starts a commit.
  for (let field = cursor.until("\0"); field !== undefined; field = cursor.until("\0")) {
    if (field !== "") {
      const path = cursor.until("\0") ?? "";
      const change = changes.at(-1);
      change?.paths.push(path);
      if (field === "A") change?.added.push(path);
      if (field === "D") change?.deleted.push(path);
    } else {
      changes.push({ subject: cursor.until("\0") ?? "", paths: [], added: [], deleted: [] });
      cursor.skip("\n");
      await pace();
    }
  }
  return changes.reverse();
}
