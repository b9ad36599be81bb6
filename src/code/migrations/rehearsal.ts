import type { SchemaStep } from "./sql.js";

export interface StepClash<Step> {
  /** The step that goes wrong, which runs later. */
  step: Step;
  cause: Step;
  fault: "repeats" | "misses" | "loses";
  symbol: string;
}

const keyOf = ({ kind, table, name }: SchemaStep) =>
  kind === "column" || kind === "constraint" ? `${table}\0${kind} ${name}` : `\0${kind} ${name}`;

const symbolOf = ({ kind, table, name }: SchemaStep) => (kind === "column" ? `${table}.${name}` : name);

/** Runs steps on a database of which nothing is known at first, and gives those that an earlier one makes go wrong. */
export function rehearse<Step extends SchemaStep>(steps: Step[]): StepClash<Step>[] {
  const state = new Map<string, { exists: boolean; by: Step }>();
  /** The tables whose columns are all known, since these steps created them. */
  const listed = new Set<string>();
  /** The columns that were added to a table that has since been dropped, or renamed out of the way. */
  const displaced = new Map<string, Step[]>();
  const rebuilt = new Map<string, Step>();
  const clashes: StepClash<Step>[] = [];

  function clear(table: string): void {
    const added: Step[] = [];
    for (const [key, { exists, by }] of state) {
      if (by.table !== table || key.startsWith("\0table")) continue;
      if (exists && by.kind === "column" && by.act === "add") added.push(by);
      state.delete(key);
    }
    displaced.set(table, added);
    rebuilt.delete(table);
    listed.delete(table);
  }

  function columnsOf(table: string): string[] {
    const prefix = `${table}\0column `;
    return [...state].flatMap(([key, { exists }]) =>
      exists && key.startsWith(prefix) ? key.slice(prefix.length) : [],
    );
  }

  function forgetKeys(table: string, existing: boolean): void {
    for (const [key, { exists, by }] of state) {
      const isKey = by.kind === "index" || by.kind === "constraint";
      if (isKey && exists === existing && (by.table === table || !by.table)) state.delete(key);
    }
  }

  function create(table: string, columns: string[] | undefined, step: Step): void {
    if (!columns) return;
    listed.add(table);
    for (const name of columns) state.set(`${table}\0column ${name}`, { exists: true, by: { ...step, table } });
    if (!displaced.has(table)) return;
    rebuilt.set(table, step);
    for (const cause of displaced.get(table) ?? [])
      if (!columns.includes(cause.name)) clashes.push({ step, cause, fault: "loses", symbol: symbolOf(cause) });
  }

  function add(thing: SchemaStep, step: Step): boolean {
    const known = state.get(keyOf(thing));
    // Some databases name an index within its table.
    const isThere = known?.exists && (thing.kind !== "index" || known.by.table === thing.table);
    if (!isThere) state.set(keyOf(thing), { exists: true, by: step });
    else if (!step.isGuarded) clashes.push({ step, cause: known.by, fault: "repeats", symbol: symbolOf(thing) });
    return !isThere;
  }

  for (const step of steps) {
    const { act, kind, table, to = "" } = step;
    if (act === "add") {
      // The database names what is added without a name, and may choose one that was dropped.
      if (kind !== "type") forgetKeys(table, false);
      if (add(step, step) && kind === "table") create(table, step.columns, step);
      continue;
    }
    const known = state.get(keyOf(step));
    const isElsewhere = kind === "index" && known?.by.table !== table;
    const cause = known ? !known.exists && !isElsewhere && known.by : kind === "column" && rebuilt.get(table);
    if (cause && !step.isGuarded) clashes.push({ step, cause, fault: "misses", symbol: symbolOf(step) });
    if (act === "use") continue;
    state.set(keyOf(step), { exists: false, by: step });
    const columns = kind === "table" && listed.has(table) ? columnsOf(table) : undefined;
    if (kind === "table") clear(table);
    // A dropped column takes its indexes and constraints with it, and which they are is not known.
    if (kind === "column" && act === "drop") forgetKeys(table, true);
    if (act === "rename" && add({ ...step, name: to }, step) && kind === "table") create(to, columns, step);
  }
  return clashes;
}
