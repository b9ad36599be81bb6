import { groupBy } from "../../base/collections.js";
import type { Break } from "../analysis/change.js";
import { isReadable, mapAll, type Session } from "../analysis/session.js";
import type { Snapshot } from "../analysis/snapshot.js";
import { duplicateOf, quoteAt } from "./breaks.js";
import type { NameDefinition } from "./facts.js";
import { namedFileOf } from "./profile.js";
import type { NamedSide } from "./uses.js";

const seatOf = ({ name, container, slot }: NameDefinition) => `${name} ${container} ${slot}`;

/** What both sides add to one block of one file. The branches of an `#if` and a class that is opened again are other blocks. */
export async function doubledNames(
  first: NamedSide,
  second: NamedSide,
  merged: () => Snapshot,
  session: Session,
): Promise<Break[]> {
  const theirs = new Map(second.deltas.map(({ path, defined }) => [path, defined]));
  const suspects = first.deltas.filter(({ path, defined }) => [...defined].some((name) => theirs.get(path)?.has(name)));
  const found = await session.map(suspects, ({ path, defined }) => {
    const trees = [first.change.after, second.change.after, merged()];
    const [one, two, both] = mapAll(trees, (tree) => namedFileOf(tree, path, session));
    if (!isReadable(one) || !isReadable(two) || !isReadable(both)) return [];
    const added = both.definitions.filter(({ name, slot }) => slot && defined.has(name) && theirs.get(path)?.has(name));
    return [...groupBy(added, (each) => `${seatOf(each)} ${each.block}`).values()].flatMap(
      ([definition, ...others]) => {
        if (!definition || others.length === 0) return [];
        const [[mine, ...moreOfMine] = [], [yours, ...moreOfYours] = []] = [one, two].map(({ definitions }) =>
          definitions.filter((each) => seatOf(each) === seatOf(definition)),
        );
        if (!mine || !yours || moreOfMine.length + moreOfYours.length > 0) return [];
        const quotes: Break["quotes"] = [
          quoteAt(first.change, one, mine.line, session),
          quoteAt(second.change, two, yours.line, session),
        ];
        const isSure = !both.damaged && !both.language.redefinition && !definition.conditional;
        return duplicateOf(quotes, definition.name, definition.container, isSure);
      },
    );
  });
  return found.flat();
}
