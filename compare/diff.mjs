const isObject = (value) => typeof value === "object" && value !== null && !Array.isArray(value);

/** What an item of a list is about, so that one more finding does not make all those after it differ. */
function identityOf(item) {
  if (!isObject(item)) return JSON.stringify(item);
  const { id, conflict_id, type, rule, code, ref, refs, path, wp_id, blocking_conflict_id, task_a, task_b } = item;
  const parts = conflict_id ? [type, conflict_id] : [id, type, rule, code, ref, refs?.toSorted?.(), path];
  return JSON.stringify([...parts, wp_id, blocking_conflict_id, task_a, task_b]);
}

function diffLists(old, now, path) {
  const unmatched = new Set(now.keys());
  const order = [];
  const differences = old.flatMap((item, index) => {
    const at = `${path}[${labelOf(item) ?? index}]`;
    const match = [...unmatched].find((other) => identityOf(now[other]) === identityOf(item));
    if (match === undefined) return { kind: "item missing", path: at, old: item };
    unmatched.delete(match);
    order.push(match);
    return diff(item, now[match], at);
  });
  for (const index of unmatched)
    differences.push({ kind: "item added", path: `${path}[${labelOf(now[index]) ?? index}]`, now: now[index] });
  if (order.some((match, index) => match < order[index - 1])) {
    const [before, after] = [old, now].map((items) => items.map((item) => identityOf(item).replaceAll("null,", "")));
    differences.push({ kind: "order", path, old: before, now: after });
  }
  return differences;
}

/** A word for the kind of an item, which stands for its index in a path. */
const labelOf = (item) => item?.rule ?? item?.code ?? item?.type;

/** Every difference, as `{kind, path, old, now}`. A key that only `now` has is of the kind `added key`. */
export function diff(old, now, path = "") {
  if (Array.isArray(old) && Array.isArray(now) && [...old, ...now].some(isObject)) return diffLists(old, now, path);
  if (!isObject(old) || !isObject(now))
    return JSON.stringify(old) === JSON.stringify(now) ? [] : [{ kind: "value", path, old, now }];
  return Object.keys({ ...old, ...now }).flatMap((key) => {
    const at = `${path}.${key}`;
    if (!(key in old)) return { kind: "added key", path: at, now: now[key] };
    if (!(key in now)) return { kind: "key missing", path: at, old: old[key] };
    return diff(old[key], now[key], at);
  });
}
