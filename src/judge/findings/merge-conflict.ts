import { someOf } from "../../base/wording.js";
import type { FileConflict } from "../../git/index.js";
import type { Evidence, Finding } from "../../model/finding.js";
import type { Work } from "../../work/work.js";
import { taskIdsOf } from "../../work/work.js";
import type { Clash } from "../clashes.js";
import { mergeActions } from "./actions.js";
import { quote, remark, withinLimit } from "./evidence.js";

/** The one `merge_conflict` of a pair. `first` is the base, or the work that lands before `candidate`. */
export function mergeConflict(first: Work, candidate: Work, clashes: Clash[], base: Work): Finding {
  const firstIsBase = first === base;
  const files = clashes.map(({ file }) => file.path);
  const certain = clashes.some(({ stale }) => !stale);
  const where = someOf(clashes.map(({ file }) => file.path + kindOf(file)));
  const caveat = certain ? "" : `, where ${first.name} also conflicts with the base`;
  return {
    type: "file",
    rule: "merge_conflict",
    severity: certain ? "high" : "medium",
    description: `${candidate.name} conflicts with ${first.name} in ${where}${caveat}`,
    files,
    refs: [first.name, candidate.name],
    task_ids: taskIdsOf(first, candidate),
    symbol: "",
    evidence: withinLimit(clashes.map((clash) => evidenceOf(first, candidate, clash))),
    recommendation: firstIsBase
      ? `Merge ${first.name} into ${candidate.name}, or rebase onto it, and settle the clashing changes there`
      : "Have one side take its change off these lines, or build on the other's work",
    actions: [
      ...mergeActions(candidate, first, files, base),
      ...(firstIsBase ? [] : mergeActions(first, candidate, files, base)),
    ],
  };
}

function kindOf({ kinds, submodule }: FileConflict): string {
  const unusual = submodule ? ["submodule"] : kinds.filter((kind) => kind !== "contents");
  return unusual.length > 0 ? ` (${unusual.join(", ")})` : "";
}

function evidenceOf(first: Work, candidate: Work, { file, text }: Clash): Evidence[][] {
  if (text.regions.length > 0)
    return text.regions.map(({ ours, theirs }) => [quote(first, ours), quote(candidate, theirs)]);
  return [[remark(first, file.path, deed(file, file.ours)), remark(candidate, file.path, deed(file, file.theirs))]];
}

/** What one side did to a file whose conflict has no lines to quote. */
function deed({ kinds, base, submodule }: FileConflict, blob: string | undefined): string {
  if (blob) {
    if (submodule) return `points this submodule at ${blob}`;
    const renamed = kinds.some((kind) => kind.startsWith("rename"));
    return `${renamed ? "moved a file here" : base ? "changed this file" : "added this file"}: blob ${blob.slice(0, 12)}`;
  }
  if (kinds.includes("file/directory")) return "has a directory here";
  if (kinds.some((kind) => /dir.* rename/.test(kind))) return "moved this directory or added to it";
  return base ? "deleted or moved this file" : "has no file here";
}
