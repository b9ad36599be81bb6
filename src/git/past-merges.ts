import type { Engine } from "./engine.js";
import { outputOf } from "./failure.js";
import type { Commit } from "./objects.js";

export interface PastMerge {
  commit: Commit;
  parents: [string, string];
  date: string;
  subject: string;
}

/** The commits with two parents in a history, newest first. */
export async function mergesBefore({ shadow }: Engine, tip: string): Promise<PastMerge[]> {
  const args = ["rev-list", "--merges", "--max-parents=2", "--no-commit-header", "--format=%H %T %P %ct %s", tip];
  const lines = outputOf(await shadow.git(args))
    .toString()
    .split("\n");
  return lines.filter(Boolean).map((line) => {
    const [sha = "", tree = "", first = "", second = "", time, ...words] = line.split(" ");
    const parents: [string, string] = [first, second];
    const date = new Date(Number(time) * 1000).toJSON() ?? "";
    return { commit: { sha, tree, parents }, parents, date, subject: words.join(" ") };
  });
}
