/**
 * Wildcard matching over any kind of item: characters in a name, or names in a path.
 * Nothing here backtracks, so no comparison takes more than the product of the two lengths.
 */

/** Stands for any number of items. */
export const STAR = Symbol("star");
export type Item<T> = T | typeof STAR;

/** A star with the one-item wildcards beside it, which `skip` counts, and the items that follow them. */
interface Part<T> {
  skip: number;
  run: T[];
}

export interface Sequence<T> {
  items: Item<T>[];
  /** What comes before the first part; all of it, when there is no star. */
  head: T[];
  parts: Part<T>[];
}

type Relation<T> = (a: T, b: T) => boolean;

/** `isAny` tells the item that stands for any one item. */
export function sequenceOf<T>(items: Item<T>[], isAny: (item: T) => boolean): Sequence<T> {
  const first: Part<T> = { skip: 0, run: [] };
  const parts: Part<T>[] = [];
  for (const item of items) {
    const last = parts.at(-1) ?? first;
    const besideStar = last !== first && last.run.length === 0;
    if (item !== STAR) {
      if (besideStar && isAny(item)) last.skip++;
      else last.run.push(item);
    } else if (!besideStar) {
      const kept = last.run.findLastIndex((before) => !isAny(before)) + 1;
      parts.push({ skip: last.run.splice(kept).length, run: [] });
    }
  }
  return { items, head: first.run, parts };
}

function runAt<T>(run: T[], items: Item<T>[], start: number, accepts: Relation<T>): boolean {
  return run.every((wanted, offset) => {
    const item = items[start + offset];
    return item !== undefined && item !== STAR && accepts(wanted, item);
  });
}

/** Whether `sequence` can be laid over all of `items`. Only a star can lie over a star. */
export function fits<T>({ head, parts }: Sequence<T>, items: Item<T>[], accepts: Relation<T>): boolean {
  if (parts.length === 0) return head.length === items.length && runAt(head, items, 0, accepts);
  if (!runAt(head, items, 0, accepts)) return false;
  let at = head.length;
  for (const part of parts) {
    const latest = items.length - part.run.length;
    for (let left = part.skip; left > 0 && at <= latest; at++) if (items[at] !== STAR) left--;
    // The last run must end the items. For any other, the earliest place leaves most room for the rest.
    if (part === parts.at(-1)) at = Math.max(at, latest);
    while (at <= latest && !runAt(part.run, items, at, accepts)) at++;
    if (at > latest) return false;
    at += part.run.length;
  }
  return true;
}

/** Whether some list of items matches both. `agree` says the same of two single items. */
export function meet<T>(a: Sequence<T>, b: Sequence<T>, agree: Relation<T>): boolean {
  const tailA = a.parts.at(-1)?.run;
  const tailB = b.parts.at(-1)?.run;
  if (!tailB) return fits(a, b.items, agree);
  if (!tailA) return fits(b, a.items, agree);
  // Each has a star to take in the middle of the other, so only the ends can disagree.
  const agreesWith = (item: T, other: T | undefined) => other === undefined || agree(item, other);
  return (
    a.head.every((item, index) => agreesWith(item, b.head[index])) &&
    tailA.every((item, index) => agreesWith(item, tailB[index + tailB.length - tailA.length]))
  );
}
