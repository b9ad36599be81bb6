import { groupBy } from "../../base/collections.js";
import { environmentOf, isDistinctive, isLikelySameKey, isSameKey, standsAlone, wordsOf } from "./keys.js";
import type { Assignment } from "./read.js";
import type { Contradiction, FileAssignment } from "./wording.js";

/** A key that one side added or changed, and that may matter to another file. */
export interface SettingEdit extends FileAssignment {
  was?: string;
  /** The config groups that its file is in. */
  groups: number[];
  /** Equal for any two keys that may be one. */
  lastWord: string;
}

/** A key that a file has several times, as in the items of a list, is no one setting. */
function singles(file: Assignment[]): Map<string, Assignment> {
  const byName = [...groupBy(file, ({ name }) => name)];
  return new Map(
    byName.flatMap(([name, [only, more]]) => (only && !more && only.kind !== "map" ? [[name, only]] : [])),
  );
}

export const mayDrift = ({ was, key, path }: Pick<SettingEdit, "was" | "key" | "path">): boolean =>
  was !== undefined && isDistinctive(key) && !standsAlone(path);

export function editsOf(
  file: { path: string; groups: number[] },
  before: Assignment[],
  after: Assignment[],
): SettingEdit[] {
  const old = singles(before);
  return [...singles(after).values()]
    .filter(({ name, value }) => old.get(name)?.value !== value)
    .map((each) => ({ ...each, ...file, was: old.get(each.name)?.value, lastWord: wordsOf(each.name).at(-1) ?? "" }))
    .filter((edit) => file.groups.length > 0 || mayDrift(edit));
}

function causeOf(one: SettingEdit, two: SettingEdit): Contradiction["cause"] | undefined {
  if (one.path === two.path || one.value === two.value) return undefined;
  if (one.groups.some((group) => two.groups.includes(group)) && isSameKey(one.key, two.key)) return "grouped";
  if (one.was !== two.was || !mayDrift(one) || !mayDrift(two) || !isLikelySameKey(one.key, two.key)) return undefined;
  return environmentOf(one.path, one.key) === environmentOf(two.path, two.key) ? "drifted" : undefined;
}

/** One setting that the sides gave different values in different files. */
export function disagreementsOf(ours: SettingEdit[], theirs: SettingEdit[]): Contradiction[] {
  const byWord = groupBy(theirs, ({ lastWord }) => lastWord);
  return ours.flatMap((first) =>
    (byWord.get(first.lastWord) ?? []).flatMap((second) => {
      const cause = causeOf(first, second);
      return cause ? { cause, first, second } : [];
    }),
  );
}
