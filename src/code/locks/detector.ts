import { groupBy } from "../../base/collections.js";
import { LIMITS } from "../../model/limits.js";
import type { Break, Concern, Detector, RuleReport, Stakes, TreeChange } from "../analysis/change.js";
import { mutualStakes } from "../analysis/change.js";
import { ChangedFiles, type TextChange } from "../analysis/changed-files.js";
import { isReadable, type Sources } from "../analysis/session.js";
import { IN_CONFLICT, type Snapshot } from "../analysis/snapshot.js";
import { regenerationOf } from "../generated.js";
import { maskSecrets } from "../secrets.js";
import { type LockEntry, lockEntriesOf, lockFormatOf } from "./entries.js";

const idOf = ({ key }: Pick<LockEntry, "key">) => key.join("\0");

/** An entry that both sides add to a lock file, at different lines, so that git keeps both. */
export class LockDetector implements Detector {
  readonly #added: ChangedFiles<LockEntry[]>;

  constructor(private readonly sources: Sources) {
    this.#added = new ChangedFiles(sources, addedEntries);
  }

  async stakesOf(change: TreeChange): Promise<Stakes> {
    const stakes = await Promise.all(
      change.paths.filter(lockFormatOf).map(async (path) => {
        const added = (await this.#added.read(change, path)) ?? [];
        const keys = isReadable(added) ? added.map((entry) => `¤${path} ${idOf(entry)}`) : [`¤${path}`];
        return { offers: keys, needs: [`¤${path}`, ...keys] };
      }),
    );
    return { ...mutualStakes(stakes.flatMap(({ offers }) => offers)), needs: stakes.flatMap(({ needs }) => needs) };
  }

  async concernOf({ paths }: TreeChange): Promise<Concern> {
    const own = new Set(paths.filter(lockFormatOf));
    return (path) => own.has(path);
  }

  async compare(first: TreeChange, second: TreeChange, merged: () => Snapshot): Promise<RuleReport> {
    const report: RuleReport = { breaks: [], gaps: [] };
    for (const path of second.paths.filter((each) => lockFormatOf(each) && first.paths.includes(each))) {
      const blob = merged().blob(path);
      if (!blob || [IN_CONFLICT, first.after.blob(path), second.after.blob(path)].includes(blob)) continue;
      const [theirs = [], ours = []] = await Promise.all([first, second].map((side) => this.#added.read(side, path)));
      if (!isReadable(ours) || !isReadable(theirs)) {
        report.gaps.push({ path, cause: "too_large" });
        continue;
      }
      const others = groupBy(theirs, idOf);
      const shared = ours.filter((entry) => others.has(idOf(entry)));
      const text = shared.length > 0 ? await this.sources.text(blob) : "";
      if (!isReadable(text)) report.gaps.push({ path, cause: text.unreadable });
      const all = groupBy(lockEntriesOf(path, isReadable(text) ? text : ""), idOf);
      for (const entry of shared
        .filter((each) => (all.get(idOf(each))?.length ?? 0) > 1)
        .slice(0, LIMITS.logicalFindings))
        report.breaks.push(doubled(path, [second, entry], [first, others.get(idOf(entry))?.[0] as LockEntry]));
    }
    return report;
  }
}

/** The outermost of the keys that are new, and stand once. */
function addedEntries({ path, before, after }: TextChange): LockEntry[] {
  const old = new Set(lockEntriesOf(path, before).map(idOf));
  const isOutermost = ({ key }: LockEntry) => key.length === 1 || old.has(idOf({ key: key.slice(0, -1) }));
  const added = lockEntriesOf(path, after).filter((entry) => !old.has(idOf(entry)) && isOutermost(entry));
  return [...groupBy(added, idOf).values()].filter(({ length }) => length === 1).flat();
}

type AddedBy = [side: TreeChange, entry: LockEntry];

function doubled(path: string, ours: AddedBy, theirs: AddedBy): Break {
  const quote = ([side, { line, text }]: AddedBy) => ({ side, path, line, text: maskSecrets(text, path) });
  const name = maskSecrets(ours[1].key.join("."), path);
  const refusesRepeats = ours[1].isRefused || lockFormatOf(path)?.refusesRepeats;
  const advice = (other: string) => {
    const text = `Merge ${other}, then take its ${path} and regenerate that`;
    const command = regenerationOf(path);
    return command ? { text, command } : text;
  };
  return {
    rule: "duplicate_definition",
    severity: refusesRepeats ? "high" : "medium",
    symbol: name,
    quotes: [quote(ours), quote(theirs)],
    describe: ({ here, there, line }) =>
      `${here} adds ${name} at ${path}:${line}, and ${there} adds it too, so the merged file has it twice, ${refusesRepeats ? "which its tool refuses" : "and one is silently lost"}`,
    recommendation: `Regenerate \`${path}\` after the merge`,
    advise: ({ here, there }) => [advice(there), advice(here)],
  };
}
