import { LRUCache } from "lru-cache";
import { append } from "../../base/collections.js";
import type { Complaint } from "./complaint.js";
import { TYPE_LIMITS } from "./limits.js";
import type { ProgramMap } from "./program-map.js";

/** The complaints of each file that was checked, with an empty list for a sound one. */
export type ByFile = Map<string, Complaint[]>;

export interface PastCheck {
  map: ProgramMap;
  byFile: ByFile;
}

/** Of circular and of too deep types. Where these are reported depends on the order in which files are checked. */
const ORDER_BOUND = new Set([
  2303, 2310, 2313, 2321, 2456, 2502, 2506, 2577, 2589, 2590, 2615, 2859, 4109, 4110, 7022, 7023, 7024,
]);

export const dependsOnOrder = (byFile: ByFile): boolean =>
  [...byFile.values()].some((complaints) => complaints.some(({ code }) => ORDER_BOUND.has(code)));

/** The last few checks of each project. */
export class PastChecks {
  readonly #checks = new LRUCache<string, PastCheck[]>({
    maxSize: TYPE_LIMITS.cacheBytes,
    sizeCalculation: (checks) => checks.reduce((sum, check) => sum + sizeOf(check), 1),
  });

  of(project: string): PastCheck[] {
    return this.#checks.get(project) ?? [];
  }

  add(project: string, check: PastCheck): void {
    const checks = [check, ...this.of(project)].slice(0, TYPE_LIMITS.pastChecks);
    this.#checks.set(project, checks.slice(0, Math.max(1, TYPE_LIMITS.cacheBytes / 2 / sizeOf(check))));
  }
}

function sizeOf({ map, byFile }: PastCheck): number {
  return [...byFile.values()].flat().reduce((sum, { text }) => sum + 100 + text.length, 1 + 200 * map.files.size);
}

/** The complaints of those of `paths` that were checked with all that they reach as it is now. */
export function stillTrue(map: ProgramMap, paths: string[], checks: PastCheck[]): ByFile {
  const importers = new Map<string, string[]>();
  for (const [path, { imports }] of map.files) for (const target of imports) append(importers, target, path);
  const known: ByFile = new Map();
  for (const check of checks.filter((each) => each.map.setting === map.setting)) {
    const affected = changedSince(check.map, map);
    for (const path of affected) for (const importer of importers.get(path) ?? []) affected.add(importer);
    const isSame = affected.size === 0 && [...check.byFile.keys()].join("\0") === paths.join("\0");
    if (isSame) return check.byFile;
    if (dependsOnOrder(check.byFile) || map.globals.some((path) => affected.has(path))) continue;
    for (const path of paths) {
      const complaints = check.byFile.get(path);
      if (complaints && !affected.has(path)) known.set(path, complaints);
    }
  }
  return known;
}

function changedSince(before: ProgramMap, now: ProgramMap): Set<string> {
  const changed = new Set<string>();
  for (const [path, file] of now.files) {
    const old = before.files.get(path);
    if (old !== file && (!old || old.oid !== file.oid || old.imports.join("\0") !== file.imports.join("\0")))
      changed.add(path);
  }
  return changed;
}
