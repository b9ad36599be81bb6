import { groupBy } from "../../base/collections.js";
import type { Break, Quote } from "../analysis/change.js";
import type { ChangeProfile } from "../analysis/profile.js";
import { mapAll } from "../analysis/session.js";
import { folderOf } from "../analysis/snapshot.js";
import type { SourceFile, Tree } from "../analysis/tree.js";
import { nameKey } from "../analysis/values.js";
import type { Scope } from "../facts.js";
import { sourceKindOf } from "../languages/registry.js";
import type { MergeTrees, SideTree } from "./pair.js";
import type { FileLine } from "./status.js";

/** A name that both sides defined, and the files in which they did. */
export interface SharedName {
  name: string;
  paths: string[];
}

export function suspectsOf(first: ChangeProfile, second: ChangeProfile): SharedName[] {
  const suspects: SharedName[] = [];
  for (const [path, { added }] of first.deltas) {
    if (added.size === 0) continue;
    const inPackage = sourceKindOf(path)?.language.packageOf;
    const neighbours = inPackage
      ? [...second.deltas.keys()].filter((other) => folderOf(other) === folderOf(path))
      : [path];
    for (const other of neighbours) {
      const theirs = second.deltas.get(other)?.added;
      for (const name of theirs ? added : [])
        if (theirs?.has(name)) suspects.push({ name, paths: [...new Set([path, other])] });
    }
  }
  return suspects;
}

interface Occupant extends FileLine {
  /** Equal for two definitions that cannot both stand. */
  seat: string;
  /** The seat as every version of the file names it. */
  label: string;
  name: string;
  owner: string;
  replaceable?: boolean;
}

/** The groups of definitions of a name that take one slot of one scope. */
function clashesIn(tree: Tree, { name, paths }: SharedName): Map<string, Occupant[]> {
  const files = mapAll(paths, (path) => tree.source(path)).filter(
    (file): file is SourceFile => !!file && !file.facts.damaged,
  );
  const occupants = files.flatMap((file) =>
    file.facts.scopes.flatMap((scope, index) =>
      scope.definitions
        .filter((definition) => definition.slots && nameKey(scope, definition.name) === name)
        .flatMap(({ slots = [], line, name: plain, replaceable }) =>
          slots.map((slot): Occupant => {
            const seat = `${slot}\0${sharedSeat(tree, file, scope, index, plain) ?? `${file.path}\0${index}`}`;
            return {
              path: file.path,
              line,
              seat,
              label: `${slot}\0${scope.label}`,
              name: plain,
              owner: scope.label,
              replaceable,
            };
          }),
        ),
    ),
  );
  const clashing = [...groupBy(occupants, ({ seat }) => seat).values()].filter((group) => group.length > 1);
  return groupBy(clashing.flat(), ({ label }) => label);
}

/** Names a scope that several files add to: a package's, or the members that extensions give one type. */
function sharedSeat(
  tree: Tree,
  { language, path, facts }: SourceFile,
  scope: Scope,
  index: number,
  name: string,
): string | undefined {
  const extension = facts.extensions.find((each) => each.scope === index);
  if (!scope.shared && !extension) return undefined;
  const files = language.packageOf?.(tree, path).filesFor(name) ?? [path];
  return files.includes(path) ? [...files, scope.label].join("\0") : undefined;
}

export function duplicatesOf(pair: MergeTrees, suspect: SharedName): Break[] {
  const merged = clashesIn(pair.merged, suspect);
  if (merged.size === 0) return [];
  const sides = mapAll([pair.own, pair.other], ({ tree }) => clashesIn(tree, suspect));
  return [...merged].flatMap(([label, occupants]) => {
    if (sides.some((side) => (side.get(label)?.length ?? 0) >= occupants.length)) return [];
    const [{ name, owner }] = occupants as [Occupant];
    const quotes = mapAll([pair.own, pair.other], (side) => quoteOf(side, suspect, occupants[0] as Occupant)) as [
      Quote,
      Quote,
    ];
    const where = owner ? `${owner} in ${quotes[0].path}` : quotes[0].path;
    const adviceAgainst = (rival: string) => `Rename your ${name} in ${where}, or drop it and use that of ${rival}`;
    return {
      rule: "duplicate_definition" as const,
      severity: occupants.every(({ replaceable }) => replaceable) ? "medium" : "high",
      symbol: name,
      quotes,
      describe: ({ here, there }) => `${here} and ${there} both add ${name} to ${where}`,
      recommendation: `Keep one definition of ${name}, or give the two different names`,
      advise: ({ here, there }) => [adviceAgainst(there), adviceAgainst(here)],
    } satisfies Break;
  });
}

function quoteOf({ change, tree }: SideTree, { name, paths }: SharedName, { owner }: Occupant): Quote {
  const spots = paths.flatMap((path) =>
    (tree.source(path)?.facts.scopes ?? [])
      .filter(({ label }) => label === owner)
      .flatMap((scope) => scope.definitions.filter((definition) => nameKey(scope, definition.name) === name))
      .map(({ line }) => ({ path, line })),
  );
  const { path, line } = spots[0] ?? { path: paths[0] as string, line: 0 };
  return { side: change, path, line, text: line === 0 ? "(defines it here)" : tree.line(path, line) };
}
