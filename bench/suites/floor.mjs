import { availableParallelism } from "node:os";
import { sourceKindOf } from "../../dist/code/languages/registry.js";
import { ParserPool } from "../../dist/code/pool.js";
import { Fleet } from "../support/fleet.mjs";
import { generateFleet } from "../support/generate.mjs";
import { git } from "../support/git.mjs";
import { report, timed } from "../support/measure.mjs";
import { baseline } from "./predispatch-baseline.mjs";

/** What a first check cannot go below while it reads all the work: parsing what the fleet changed. */
export async function floor({ fleet: source, branches }) {
  const fleet = new Fleet(source ?? generateFleet(branches));
  const versions = new Map();
  for (const branch of fleet.branches) {
    const raw = git(fleet.path, ["diff-tree", "-r", "--merge-base", "main", branch]);
    for (const [, before, after, path] of raw.matchAll(/^:\d+ \d+ (\w+) (\w+) \w\t(.+)$/gm)) {
      const extension = sourceKindOf(path)?.extension;
      for (const blob of extension ? [before, after] : []) if (/[^0]/.test(blob)) versions.set(blob, extension);
    }
  }
  const files = [...versions].map(([blob, extension]) => [git(fleet.path, ["cat-file", "blob", blob]), extension]);
  const pool = new ParserPool(Math.min(availableParallelism(), 4));
  const parsing = await timed(() => Promise.all(files.map((file) => pool.parse(...file))));
  await pool.close();

  const plain = (await timed(() => baseline(fleet, fleet.branches[0]))).ms;
  const against = (ms) => `${ms.toFixed(0)} ms: ${(plain / ms).toFixed(1)} times as fast`;
  const megabytes = files.reduce((sum, [text]) => sum + text.length, 0) / 1e6;
  report("parsing alone", `${files.length} versions, ${megabytes.toFixed(0)} MB, ${against(parsing.ms)}`);
}
