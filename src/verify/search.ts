import type { Warning } from "../model/finding.js";
import { LIMITS } from "../model/limits.js";
import { isCommand } from "../model/verifier.js";
import type { Examined, FailingSet, Lab } from "./causes.js";
import { CauseFinder, RED_BASE } from "./causes.js";

/** Items that were kept apart also meet in every pair, and those of culprits in every three, while there are no more than this. */
const PAIRED_AT_MOST = 24;
const TRIPLED_AT_MOST = 12;

export const NOT_MERGED = { code: "merge_conflict", message: "projected merge is not clean" };
const GAVE_UP = { code: "search_limit", message: `the search stopped after ${LIMITS.culprits} culprits` };

export interface Searched<Item> {
  causes: FailingSet<Item>[];
  /** Why each item that is in no cause was not seen to pass. The rest were. */
  doubts: Map<Item, Warning>;
}

/** What keeps a group that blames nobody from having passed. Only the compiler's failures can be wholly subtracted. */
export function doubtOf<Item>(lab: Lab<Item>, examined: Examined<Item>): Warning | undefined {
  if (examined.state === "doubt") return examined.doubt;
  return examined.state === "excused" && isCommand(lab.verifier) ? RED_BASE : undefined;
}

/** Lands all that merges and runs once. Each cause that a failure reveals is kept apart from then on. */
export function search<Item>(lab: Lab<Item>, items: Item[], suspects: Item[][] = []): Promise<Searched<Item>> {
  return new Search(lab, items).run(suspects);
}

class Search<Item> {
  readonly #finder: CauseFinder<Item>;
  readonly #causes: FailingSet<Item>[] = [];
  /** The sets that no group may hold: causes, and what git does not merge or the verifier cannot work with. */
  readonly #apart: Item[][] = [];
  /** The groups that blamed nobody. */
  readonly #settled: Set<Item>[] = [];
  readonly #passed = new Set<Item>();
  readonly #doubts = new Map<Item, Warning>();
  /** Each of these may pass by itself, and it would still be untrue to call them verified. */
  readonly #spoilers = new Set<Item>();
  #isWorking = true;

  constructor(
    private readonly lab: Lab<Item>,
    private readonly items: Item[],
  ) {
    this.#finder = new CauseFinder(lab);
  }

  async run(suspects: Item[][]): Promise<Searched<Item>> {
    for (const set of suspects.toSorted((a, b) => a.length - b.length))
      if (!this.#isBarred(new Set(set)) && (await this.#merges(set))) this.#blame(await this.#finder.examine(set));
    for (let group = await this.#nextGroup(); group; group = await this.#nextGroup()) await this.#examine(group);
    await this.#readmitBroken();
    const blamed = new Set(this.#causes.flatMap(({ items }) => items));
    const unproven = this.items.filter(
      (item) => (!this.#passed.has(item) || this.#spoilers.has(item)) && !blamed.has(item),
    );
    return { causes: this.#causes, doubts: new Map(unproven.map((item) => [item, this.#doubts.get(item) ?? GAVE_UP])) };
  }

  async #examine(group: Item[]): Promise<void> {
    const examined = await this.#finder.examine(group);
    if (this.#blame(examined)) return;
    const doubt = doubtOf(this.lab, examined);
    const spoilers = doubt && (await this.#finder.spoilers(group));
    if (spoilers) this.#apart.push(spoilers);
    else this.#settled.push(new Set(group));
    if (examined.state === "doubt" && !spoilers) this.#isWorking = false;
    for (const item of spoilers ?? group) {
      if (doubt) this.#doubts.set(item, doubt);
      else this.#passed.add(item);
    }
    for (const item of spoilers ?? []) this.#spoilers.add(item);
  }

  #blame(examined: Examined<Item>): boolean {
    if (examined.state !== "blamed") return false;
    for (const cause of examined.causes) {
      const items = this.items.filter((item) => cause.items.includes(item));
      if (
        this.#causes.some(
          (known) => known.items.length === items.length && known.items.every((item) => items.includes(item)),
        )
      )
        continue;
      this.#causes.push({ ...cause, items });
      this.#apart.push(items);
    }
    this.lab.noteCauses(this.#causes);
    return true;
  }

  /** As many items as fit, led by those that have not met yet. Undefined when nothing is left to learn. */
  async #nextGroup(): Promise<Item[] | undefined> {
    if (this.#causes.length >= LIMITS.culprits) return undefined;
    const isWanted = (set: Item[]) =>
      !this.#settled.some((group) => set.every((item) => group.has(item))) && !this.#isBarred(new Set(set));
    const wanted = this.#meetings().filter(isWanted);
    for (const [index, first] of wanted.entries()) {
      if (!isWanted(first)) continue;
      if (!(await this.#merges(first))) {
        this.#apart.push(first);
        if (first.length === 1) this.#doubts.set(first[0] as Item, NOT_MERGED);
        continue;
      }
      let leading = new Set<Item>();
      for (const set of wanted.slice(index)) {
        const more = new Set([...leading, ...set]);
        if (!this.#isBarred(more)) leading = more;
      }
      return this.#assemble([...new Set([...leading, ...this.items])], this.#apart);
    }
    return undefined;
  }

  /** The sets that must each lie in some group. What has been in every group so far has met all the rest. */
  #meetings(): Item[][] {
    const alone = this.items.map((item) => [item]);
    if (!this.#isWorking) return alone;
    const usable = this.items.filter((item) => !this.#isBarred(new Set([item])));
    const contested = usable.filter((item) => this.#settled.some((group) => !group.has(item)));
    const blamed = contested.filter((item) => this.#causes.some(({ items }) => items.includes(item)));
    const paired = [contested, blamed].find(({ length }) => length <= PAIRED_AT_MOST) ?? [];
    return [...alone, ...subsets(paired, 2), ...(blamed.length <= TRIPLED_AT_MOST ? subsets(blamed, 3) : [])];
  }

  /** Where a report lists failures one by one, work that is broken alone can still be seen to break other work. */
  async #readmitBroken(): Promise<void> {
    const { verifier } = this.lab;
    if (isCommand(verifier) && verifier.report.format === "lines") return;
    for (let isNews = true; isNews && this.#causes.length < LIMITS.culprits; ) {
      const broken = this.#causes.filter(({ items, failures }) => items.length === 1 && failures.length > 0);
      if (broken.length === 0) return;
      for (const { items, result } of broken) this.#finder.excused.set(items[0] as Item, result);
      const apart = this.#apart.filter((set) => !broken.some(({ items }) => items === set));
      const group = await this.#assemble([...new Set([...this.#finder.excused.keys(), ...this.items])], apart);
      const before = this.#causes.length;
      this.#blame(await this.#finder.examine(group));
      isNews = this.#causes.length > before;
    }
  }

  #assemble(order: Item[], apart: Item[][]): Promise<Item[]> {
    const completes = (set: Item[], landed: ReadonlySet<Item>, next: Item) =>
      set.every((item) => item === next || landed.has(item));
    return this.lab.assemble(order, (landed, next) => !apart.some((set) => completes(set, landed, next)));
  }

  async #merges(set: Item[]): Promise<boolean> {
    return (await this.lab.assemble(set)).length === set.length;
  }

  #isBarred(group: Set<Item>): boolean {
    return this.#apart.some((set) => set.every((item) => group.has(item)));
  }
}

function subsets<Item>(items: Item[], size: number): Item[][] {
  if (size === 0) return [[]];
  return items.flatMap((item, index) => subsets(items.slice(index + 1), size - 1).map((rest) => [item, ...rest]));
}
