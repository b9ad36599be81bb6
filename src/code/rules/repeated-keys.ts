import { groupBy } from "../../base/collections.js";
import type { Break, Quote } from "../analysis/change.js";
import type { ChangeProfile } from "../analysis/profile.js";
import { mapAll } from "../analysis/session.js";
import type { Tree } from "../analysis/tree.js";
import type { RepeatedKey } from "../facts.js";
import { maskSecrets } from "../secrets.js";
import type { MergeTrees, SideTree } from "./pair.js";

const LISTS = { field: "literal", key: "literal", argument: "call", case: "switch", number: "enum" };
/** The lines around an entry that tell it from others of the same text. */
const CONTEXT = [-3, -2, -1, 1, 2, 3];

/** The files in which both sides may have added one key. */
export function keysSetByBoth(first: ChangeProfile, second: ChangeProfile): string[] {
  return [...first.deltas].flatMap(([path, { keysSet }]) => {
    const theirs = keysSet.length > 0 ? new Set(second.deltas.get(path)?.keysSet) : undefined;
    return keysSet.some((key) => theirs?.has(key)) ? path : [];
  });
}

/** The keys that one list of a file holds twice only in the merge. */
export function repeatsOf(pair: MergeTrees, path: string, base: Tree): Break[] {
  const facts = pair.merged.source(path)?.facts;
  if (!facts?.repeats?.length || facts.damaged) return [];
  const earlier = mapAll([pair.own.tree, pair.other.tree, base], (tree) => tree.source(path)?.facts.repeats ?? []);
  return [...groupBy(facts.repeats, ({ key }) => key)].flatMap(([key, repeats]) => {
    const [own = 0, other = 0, old = 0] = earlier.map((all) => all.filter((each) => each.key === key).length);
    if (repeats.length <= Math.max(own, other, own + other - old)) return [];
    const { kind, refused, ...lines } = repeats.at(-1) as RepeatedKey;
    const quotes = mapAll([pair.own, pair.other], (side) => quoteOf(side, pair.merged, path, lines)) as [Quote, Quote];
    const symbol = maskSecrets(key, path).replace(/^"(.+)"$/, "$1");
    const isNumber = kind === "number";
    const what = `the ${isNumber ? "value" : kind} ${symbol}`;
    const fate = refused ? "which is refused" : "so one of the two is lost";
    const adviceAgainst = (rival: string) =>
      isNumber
        ? `Give your member in ${path} another value, since ${rival} takes ${symbol}`
        : `Merge ${rival}, and keep only one of the two entries for ${symbol} in ${path}`;
    return {
      rule: isNumber ? "number_clash" : "duplicate_definition",
      severity: refused ? "high" : "medium",
      symbol,
      quotes,
      describe: ({ here, there }) => `${here} and ${there} both add ${what} to one ${LISTS[kind]} in ${path}, ${fate}`,
      recommendation: isNumber ? "Give one of the two members a free value" : `Keep one entry for ${symbol}`,
      advise: ({ here, there }) => [adviceAgainst(there), adviceAgainst(here)],
    } satisfies Break;
  });
}

/** The line of a side that is most like one of the two in the merge. */
function quoteOf(
  { change, tree }: SideTree,
  merged: Tree,
  path: string,
  repeat: { first: number; line: number },
): Quote {
  let best = { line: 0, likeness: -1 };
  for (const [index, text] of (tree.text(path) ?? "").split(/\r?\n/).entries()) {
    for (const at of [repeat.first, repeat.line].filter((each) => merged.line(path, each) === text)) {
      const alike = CONTEXT.filter((step) => tree.line(path, index + 1 + step) === merged.line(path, at + step));
      if (alike.length > best.likeness) best = { line: index + 1, likeness: alike.length };
    }
  }
  return { side: change, path, line: best.line, text: best.line > 0 ? tree.line(path, best.line) : "(adds it here)" };
}
