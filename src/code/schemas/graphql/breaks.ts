import { groupBy, uniqueBy } from "../../../base/collections.js";
import type { Break, TreeChange } from "../../analysis/change.js";
import type { Sources } from "../../analysis/session.js";
import { folderOf } from "../../analysis/snapshot.js";
import { isTest } from "../../api/hints.js";
import { type OutlinesByPath, partsOf, quoteAt } from "../outlines.js";
import { addedTwice, nowRequired, usedButGone } from "../wording.js";
import { type GraphqlOutline, type GraphqlUse, isGraphqlFile } from "./outline.js";
import { commonFolder, type GraphqlFault, isType, type LooseSchema, type PlacedMember } from "./schema.js";

export interface GraphqlTree {
  files: OutlinesByPath<GraphqlOutline>;
  schema: LooseSchema;
}

export interface GraphqlSide extends GraphqlTree {
  change: TreeChange;
}

export const useKey = ({ route, given }: GraphqlUse): string => `${route.join("")} ${given?.names ?? "-"}`;

/** A union may also be narrowed to an interface, so a type that it lacks says nothing of the query's schema. */
const selectsField = ({ route }: GraphqlUse) => route.length > 1 && !route.at(-1)?.startsWith("|");

const isSample = (path: string) => isTest(path) || /(^|\/)_*(testdata|fixtures|snapshots)_*\//.test(path);

/** The uses that hold for `user`, and that `other` breaks in the merge. */
export async function brokenUses(
  sources: Sources,
  user: GraphqlSide,
  other: GraphqlSide,
  merged: GraphqlTree,
): Promise<Break[]> {
  const definers = new Set([...user.schema.members, ...other.schema.members].map(({ path }) => path));
  // What seems to be missing may be in the part that cannot be read.
  if (
    [...merged.files].some(
      ([path, file]) => (!file || file.isDamaged) && definers.has(path) && other.change.paths.includes(path),
    )
  )
    return [];
  const breaks: Break[] = [];
  for (const path of user.change.paths) {
    const uses = user.files.get(path)?.uses ?? [];
    const wasMoved = !merged.files.has(path);
    const landed = wasMoved
      ? partsOf(merged.files, (file) => file.uses).filter((use) => !user.files.has(use.path))
      : merged.files.get(path)?.uses;
    const [kept, theirs] = [landed, other.files.get(path)?.uses].map((list) => new Set(list?.map(useKey))) as [
      Set<string>,
      Set<string>,
    ];
    const added = uses.filter((use) => kept.has(useKey(use)) && !theirs.has(useKey(use)));
    if (added.length === 0) continue;
    const samples = new Set([...definers].filter((each) => isSample(each) && folderOf(each) !== folderOf(path)));
    const [wide, wideMerged] = [user.schema.without(samples), merged.schema.without(samples)];
    const foreign = wide.foreignTo(path);
    const [near, nearMerged] = [wide.without(foreign), wideMerged.without(foreign)];
    const queries = groupBy(uses, ({ query }) => query);
    for (const [query, some] of groupBy(added, (use) => use.query)) {
      // A query that does not fit as a whole is meant for someone else's API.
      const fits = (schema: LooseSchema) =>
        query === undefined || !queries.get(query)?.some((use) => selectsField(use) && schema.faultOf(use));
      const [own, after] = fits(near) ? [near, nearMerged] : [wide, wideMerged];
      // With no root left, the schema has moved out of sight, into code or a build step.
      const isChecked = fits(own) && (after.hasRoot || !own.hasRoot);
      for (const use of some) {
        const isSpread = use.route[0]?.startsWith("...");
        const fault = isSpread ? wideMerged.faultOf(use) : isChecked && after.faultOf(use);
        if (!fault || (isSpread ? wide : own).faultOf(use) || livesWith(other, fault, foreign)) continue;
        const severity = wideMerged.faultOf(use) ? "high" : "medium";
        const quote = await quoteAt(sources, user.change, { path, line: use.line });
        const side = other.change;
        if (fault.required) {
          const [member = fault.required] = other.schema.without(foreign).find(fault.coordinate);
          breaks.push(nowRequired(fault.coordinate, [quote, await quoteAt(sources, side, member)], severity));
          continue;
        }
        const passed = (isSpread ? wide : own).follow(use.route).flat().reverse();
        const had = passed.flatMap((each) => user.schema.find(each)).find((member) => side.paths.includes(member.path));
        if (!had) continue;
        const symbol = fault.coordinate.replace(/^\.\.\./, "");
        const remark = { side, path: had.path, line: 0, text: `no longer has ${fault.coordinate}` };
        breaks.push(usedButGone(symbol, "removed or renamed it", [quote, remark], severity));
      }
    }
  }
  return uniqueBy(breaks, ({ symbol }) => symbol).filter(
    ({ symbol }, _, all) =>
      !all.some((outer) => symbol.startsWith(`${outer.symbol}.`) || symbol.endsWith(`|${outer.symbol}`)),
  );
}

/** A side that still uses a name which it no longer defines gets it from elsewhere, or is broken alone. */
function livesWith({ files, schema }: GraphqlTree, { coordinate }: GraphqlFault, foreign: Set<string>): boolean {
  const [start] = /^(\.\.\.|@)?\w+/.exec(coordinate) ?? [""];
  if (schema.without(foreign).has(start)) return false;
  return [...files].some(
    ([path, file]) =>
      !foreign.has(path) &&
      !isSample(path) &&
      file?.uses.some(({ route, query }) => route[0] === start && (query === undefined || start.startsWith("."))),
  );
}

/** Definitions that each side added, to one file or to two files of one schema. */
export async function doubledMembers(
  sources: Sources,
  first: GraphqlSide,
  second: GraphqlSide,
  merged: GraphqlTree,
): Promise<Break[]> {
  const breaks = new Map<string, Break>();
  const countIn = ({ schema }: GraphqlTree, { coordinate, path }: PlacedMember) =>
    schema.find(coordinate).filter((each) => each.path === path).length;
  const addedBy = (own: GraphqlSide, other: GraphqlSide, coordinate: string) =>
    own.schema
      .find(coordinate)
      .filter((member) => own.change.paths.includes(member.path) && countIn(merged, member) > countIn(other, member));
  for (const { coordinate, parent } of merged.schema.members) {
    if (merged.schema.find(coordinate).length < 2 || breaks.has(coordinate) || coordinate.startsWith("$")) continue;
    if ([...breaks.keys()].some((outer) => parent === outer || parent.startsWith(`${outer}.`))) continue;
    for (const two of addedBy(second, first, coordinate)) {
      const one = addedBy(first, second, coordinate).find((each) =>
        each.path === two.path
          ? countIn(first, two) === 1 && countIn(second, two) === 1 && (isGraphqlFile(two.path) || !isSample(two.path))
          : !coordinate.startsWith(".") && shareSchema(each.path, two.path, [first, second], merged),
      );
      if (!one) continue;
      const quotes = await Promise.all([quoteAt(sources, second.change, two), quoteAt(sources, first.change, one)]);
      breaks.set(coordinate, addedTwice(coordinate.replace(/^\.\.\./, ""), quotes));
    }
  }
  return [...breaks.values()];
}

/** A type that already repeats around two files shows several schemas, or a tool that merges repeats. */
function shareSchema(one: string, two: string, sides: GraphqlTree[], merged: GraphqlTree): boolean {
  if (isSample(one) || isSample(two)) return false;
  const folder = commonFolder(one, two);
  const typesIn = ({ schema }: GraphqlTree) =>
    schema.members
      .filter((member) => isType(member) && !isSample(member.path) && (!folder || member.path.startsWith(`${folder}/`)))
      .map(({ coordinate }) => coordinate);
  if (sides.map(typesIn).some((names) => new Set(names).size < names.length)) return false;
  const roots = typesIn(merged).filter((name) => name === "Query").length;
  if (roots > 1) return false;
  return folderOf(one) === folderOf(two) || merged.schema.find("Query").length === 1 || roots === 1;
}
