/** Pairs each item with its answer. */
export function zip<Item, Value>(items: readonly Item[], values: readonly Value[]): [Item, Value][] {
  if (items.length !== values.length) throw new Error(`${items.length} items got ${values.length} answers`);
  return items.map((item, index) => [item, values[index] as Value]);
}

export function slices<Item>(items: readonly Item[], size: number): Item[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, n) => items.slice(n * size, (n + 1) * size));
}

export function append<Key, Value>(lists: Map<Key, Value[]>, key: Key, value: Value): void {
  const list = lists.get(key);
  if (list) list.push(value);
  else lists.set(key, [value]);
}

export function groupBy<Item, Key>(items: Iterable<Item>, keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) append(groups, keyOf(item), item);
  return groups;
}

/** The first item with each key, in order. */
export function uniqueBy<Item>(items: Iterable<Item>, keyOf: (item: Item) => unknown): Item[] {
  const firsts = new Map<unknown, Item>();
  for (const item of items) {
    const key = keyOf(item);
    if (!firsts.has(key)) firsts.set(key, item);
  }
  return [...firsts.values()];
}

export function compareText(a: string, b: string): number {
  return a < b ? -1 : Number(a > b);
}

/** One value for each owner, made on first use and dropped with its owner. */
export function perOwner<Owner extends object, Value>(create: (owner: Owner) => Value): (owner: Owner) => Value {
  const values = new WeakMap<Owner, Value>();
  return (owner) => {
    const known = values.get(owner);
    if (known !== undefined || values.has(owner)) return known as Value;
    const value = create(owner);
    values.set(owner, value);
    return value;
  };
}

/** For a pure function of a path, which is asked about the same few thousand all the time. It starts afresh when it is full. */
export function memoized<Value>(compute: (path: string) => Value, most = 10_000): (path: string) => Value {
  const values = new Map<string, Value>();
  return (path) => {
    const known = values.get(path);
    if (known !== undefined || values.has(path)) return known as Value;
    if (values.size >= most) values.clear();
    const value = compute(path);
    values.set(path, value);
    return value;
  };
}

/** For hot paths: on Node 20, `{ ...some, more }` takes some 10 µs when it adds a key. */
export function extended<Some extends object, More extends object>(
  some: Some,
  more: More,
): Omit<Some, keyof More> & More {
  return Object.assign({}, some, more);
}

/** Fills each gap in `known` with the next of `rest`. */
export function filledWith<Known, Rest>(known: (Known | undefined)[], rest: Rest[]): (Known | Rest)[] {
  let next = 0;
  return known.map((value) => value ?? (rest[next++] as Rest));
}
