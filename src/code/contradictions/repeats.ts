import { groupBy } from "../../base/collections.js";
import type { Assignment } from "./read.js";

const repeatsIn = (file: Assignment[]) =>
  [...groupBy(file, ({ slot }) => slot).values()].filter(({ length }) => length > 1);
const identityOf = ({ name, value }: Assignment) => `${name}\0${value}`;

/** Keys that the merged file has twice and neither side does, each with the two sides' differing assignments. */
export function repeatsOf(first: Assignment[], second: Assignment[], merged: Assignment[]): [Assignment, Assignment][] {
  const old = new Set([first, second].flatMap(repeatsIn).map(([each]) => each?.name));
  const [ours, theirs] = [groupBy(first, identityOf), groupBy(second, identityOf)];
  const pairs = repeatsIn(merged).flatMap((repeats): [Assignment, Assignment][] => {
    if (old.has(repeats[0]?.name)) return [];
    const identities = repeats.map(identityOf);
    const pairings = identities.flatMap((one) => identities.flatMap((two) => (one === two ? [] : { one, two })));
    const { one = "", two = "" } = pairings.find((pair) => ours.has(pair.one) && theirs.has(pair.two)) ?? {};
    const [left, right] = [ours.get(one)?.[0], theirs.get(two)?.[0]];
    return left && right ? [[left, right]] : [];
  });
  // A repeated section is named only when no key inside it says more.
  const sections = new Set(pairs.flatMap(([{ key }]) => key.map((_, length) => key.slice(0, length).join("\0"))));
  return pairs.filter(([{ key }]) => !sections.has(key.join("\0")));
}

/** The outermost keys that the merged file has twice with one value, and each side once. */
export function equalRepeatsOf(
  first: Assignment[],
  second: Assignment[],
  merged: Assignment[],
): [Assignment, Assignment][] {
  const repeats = repeatsIn(merged);
  const slots = new Set(repeats.map(([each]) => each?.slot));
  const old = new Set([first, second].flatMap(repeatsIn).map(([each]) => each?.name));
  const [ours, theirs] = [groupBy(first, identityOf), groupBy(second, identityOf)];
  return repeats.flatMap(([one, ...rest]): [Assignment, Assignment][] => {
    if (!one || one.isItem || old.has(one.name) || rest.some(({ value }) => value !== one.value)) return [];
    if (slots.has(one.slot.slice(0, one.slot.lastIndexOf("\0")))) return [];
    const [left, right] = [ours, theirs].map((side) => side.get(identityOf(one))?.[0]);
    return left && right ? [[left, right]] : [];
  });
}
