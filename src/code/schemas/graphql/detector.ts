import type { Detector, FileGap } from "../../analysis/change.js";
import { isReadable, type Sources } from "../../analysis/session.js";
import { IN_CONFLICT, type Snapshot } from "../../analysis/snapshot.js";
import { isVendored } from "../../languages/registry.js";
import { Outlines, partsOf } from "../outlines.js";
import { addMutual, type PlainStakes, screened } from "../screened.js";
import { brokenUses, doubledMembers, type GraphqlTree, useKey } from "./breaks.js";
import {
  embedsGraphql,
  type GraphqlMember,
  type GraphqlOutline,
  isGraphqlFile,
  mayEmbedGraphql,
  NO_GRAPHQL,
  outlineGraphql,
} from "./outline.js";
import { LooseSchema } from "./schema.js";

/** Source files that neither side changed are read only when their path suggests a schema. */
const SUGGESTS_SCHEMA = /schema|type-?defs|graphql|gql|fragment/i;
const MOST_SUGGESTED = 500;

const reads = (path: string) => (isGraphqlFile(path) || mayEmbedGraphql(path)) && !isVendored(path);

/** Uses of what the other side took from a GraphQL schema, and definitions added twice. */
export function createGraphqlDetector(sources: Sources): Detector {
  const outlines = new Outlines(sources, outlineGraphql, NO_GRAPHQL);
  async function read(snapshot: Snapshot, paths: string[], gaps: FileGap[]) {
    const unread: FileGap[] = [];
    const files = await outlines.read(snapshot, paths, unread);
    // The rules for source code tell of the source files that cannot be read.
    gaps.push(...unread.filter(({ path }) => isGraphqlFile(path)));
    for (const [path, file] of files) if (file?.isDamaged) gaps.push({ path, cause: "unparsable" });
    return files;
  }
  return screened({
    reads,
    mayMatter(blob, path, session) {
      if (isGraphqlFile(path) || blob === IN_CONFLICT) return true;
      const text = session.text(blob);
      return isReadable(text) && embedsGraphql(text);
    },
    async addStakes({ before, after }, paths, stakes) {
      const [old, current] = await Promise.all([read(before, paths, []), read(after, paths, stakes.gaps)]);
      for (const path of paths) addFileStakes(old.get(path) ?? NO_GRAPHQL, current.get(path) ?? NO_GRAPHQL, stakes);
    },
    async breaks({ first, second, merged, gaps }) {
      const changed = [...first.paths, ...second.paths].filter(reads);
      const treeOf = async (snapshot: Snapshot): Promise<GraphqlTree> => {
        const all = snapshot.filesBelow("").filter(reads);
        const suggested = all.filter((path) => !isGraphqlFile(path) && SUGGESTS_SCHEMA.test(path));
        const others = await read(snapshot, [...all.filter(isGraphqlFile), ...suggested.slice(0, MOST_SUGGESTED)], []);
        const files = new Map([...others, ...(await read(snapshot, changed, gaps))]);
        return { files, schema: new LooseSchema(partsOf(files, ({ members }) => members)) };
      };
      const one = { ...(await treeOf(first.after)), change: first };
      const two = { ...(await treeOf(second.after)), change: second };
      const both = await treeOf(merged);
      return [
        ...(await brokenUses(sources, two, one, both)),
        ...(await brokenUses(sources, one, two, both)),
        ...(await doubledMembers(sources, one, two, both)),
      ];
    },
  });
}

const keyOf = (step: string) => `graphql ${/\w+(?=\)?$)/.exec(step)?.[0]}`;
/** A literal does not spell the name of its input type. */
const ANY_OBJECT = "graphql {}";

function addFileStakes(old: GraphqlOutline, current: GraphqlOutline, stakes: PlainStakes): void {
  if (old === current) return;
  const typed = ({ coordinate, type }: GraphqlMember) => `${coordinate} ${type}`;
  const kept = new Set(current.members.map(typed));
  for (const member of old.members) if (!kept.has(typed(member))) stakes.offers.add(keyOf(member.coordinate));
  const had = new Map(old.members.map((member) => [member.coordinate, member]));
  for (const { coordinate, parent, isRequired } of current.members) {
    if (!had.has(coordinate)) addMutual(stakes, `graphql new ${coordinate}`);
    if (!isRequired || had.get(coordinate)?.isRequired) continue;
    stakes.offers.add(keyOf(parent));
    if (!coordinate.endsWith(")")) stakes.offers.add(ANY_OBJECT);
  }
  const used = new Set(old.uses.map(useKey));
  for (const use of current.uses) {
    if (used.has(useKey(use))) continue;
    for (const step of use.route) stakes.needs.add(keyOf(step));
    if (use.given?.of === "object") stakes.needs.add(ANY_OBJECT);
  }
}
