import { groupBy } from "../../base/collections.js";
import type { Break, TreeChange } from "../analysis/change.js";
import { isReadable, mapAll, type Session } from "../analysis/session.js";
import { folderOf, type Snapshot } from "../analysis/snapshot.js";
import { lightLanguageOf } from "../languages/registry.js";
import { mismatchOf, missingOf, quoteAt } from "./breaks.js";
import { ANYTHING, joinNames, type NameUse } from "./facts.js";
import type { LightLanguage } from "./language.js";
import {
  calleesAmong,
  isLikely,
  isTypeLike,
  mayMean,
  type PlacedDefinition,
  type PlacedUse,
  refusalOf,
} from "./meaning.js";
import { keyOfUse, type NameDelta, namedFileOf } from "./profile.js";
import { NameSearch, type Occurrences } from "./search.js";

/** A change, with what it does to each of its files in a light language. */
export interface NamedSide {
  change: TreeChange;
  deltas: NameDelta[];
}

/** One name in the tree of the side that uses it, of the side that changed it, and of their merge. */
type Views = [own: Occurrences, other: Occurrences, merged: Occurrences];

interface Merge {
  own: TreeChange;
  other: TreeChange;
  merged: Snapshot;
  session: Session;
  /** The folders in which `other` defines new names. */
  renewed: Set<string>;
}

/** The uses that `own` adds and `other` breaks. The tree is searched only for names that both have a hand in. */
export async function brokenUses(
  own: NamedSide,
  other: NamedSide,
  merged: () => Snapshot,
  session: Session,
): Promise<Break[]> {
  const breaks: Break[] = [];
  for (const [family, deltas] of groupBy(own.deltas, (delta) => delta.family)) {
    const disturbed = new Set(other.deltas.flatMap((delta) => (delta.family === family ? [...delta.disturbed] : [])));
    const added = deltas.flatMap(({ path, uses }) =>
      uses.filter(({ name }) => disturbed.has(name)).map((use) => ({ path, use })),
    );
    if (!added[0]) continue;
    const byName = groupBy(added, ({ use }) => use.name);
    const renewed = new Set(other.deltas.flatMap(({ path, defined }) => (defined.size > 0 ? folderOf(path) : [])));
    const merge = { own: own.change, other: other.change, merged: merged(), session, renewed };
    const search = new NameSearch(session, lightLanguageOf(added[0].path) as LightLanguage);
    const sides = [own.change.after, other.change.after];
    const trees = await Promise.all([...sides, merge.merged].map((tree) => search.in(tree, sides)));
    for (const [name, sites] of byName) {
      const views = (await Promise.all(trees.map((find) => find(name)))) as Views;
      if (views.some(({ isIncomplete }) => isIncomplete)) continue;
      breaks.push(...(await session.map(sites, ({ path, use }) => breakAt(merge, views, path, use) ?? [])).flat());
    }
  }
  return breaks;
}

function candidatesOf(user: PlacedUse, { definitions, globalWildcards }: Occurrences): PlacedDefinition[] {
  const candidates = definitions.filter((placed) => mayMean(user, placed, globalWildcards));
  return user.use.call ? calleesAmong(candidates) : candidates;
}

function faultOf(user: PlacedUse, view: Occurrences): "missing" | "misfit" | undefined {
  const candidates = candidatesOf(user, view);
  if (candidates.length === 0) return "missing";
  return candidates.every((placed) => refusalOf(user, placed)) ? "misfit" : undefined;
}

function breakAt(merge: Merge, [own, other, merged]: Views, path: string, added: NameUse): Break | undefined {
  const key = keyOfUse(added);
  const alone = own.uses.find(
    ({ file, use }) => file.path === path && use.line === added.line && keyOfUse(use) === key,
  );
  // Where the other side moved the file, the merge took the new line along.
  const isThere = (at: string) => (merge.merged.has(path) ? at === path : !merge.own.after.has(at));
  // The other side may have dropped the import that gave the name its qualifier.
  const isSame = (use: NameUse) => keyOfUse({ ...use, qualifier: use.qualifier ?? added.qualifier }) === key;
  const user = merged.uses.find(
    ({ file, use }) => isThere(file.path) && merge.merged.blob(file.path) === file.blob && isSame(use),
  );
  const fault = user && faultOf(user, merged);
  if (!alone || !user || !fault) return undefined;

  const meant = candidatesOf(alone, own).filter((placed) => !refusalOf(alone, placed));
  const was = meant.find((placed) => isLikely(alone, placed));
  const mayHaveLeft = other.companions.some((blob) => !own.companions.includes(blob));
  if (!was || (fault === "missing" && (merged.isMentioned || mayHaveLeft))) return undefined;
  // If a side has such a use by itself, something that cannot be seen must serve it.
  const witness = fault === "missing" ? other : own;
  const isRedirected = !mayMean(user, was, merged.globalWildcards);
  const isAlike = (each: PlacedUse) =>
    faultOf(each, witness) === fault && (isRedirected || mayMean(each, was, witness.globalWildcards));
  if (witness.uses.some(isAlike) || mayBeSupplied(merge, was, fault)) return undefined;

  const { language } = user.file;
  const isExact =
    language.namespaces !== undefined &&
    !isRedirected &&
    merged.companions.length === 0 &&
    !user.use.conditional &&
    !user.file.damaged &&
    meant.every(({ file, definition }) => !file.damaged && !definition.member && !definition.conditional);
  const isNamed = user.use.absolute === true || (user.use.type === true && isTypeLike(was.definition));
  const here = quoteAt(merge.own, alone.file, alone.use.line, merge.session);
  if (fault === "missing") {
    const moved = merged.definitions.find(
      ({ definition }) => definition.kind === was.definition.kind && !definition.member,
    );
    const old = quoteAt(merge.other, was.file, was.definition.line, merge.session);
    // A project file can import the new namespace for every source file, and a folder that is gone may have become a package.
    const isPlaced = moved ? user.use.absolute === true : merge.merged.isFolder(folderOf(was.file.path));
    // A type that goes with no successor may have given way to the standard library's.
    const mayBeStandard = language.implicitImports && !user.use.absolute && !merge.renewed.has(folderOf(was.file.path));
    const isSure = isExact && isNamed && isPlaced && !mayBeStandard;
    return missingOf(here, old, added.name, isSure, was.definition.member ? undefined : moved?.definition.container);
  }
  const callees = candidatesOf(user, merged);
  const changed = candidatesOf(user, other).filter((placed) => refusalOf(user, placed));
  const callee = changed.find(({ file }) => merge.other.before.blob(file.path) !== file.blob);
  if (!callee || !user.use.call) return undefined;
  const there = quoteAt(merge.other, callee.file, callee.definition.line, merge.session);
  const isSure =
    isExact && isNamed && callees.every(({ file, definition }) => !file.damaged && !definition.conditional);
  return mismatchOf([here, there], added.name, user.use.call, refusalOf(user, callee) as string, isSure);
}

/** Whether the definition's container has dynamic members, or has gained a base to which it may have gone. */
function mayBeSupplied({ other, session }: Merge, { file, definition }: PlacedDefinition, fault: string): boolean {
  const { kind, container, name } = definition;
  if (kind === "type" || (kind === "constructor" && fault === "missing")) return false;
  const holder = kind === "constructor" ? joinNames(container, name) : container;
  const [before = [], after = []] = mapAll([other.before, other.after], (tree) => {
    const version = namedFileOf(tree, file.path, session);
    return isReadable(version) ? version.suppliers.flatMap(([at, supplier]) => (at === holder ? supplier : [])) : [];
  });
  return after.some((supplier) => !before.includes(supplier) || (supplier === ANYTHING && fault === "missing"));
}
