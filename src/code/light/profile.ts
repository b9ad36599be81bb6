import type { FileGap, TreeChange } from "../analysis/change.js";
import { isReadable, mapAll, type Session, type Unreadable } from "../analysis/session.js";
import { IN_CONFLICT, type Snapshot } from "../analysis/snapshot.js";
import { lightLanguageOf, sourceKindOf } from "../languages/registry.js";
import type { LightFacts, NameDefinition, NameFacts, NameUse } from "./facts.js";
import { familyOf, type LightLanguage } from "./language.js";

/** One version of a file in a light language. */
export interface NamedFile extends NameFacts {
  path: string;
  blob: string;
  language: LightLanguage;
  damaged: boolean;
}

/** What a change does to the names of one file. */
export interface NameDelta {
  path: string;
  family: string;
  /** The names that may no longer take a use which they took before. */
  disturbed: Set<string>;
  /** The names of which it has a definition that is new or changed. */
  defined: Set<string>;
  /** The uses on lines that it adds. */
  uses: NameUse[];
  cause?: FileGap["cause"];
}

export function namedFileOf(tree: Snapshot, path: string, session: Session): NamedFile | Unreadable | undefined {
  const [blob, kind] = [tree.blob(path), sourceKindOf(path)];
  if (!blob || blob === IN_CONFLICT || !kind?.language.light) return undefined;
  const facts: LightFacts | Unreadable = session.facts(blob, kind.extension);
  if (!isReadable(facts)) return facts;
  return facts.names && { ...facts.names, path, blob, language: kind.language.light, damaged: facts.damaged };
}

export const keyOfUse = ({ name, mark, qualifier, call }: NameUse): string =>
  `${name} ${mark} ${qualifier} ${call ? JSON.stringify(call) : ""}`;

/** The items of `these` that `those` has no match for, one for one. */
function surplus<T>(these: T[], those: T[], keyOf: (item: T) => string): T[] {
  const left = new Map<string, number>();
  for (const key of those.map(keyOf)) left.set(key, (left.get(key) ?? 0) + 1);
  return these.filter((item) => {
    const key = keyOf(item);
    const count = left.get(key) ?? 0;
    left.set(key, count - 1);
    return count <= 0;
  });
}

export function nameDeltaOf(change: Pick<TreeChange, "before" | "after">, path: string, session: Session): NameDelta {
  const language = lightLanguageOf(path) as LightLanguage;
  const delta: NameDelta = { path, family: familyOf(language), disturbed: new Set(), defined: new Set(), uses: [] };
  if (change.after.blob(path) === IN_CONFLICT) return delta;
  const [old, now] = mapAll([change.before, change.after], (tree) => namedFileOf(tree, path, session));
  if (now && !isReadable(now)) return { ...delta, cause: now.unreadable };
  const was = isReadable(old) ? old : undefined;
  const keyOf = ({ name, kind, container, signatures, slot }: NameDefinition) =>
    JSON.stringify([language.caseless ? name.toLowerCase() : name, kind, container, signatures, slot]);
  const [before, after] = [was?.definitions ?? [], now?.definitions ?? []];
  const added = surplus(after, before, keyOf);
  // A type's first constructor takes away the one that it had by default.
  const constructors = was ? added.filter(({ kind }) => kind === "constructor") : [];
  return {
    ...delta,
    disturbed: new Set([...surplus(before, after, keyOf), ...constructors].map(({ name }) => name)),
    defined: new Set(added.map(({ name }) => name)),
    uses: surplus(now?.uses ?? [], was?.uses ?? [], keyOfUse),
    cause: now?.isGap ? "unparsable" : undefined,
  };
}
