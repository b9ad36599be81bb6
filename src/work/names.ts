import { digestOf } from "../base/canonical.js";
import { perOwner } from "../base/collections.js";
import type { Checkout, View } from "../git/index.js";
import { requestFor, WORKTREE } from "../git/index.js";
import type { WorkRecord } from "../model/work.js";
import type { Survey, WorkMemory } from "./survey.js";
import type { AnyWork } from "./work.js";

/** One line of change, as far as its id depends on it. */
interface Named {
  ref: string;
  work: AnyWork;
  checkout?: Checkout;
}

export function lastNameOf({ refs }: WorkRecord): string {
  return refs.at(-1) as string;
}

export function isOver({ state }: WorkRecord): boolean {
  return state === "landed" || state === "gone";
}

export function refExists({ refs }: View, name: string): boolean {
  return requestFor(refs, name, "in-flight").fullName !== undefined;
}

const byAnyName = perOwner(
  (records: WorkMemory["records"]) =>
    new Map([...records.values()].flatMap((record) => record.refs.map((name) => [name, record] as const))),
);

const idsByName = perOwner(
  (records: WorkMemory["records"]) => new Map([...records].map(([id, record]) => [lastNameOf(record), id])),
);

const renames = new WeakMap<View["refs"], Map<string, string>>();

/** Each branch by its former names. Every reflog is read for that, so the answer is kept until a ref moves. */
function renamesIn({ refs, activity }: View): Map<string, string> {
  const read = () =>
    new Map(refs.expand("*").flatMap(({ name }) => activity.formerNames(name).map((old) => [old, name] as const)));
  const found = renames.get(refs) ?? read();
  renames.set(refs, found);
  return found;
}

/** What a branch is called now, since tasks and completions go on naming it as they knew it. */
export function presentName({ memory }: Survey, view: View, name: string): string {
  if (name.startsWith(WORKTREE) || refExists(view, name)) return name;
  const record = byAnyName(memory.records).get(name);
  if (!record) return name;
  const last = lastNameOf(record);
  if (refExists(view, last)) return view.activity.formerNames(last).includes(name) ? last : name;
  return isOver(record) ? name : (renamesIn(view).get(name) ?? name);
}

/** The id of each line. Work keeps its id while it keeps its name, and takes it along to a new one. */
export function identify({ repo, memory }: Survey, view: View, lines: Named[]): string[] {
  const known = idsByName(memory.records);
  const newcomers = lines.filter(({ ref, work }) => work.commit && !known.has(ref));
  const ids = newcomers.length > 0 ? handedOn(memory, view, lines, newcomers) : known;
  const freshId = (ref: string, salt = 0): string => {
    const id = `wk-${digestOf([repo.name, ref, salt]).slice(0, 20)}`;
    return memory.records.has(id) ? freshId(ref, salt + 1) : id;
  };
  return lines.map(({ ref }) => ids.get(ref) ?? freshId(ref));
}

/** The ids by name, once those of work that has lost its name have gone to the newcomers that it goes on as. */
function handedOn({ records }: WorkMemory, view: View, lines: Named[], newcomers: Named[]): Map<string, string> {
  const ids = new Map(idsByName(records));
  const present = new Set(lines.filter(({ work }) => work.commit).map(({ ref }) => ref));
  const orphans = new Map([...records].filter(([, record]) => !present.has(lastNameOf(record))));
  for (const line of newcomers) {
    const formerNames = orphans.size > 0 ? view.activity.formerNames(line.ref) : [];
    const all = [...orphans];
    const orphan =
      all.find(([, record]) => formerNames.includes(lastNameOf(record))) ??
      all.find(([, record]) => goesOnAs(record, line));
    if (!orphan) continue;
    const [id, record] = orphan;
    orphans.delete(id);
    ids.delete(lastNameOf(record));
    ids.set(line.ref, id);
  }
  return ids;
}

/** Whether work that has lost its name is this line: it has the same commits, or the same worktree and left no commits behind. */
function goesOnAs(record: WorkRecord, { work, checkout }: Named): boolean {
  const { own, sha, worktree } = record;
  if (isOver(record)) return false;
  if (own !== undefined && sha === work.commit?.sha) return true;
  return checkout !== undefined && checkout.label === worktree && (!own || lastNameOf(record) === worktree);
}
