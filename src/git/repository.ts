import { setTimeout as sleep } from "node:timers/promises";
import { MEGABYTE } from "../base/batch.js";
import type { Attempt } from "../model/errors.js";
import type { MergeLike } from "../model/settings.js";
import { Activity } from "./activity.js";
import { type Layout, listWorktrees, type Worktree } from "./discover.js";
import { Engine } from "./engine.js";
import { failureOf } from "./failure.js";
import { type MergeInputs, MergeInputsReader } from "./merge-inputs.js";
import { type ForgeRefs, RefTable } from "./refs.js";
import { type RefRequest, type Resolved, resolveRefs } from "./resolve.js";
import type { GitRunner } from "./runner.js";
import { Shadow } from "./shadow.js";
import { packLoose, spaceOf } from "./shadow-space.js";
import { linkedWorktrees, mainWorktree, WORKTREE } from "./worktree-list.js";
import { WorktreeReader, Worktrees } from "./worktrees.js";

/** A repository at one moment. Names are read afresh for each view, since a stale "clean" is the worst answer. */
export interface View {
  refs: RefTable;
  engine: Engine;
  worktrees: Worktrees;
  activity: Activity;
  /** The branches, or the worktrees, that match a pattern. */
  expand(pattern: string): Omit<RefRequest, "role">[];
  resolve(requests: RefRequest[]): Promise<Attempt<Resolved>[]>;
}

export interface RepositoryOptions {
  scratchDir: string;
  mergeLike?: MergeLike;
  /** The shadow is replaced once it has grown past this. */
  maxShadowBytes?: number;
  /** Throws while the repository is known not to be whole. */
  assertReadable?(): void;
  forge?: { refs(): Promise<ForgeRefs> };
}

interface Generation {
  engine: Engine;
  users: number;
  /** A mirror learns its format from the first commit that it fetches. */
  objectFormat: string;
  /** The merge count at which the shadow's size is measured next. */
  measureAt: number;
  packing?: Promise<void>;
}

/** A read of the refs that hangs keeps the next one waiting no longer. */
const READ_AWAITED_MS = 200;
const MERGES_BETWEEN_MEASURES = 200;
/** Every git process opens each pack. */
const MOST_PACKS = 50;

/** A served repository, which is only ever read, and its current shadow. */
export class Repository {
  readonly #inputs: MergeInputsReader;
  readonly #worktrees: WorktreeReader;
  readonly #closing = new AbortController();
  #refs: RefTable | undefined;
  #lastRead: Promise<unknown> = Promise.resolve();
  #nextRead: Promise<RefTable> | undefined;
  #current: Generation | undefined;

  constructor(
    private readonly run: GitRunner,
    readonly layout: Layout,
    private readonly options: RepositoryOptions,
  ) {
    this.#inputs = new MergeInputsReader(run, layout, options.mergeLike);
    this.#worktrees = new WorktreeReader(run);
  }

  /** From now on each worktree that is read is also watched, and `listener` is told when one may have changed. */
  onWorktreeChange(listener: () => void): void {
    this.#worktrees.onChange = listener;
  }

  async refs(): Promise<RefTable> {
    this.options.assertReadable?.();
    // A read that is under way may be older than the caller. All who come meanwhile share the next one.
    this.#nextRead ??= this.#lastRead.then(() => {
      this.#nextRead = undefined;
      const readWith = (forge?: ForgeRefs) => RefTable.read(this.run, this.layout, this.#refs, forge);
      const read = this.options.forge?.refs().then(readWith) ?? readWith();
      this.#lastRead = Promise.race([read.catch(() => {}), sleep(READ_AWAITED_MS, undefined, { ref: false })]);
      return read;
    });
    this.#refs = await this.#nextRead;
    return this.#refs;
  }

  worktrees(): Promise<Worktree[]> {
    return listWorktrees(this.run, this.layout);
  }

  /** The folders of its work trees, by git's own records, the innermost first. */
  worktreeFolders(): string[] {
    return [...linkedWorktrees(this.layout), ...mainWorktree(this.layout)]
      .flatMap(({ path }) => path || [])
      .sort((a, b) => b.length - a.length);
  }

  /** `HEAD` means that of `worktree`, one of this repository's. */
  async view<T>(use: (view: View) => Promise<T>, worktree: string = this.layout.root): Promise<T> {
    this.options.assertReadable?.();
    const [refs, inputs] = await Promise.all([this.refs(), this.#inputs.read()]);
    const generation = this.#generationFor(inputs, refs.forge?.objectsDir);
    const { engine } = generation;
    const { objects, shadow } = engine;
    const worktrees = new Worktrees(
      this.#worktrees,
      { run: this.run, layout: this.layout, shadow, objects, refs },
      worktree,
    );
    const source = { refs, objects, worktrees, pseudoRef: (name: string) => this.#pseudoRef(name, worktree) };
    const expand = (pattern: string) => (pattern.startsWith(WORKTREE) ? worktrees : refs).expand(pattern);
    generation.users += 1;
    try {
      return await use({
        refs,
        engine,
        worktrees,
        activity: new Activity(this.layout, shadow),
        expand,
        resolve: (requests) => resolveRefs(source, requests),
      });
    } finally {
      generation.users -= 1;
      this.#removeIfUnused(generation);
    }
  }

  async close(): Promise<void> {
    this.#worktrees.onChange = undefined;
    this.#worktrees.keepOnly([]);
    this.#closing.abort();
    await this.#current?.packing;
    const last = this.#current;
    this.#current = undefined;
    if (last?.users === 0) await last.engine.shadow.remove();
  }

  #generationFor(inputs: MergeInputs, forgeObjects: string | undefined): Generation {
    const previous = this.#current;
    if (previous && previous.engine.shadow.forgeObjects === forgeObjects && this.#stillFits(previous, inputs))
      return previous;
    const engine = new Engine(new Shadow(this.run, this.layout, inputs, this.options.scratchDir, forgeObjects));
    this.#current = { engine, users: 0, objectFormat: this.layout.objectFormat, measureAt: MERGES_BETWEEN_MEASURES };
    if (previous) this.#removeIfUnused(previous);
    return this.#current;
  }

  #stillFits(generation: Generation, inputs: MergeInputs): boolean {
    const { shadow, merger } = generation.engine;
    if (generation.objectFormat !== this.layout.objectFormat) return false;
    if (!shadow.intact || JSON.stringify(shadow.inputs) !== JSON.stringify(inputs)) return false;
    if (merger.count < generation.measureAt) return true;
    generation.measureAt = merger.count + MERGES_BETWEEN_MEASURES;
    const { looseBytes, packedBytes, packs } = spaceOf(shadow);
    const most = this.options.maxShadowBytes ?? 512 * MEGABYTE;
    if (looseBytes + packedBytes > most || packs > MOST_PACKS) return false;
    if (looseBytes > most / 4) generation.packing ??= this.#pack(generation);
    return true;
  }

  /** After a failure it is not tried again, and the shadow is replaced when it is full. */
  async #pack(generation: Generation): Promise<void> {
    generation.users += 1;
    const isPacked = await packLoose(generation.engine.shadow, this.#closing.signal).then(
      () => true,
      () => false,
    );
    if (isPacked) generation.packing = undefined;
    generation.users -= 1;
    this.#removeIfUnused(generation);
  }

  #removeIfUnused(generation: Generation): void {
    // A folder that resists removal is only scratch, and the next start clears it.
    if (generation !== this.#current && generation.users === 0) generation.engine.shadow.remove().catch(() => {});
  }

  async #pseudoRef(name: string, worktree: string): Promise<string | undefined> {
    const revParse = async (...args: string[]) => {
      const result = await this.run({
        args: ["-c", "safe.directory=*", "-c", "safe.bareRepository=all", "rev-parse", "--verify", "--quiet", ...args],
        cwd: worktree,
      });
      if (result.exitCode !== 0 && result.exitCode !== 1) throw failureOf(result);
      return result.stdout.toString().trim() || undefined;
    };
    const branch = await revParse("--symbolic-full-name", name);
    return branch?.startsWith("refs/") ? branch : revParse(name);
  }
}
