import { uniqueBy } from "../base/collections.js";
import type { Warning } from "../model/finding.js";
import { LIMITS } from "../model/limits.js";
import type { ReportedFailure, RunResult, Verifier } from "../model/verifier.js";
import { isCommand } from "../model/verifier.js";

/** One verifier, and the trees that some pieces of work make on one base. */
export interface Lab<Item> {
  verifier: Verifier;
  /** Those that land one after another, without each that git refuses or that `allows` turns down. */
  assemble(items: Item[], allows?: (landed: ReadonlySet<Item>, next: Item) => boolean): Promise<Item[]>;
  /** The result on the base with these landed. The same `attempt` gives the same result. */
  run(items: Item[], attempt: number): Promise<RunResult>;
  /** Told of a tree whose failure did not repeat. */
  noteFlaky(items: Item[], warning: Warning): Promise<void>;
  /** Told of all the causes so far, each time that a search finds more. */
  noteCauses(causes: FailingSet<Item>[]): void;
  /** Those among `items` that changed the failing file, and the others that changed something which it names. */
  leads(failure: ReportedFailure, items: Item[]): Promise<{ writers: Item[]; related: Item[] }>;
}

/** A set that fails, from which none can be left out. */
export interface FailingSet<Item> {
  items: Item[];
  result: RunResult;
  /** Those that neither the base nor an excused item has. Empty with only an exit status. */
  failures: ReportedFailure[];
}

/** `excused` has only the failures of the base and of excused items. */
type Harmless = { state: "passed" | "excused" } | { state: "doubt"; doubt: Warning };
type Failed = { state: "failed" } & Omit<FailingSet<never>, "items">;
export type Examined<Item> = Harmless | { state: "blamed"; causes: FailingSet<Item>[] };

/** How many more times a set must fail before it is blamed, and how many once the verifier has flaked. */
const REPEATS = 2;
const REPEATS_IF_FLAKY = 8;
/** How many failing files one round follows. */
const LEADS = 20;

export const RED_BASE = { code: "red_base", message: "the base fails by itself, so this failure blames nobody" };
const FLAKY = { code: "flaky_verifier", message: "a failure did not repeat when its tree was run again" };
const TOO_MANY = {
  code: "search_limit",
  message: `it fails only with more than ${LIMITS.refsPerCulprit} refs together`,
};

/** Finds out who is to blame when a group fails. */
export class CauseFinder<Item> {
  /** The failures that an item has alone, which do not count where it takes part. */
  readonly excused = new Map<Item, RunResult>();
  /** The failures that did not repeat. */
  readonly #flaky = new Set<string>();
  /** The failures that were unsure in some tree. The same one can look sure in another. */
  readonly #unsure = new Set<string>();
  #hasFlaked = false;

  constructor(private readonly lab: Lab<Item>) {}

  /** With `firstOnly`, the cause is the one that is complete soonest in the group's order. */
  async examine(group: Item[], firstOnly = false): Promise<Examined<Item>> {
    const reading = await this.#steady(group, 1);
    if (reading.state !== "failed") return reading;
    const causes = firstOnly ? [] : await this.#followLeads(group, reading.failures);
    if (causes.length > 0) return { state: "blamed", causes };
    const hasty = await this.#narrow(group, [], 0);
    // One flake sends a bisection astray, so the second trusts no failure that it has seen only once.
    return hasty.state === "blamed" ? hasty : this.#narrow(group, [], 1);
  }

  /** The few items with which the verifier cannot work, as when they hang it. Undefined if the fault is not theirs. */
  async spoilers(group: Item[]): Promise<Item[] | undefined> {
    const isSpoilt = async (items: Item[], attempt = 0) => (await this.lab.run(items, attempt)).problem !== undefined;
    if (group.length < 2 || !(await isSpoilt(group)) || (await isSpoilt([]))) return undefined;
    return (await isSpoilt(group, 1)) ? smallestShowing(group, [], isSpoilt) : undefined;
  }

  async #read(items: Item[], attempt = 0): Promise<Harmless | Failed> {
    const result = await this.lab.run(items, attempt);
    if (result.problem) return { state: "doubt", doubt: result.problem };
    this.#noteUnsure(result);
    if (result.exit_code === 0) return { state: "passed" };
    const base = await this.#base();
    this.#noteUnsure(base);
    if (base.problem)
      return { state: "doubt", doubt: { ...base.problem, message: `on the base, ${base.problem.message}` } };
    const excuses = [base, ...items.flatMap((item) => this.excused.get(item) ?? [])].filter(
      ({ exit_code }) => exit_code !== 0,
    );
    if (excuses.length > 0 && [result, ...excuses].some(({ failures }) => failures.length === 0))
      return { state: "doubt", doubt: RED_BASE };
    const known = new Set(excuses.flatMap(({ failures }) => failures.map(({ id }) => id)));
    const fresh = result.failures.filter(({ id }) => !known.has(id) && !this.#unsure.has(id));
    if (result.failures.length > 0 && fresh.length === 0) return { state: "excused" };
    const failures = fresh.filter(({ id }) => !this.#flaky.has(id));
    return fresh.length > 0 && failures.length === 0 ? this.#flake(items) : { state: "failed", result, failures };
  }

  #noteUnsure({ failures }: RunResult): void {
    for (const { id, unsure } of failures) if (unsure) this.#unsure.add(id);
  }

  /** A base that fails once and then passes is not red. */
  async #base(): Promise<RunResult> {
    const first = await this.lab.run([], 0);
    if (first.problem || first.exit_code === 0 || !isCommand(this.lab.verifier)) return first;
    const second = await this.lab.run([], 1);
    if (second.exit_code !== 0) return first;
    for (const { id } of first.failures) this.#flaky.add(id);
    await this.#flake([]);
    return second;
  }

  /** Only what fails again, as often as `repeats` says, counts. The compiler says the same every time. */
  async #steady(items: Item[], repeats: number): Promise<Harmless | Failed> {
    let first = await this.#read(items);
    for (let attempt = 1; attempt <= repeats && first.state === "failed" && isCommand(this.lab.verifier); attempt++) {
      const again = await this.#read(items, attempt);
      if (again.state === "doubt") return again;
      const isRepeated = ({ id, path, line }: ReportedFailure) =>
        again.state === "failed" &&
        again.failures.some((other) => other.id === id || (line > 0 && other.line === line && other.path === path));
      const failures: ReportedFailure[] = first.failures.filter(isRepeated);
      for (const { id } of first.failures.filter((failure) => !failures.includes(failure))) this.#flaky.add(id);
      if (again.state !== "failed" || (failures.length === 0 && first.failures.length > 0)) return this.#flake(items);
      if (failures.length < first.failures.length) await this.#flake(items);
      first = { ...first, failures };
    }
    return first;
  }

  async #flake(items: Item[]): Promise<Harmless> {
    this.#hasFlaked = true;
    await this.lab.noteFlaky(items, FLAKY);
    return { state: "doubt", doubt: FLAKY };
  }

  async #narrow(pool: Item[], start: Item[], repeats: number): Promise<Examined<Item>> {
    const fails = async (items: Item[]) => (await this.#steady(items, repeats)).state === "failed";
    const found = await smallestShowing(pool, start, fails);
    return found ? this.#confirm(found) : { state: "doubt", doubt: TOO_MANY };
  }

  /** Blames a set only when it keeps failing, and each of its items has been seen to pass without the others. */
  async #confirm(items: Item[]): Promise<Examined<Item>> {
    const parts = items.length > 1 ? items.flatMap((item, index) => [[item], items.toSpliced(index, 1)]) : [];
    for (const part of parts) {
      const reading = await this.#steady(part, 1);
      if (reading.state === "failed") return this.#confirm(part);
      if (reading.state === "doubt" && reading.doubt !== FLAKY) return reading;
    }
    const reading = await this.#steady(items, this.#hasFlaked ? REPEATS_IF_FLAKY : REPEATS);
    if (reading.state === "doubt") return reading;
    if (reading.state !== "failed") return this.#flake(items);
    return { state: "blamed", causes: [{ items, result: reading.result, failures: reading.failures }] };
  }

  /** Whoever wrote a failing file is likely one side, and the other has likely changed something that it names. */
  async #followLeads(group: Item[], failures: ReportedFailure[]): Promise<FailingSet<Item>[]> {
    const causes: FailingSet<Item>[] = [];
    const isOpen = ({ id }: ReportedFailure) => !causes.some((cause) => cause.failures.some((each) => each.id === id));
    const inPlay = () => group.filter((item) => !causes.some(({ items }) => items.length === 1 && items[0] === item));
    const guess = async (writers: Item[], others: Item[]) => {
      const all = inPlay().filter((item) => writers.includes(item) || others.includes(item));
      const isKnown = causes.some(({ items }) => items.every((item) => all.includes(item)));
      if (all.length === 0 || isKnown || (await this.#read(all)).state !== "failed") return false;
      const start = writers.length === 1 ? all.filter((item) => writers.includes(item)) : [];
      const found = await this.#narrow(
        all.filter((item) => !start.includes(item)),
        start,
        0,
      );
      if (found.state === "blamed") causes.push(...found.causes);
      return found.state === "blamed";
    };

    const unsolved = new Map<ReportedFailure, Item[]>();
    for (const failure of uniqueBy(
      failures.filter(({ path }) => path),
      ({ path }) => path,
    ).slice(0, LEADS)) {
      if (!isOpen(failure)) continue;
      const { writers, related } = await this.lab.leads(failure, inPlay());
      const isNarrow = related.length <= Math.max(2, group.length / 4);
      if (!(await guess(writers, isNarrow ? related : [])) && writers.length > 0) unsolved.set(failure, writers);
    }
    const open = [...unsolved].filter(([failure]) => isOpen(failure));
    const partners = await this.#partnersOf(
      open.map(([failure]) => failure),
      new Set(open.flatMap(([, writers]) => writers)),
      inPlay(),
    );
    for (const [failure, writers] of open) if (isOpen(failure)) await guess(writers, partners.get(failure) ?? []);
    return causes;
  }

  /** Bisects for all the failures in the same runs. That is sound because two pools are always equal or apart. */
  async #partnersOf(
    failures: ReportedFailure[],
    writers: Set<Item>,
    group: Item[],
  ): Promise<Map<ReportedFailure, Item[]>> {
    const pools = new Map(failures.map((failure) => [failure, group.filter((item) => !writers.has(item))]));
    const middleOf = (pool: Item[]) => Math.ceil(pool.length / 2);
    while ([...pools.values()].some((pool) => pool.length > 1)) {
      const chosen = new Set([...pools.values()].flatMap((pool) => pool.slice(0, middleOf(pool))));
      const result = await this.lab.run(
        group.filter((item) => writers.has(item) || chosen.has(item)),
        0,
      );
      const shown = new Set(result.failures.map(({ id }) => id));
      for (const [failure, pool] of pools)
        pools.set(failure, shown.has(failure.id) ? pool.slice(0, middleOf(pool)) : pool.slice(middleOf(pool)));
    }
    return pools;
  }
}

/**
 * Given that `pool` and `start` show something together, adds to `start` the last item of the shortest part of the pool
 * that still shows it, until no more is needed. Undefined when that takes too many.
 */
async function smallestShowing<Item>(
  pool: Item[],
  start: Item[],
  shows: (items: Item[]) => Promise<boolean>,
): Promise<Item[] | undefined> {
  if (pool.length === 0 || (start.length > 0 && (await shows(start)))) return start;
  if (start.length >= LIMITS.refsPerCulprit) return undefined;
  let [low, high] = [1, pool.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (await shows([...pool.slice(0, middle), ...start])) high = middle;
    else low = middle + 1;
  }
  return smallestShowing(pool.slice(0, low - 1), [pool[low - 1] as Item, ...start], shows);
}
