import { groupBy } from "../../../base/collections.js";
import type { Break, Quote } from "../../analysis/change.js";
import type { Sources } from "../../analysis/session.js";
import { folderOf } from "../../analysis/snapshot.js";
import { isTest } from "../../api/hints.js";
import { type OutlinesByPath, partsOf, quoteAt } from "../outlines.js";
import type { Encounter } from "../screened.js";
import { addedTwice } from "../wording.js";
import { dotted, type ProtoEntry, type ProtoOutline } from "./outline.js";

type Files = OutlinesByPath<ProtoOutline>;
type Placed = ProtoEntry & { path: string };

interface Clash {
  over: "name" | "number" | "reserved";
  /** A reservation comes first. */
  pair: [Placed, Placed];
}

function clashesIn(files: Files): Clash[] {
  const all = partsOf(files, ({ entries }) => entries);
  const taken = all.filter(({ kind }) => kind !== "reserved");
  // Files are compiled together when they share a folder and a package. Fixtures are often compiled one by one.
  const unitOf = ({ path }: Placed) => {
    const name = files.get(path)?.package;
    return name && !isTest(path) && !/testdata|fixtures|examples?\//.test(path) ? `${folderOf(path)} ${name}` : path;
  };
  const repeats = (over: Clash["over"], entries: Placed[], keyOf: (entry: Placed) => string) =>
    [...groupBy(entries, keyOf).values()].flatMap(([one, ...others]) =>
      others.map((two): Clash => ({ over, pair: [one as Placed, two] })),
    );
  const names = repeats(
    "name",
    taken,
    (entry) => `${entry.scope ? entry.path : unitOf(entry)} ${entry.scope} ${entry.name}`,
  );
  const numbered = taken.filter(({ path, owner }) => owner && !files.get(path)?.aliased.includes(owner));
  const numbers = repeats(
    "number",
    numbered,
    (entry) => `${entry.isExtension ? `+${unitOf(entry)}` : entry.path} ${entry.owner} ${entry.number}`,
  );
  const members = groupBy(taken, ({ path, owner, isExtension }) => (isExtension ? "" : `${path} ${owner}`));
  const reserved = all
    .filter(({ kind }) => kind === "reserved")
    .flatMap((range) =>
      (members.get(`${range.path} ${range.owner}`) ?? [])
        .filter(
          ({ name, number = 0 }) =>
            name === range.name || (number >= (range.number ?? Infinity) && number <= (range.last ?? 0)),
        )
        .map((entry): Clash => ({ over: "reserved", pair: [range, entry] })),
    );
  return [...names, ...numbers.filter(({ pair }) => pair[0].name !== pair[1].name), ...reserved];
}

const identityOf = ({ kind, name, number, last }: Placed) => `${kind} ${name} ${number} ${last}`;
const labelOf = ({ over, pair }: Clash) => `${over} ${pair[0].scope} ${pair.map(identityOf).sort()}`;

/** Where a side has an entry of the merge. The other side may have moved its file or renamed its message. */
function originOf(entry: Placed, own: Placed[], other: Placed[]): Placed | undefined {
  const alike = own.filter((each) => identityOf(each) === identityOf(entry));
  const inScope = (each: Placed) => each.scope === entry.scope && each.owner === entry.owner;
  const isShared = (each: Placed) =>
    other.some((its) => its.scope === each.scope && identityOf(its) === identityOf(each));
  return (
    alike.find((each) => inScope(each) && each.path === entry.path) ??
    alike.find(
      (each) =>
        !other.some(({ path, owner }) => path === each.path && owner === each.owner) &&
        !isShared(each) &&
        (entry.owner || !own.some(({ path }) => path === entry.path)),
    )
  );
}

/** Names and numbers that the merge takes twice. `files` are the changed ones in the two sides and the merge. */
export async function protoClashes(
  sources: Sources,
  { first, second }: Encounter,
  [left, right, both]: [Files, Files, Files],
): Promise<Break[]> {
  const found = clashesIn(both);
  if (found.length === 0) return [];
  const old = new Set([left, right].flatMap(clashesIn).map(labelOf));
  const [ours, theirs] = [left, right].map((files) => partsOf(files, ({ entries }) => entries)) as [Placed[], Placed[]];
  const twice = found.filter(({ over }) => over === "name").map(({ pair: [{ scope, name }] }) => dotted(scope, name));
  const breaks: Break[] = [];
  for (const clash of found) {
    const { over, pair } = clash;
    const isWithin = (name: string) => [pair[0].scope, pair[0].owner].some((at) => `${at}.`.startsWith(`${name}.`));
    if (old.has(labelOf(clash)) || twice.some(isWithin)) continue;
    const [one, two] =
      [pair, pair.toReversed()]
        .map(([x, y]) => [originOf(x as Placed, ours, theirs), originOf(y as Placed, theirs, ours)])
        .find(([x, y]) => x && y) ?? [];
    if (!one || !two) continue;
    const quotes = await Promise.all([quoteAt(sources, second, two), quoteAt(sources, first, one)]);
    if (over === "name") breaks.push(addedTwice(dotted(two.scope, two.name), quotes));
    else if (two.kind === "reserved")
      breaks.push(numberClash(one, two, [quotes[1], quotes[0]], freeAfter(both, pair[1])));
    else breaks.push(numberClash(two, one, quotes, freeAfter(both, pair[1])));
  }
  return breaks;
}

function freeAfter(files: Files, { owner, number = 0 }: Placed): number {
  const siblings = partsOf(files, ({ entries }) => entries.filter((entry) => entry.owner === owner));
  const covering = (at: number) => siblings.find(({ number: from = -1, last = from }) => from <= at && at <= last);
  let free = number;
  for (let entry = covering(free); entry && free < Infinity; entry = covering(free)) free = (entry.last ?? free) + 1;
  return free;
}

function numberClash(taker: Placed, rival: Placed, quotes: [Quote, Quote], free: number): Break {
  const isReserved = rival.kind === "reserved";
  const isName = isReserved && rival.name !== "";
  const what = isName ? `the name \`${taker.name}\`` : `number ${taker.number}`;
  const renumber = ({ name }: Placed) =>
    `Give \`${name}\` another ${isName ? "name" : `number${free < Infinity ? `, such as ${free}` : ""}`}`;
  return {
    rule: "number_clash",
    severity: "high",
    symbol: `${taker.owner}.${isName ? taker.name : taker.number}`,
    quotes,
    describe: ({ here, there }) =>
      `${here} gives ${what} of \`${taker.owner}\` to \`${taker.name}\`, but ${there} ${isReserved ? "reserves it" : `gives it to \`${rival.name}\``}`,
    recommendation: isReserved
      ? "Choose a name and a number that are not reserved."
      : "Renumber the one that lands later.",
    advise: ({ here }) => [
      renumber(taker),
      isReserved ? `Ask ${here} not to take ${what}, or leave it unreserved if it was never in use` : renumber(rival),
    ],
  };
}
