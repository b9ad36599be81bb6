import { zip } from "../../base/collections.js";
import type { Landing, Reach } from "../../git/index.js";
import { Convoy, changedFiles } from "../../git/index.js";
import { orThrow } from "../../model/errors.js";
import { pendingLandings } from "../../work/landing.js";
import type { BaseView } from "../../work/survey.js";
import type { Work } from "../../work/work.js";

/** Makes the trees of some work landed on one base. */
export class Assembler {
  /** By the set of commits, whose order does not matter once they have merged. */
  readonly #trees = new Map<string, string>();

  private constructor(
    private readonly git: BaseView,
    /** Work that has landed is absent. */
    private readonly pending: Map<Work, { landing: Landing; reach: Reach; paths: string[] }>,
  ) {}

  static async of(git: BaseView, works: Work[]): Promise<Assembler> {
    const all = zip(works, (await pendingLandings(git, works)).map(orThrow));
    const pending = all.flatMap(([work, landing]) => (landing ? [{ work, landing }] : []));
    const reaches = await git.view.engine.projector.reaches(pending.map(({ landing }) => landing));
    const entries = zip(pending, reaches.map(orThrow)).map(([{ work, landing }, reach]) => {
      const paths = changedFiles(landing.changes).map(({ path }) => path);
      return [work, { landing, reach, paths }] as const;
    });
    return new Assembler(git, new Map(entries));
  }

  /** The files that it changes by landing. */
  pathsOf(work: Work): string[] {
    return this.pending.get(work)?.paths ?? [];
  }

  mergesWithBase(work: Work): boolean {
    return !this.pending.get(work)?.landing.merge.conflicts.length;
  }

  /** Those that land one after another, without each that git refuses or that `allows` turns down. */
  async assemble(works: Work[], allows = (_landed: ReadonlySet<Work>, _next: Work) => true): Promise<Work[]> {
    const convoy = new Convoy(this.git.view.engine, this.git.base.commit);
    const landed = new Set<Work>();
    for (const work of works) if (allows(landed, work) && (await this.#add(convoy, work))) landed.add(work);
    this.#trees.set(keyOf([...landed]), (await convoy.head()).tree);
    return [...landed];
  }

  /** Undefined when git does not merge them. */
  async treeOf(works: Work[]): Promise<string | undefined> {
    if (!this.#trees.has(keyOf(works))) await this.assemble(works);
    return this.#trees.get(keyOf(works));
  }

  async #add(convoy: Convoy, work: Work): Promise<boolean> {
    const { landing, reach } = this.pending.get(work) ?? {};
    if (!landing || !reach) return true;
    if (landing.merge.conflicts.length > 0) return false;
    if (convoy.tryAdd(landing, reach)) return true;
    const { tree, conflicts } = await this.git.view.engine.projector.merge(await convoy.head(), work.commit);
    if (conflicts.length === 0) await convoy.addMerged(landing, tree);
    return conflicts.length === 0;
  }
}

function keyOf(works: Work[]): string {
  return [...new Set(works.map(({ commit }) => commit.sha))].sort().join();
}
