import type { Task } from "../../model/task.js";

export type Job = Pick<Task, "id" | "files" | "blocked_by" | "priority">;

/** For each entry of a claim, the entries that cannot share a wave with it, usually itself too. It is symmetric. */
export type Rivals = ReadonlyMap<string, ReadonlySet<string>>;

interface Rank {
  job: Job;
  /** The most urgent among it and the jobs that wait for it. */
  priority: number;
  /** The length of the longest chain that waits for it. */
  chain: number;
  contention: number;
}

/**
 * The order in which jobs choose their waves. A dependency is at least as urgent as its dependent and heads a longer
 * chain, so it always comes first. The jobs must hold no cycle.
 */
export function inOrderOfUrgency(jobs: Job[], rivals: Rivals): Job[] {
  const contentionOf = contentionAmong(jobs, rivals);
  const ranks = new Map<string, Rank>();
  const dependents = new Map<string, number>();
  for (const job of jobs) {
    ranks.set(job.id, { job, priority: job.priority ?? Infinity, chain: 0, contention: contentionOf(job) });
    for (const id of job.blocked_by) dependents.set(id, (dependents.get(id) ?? 0) + 1);
  }
  const settled = [...ranks.values()].filter(({ job }) => !dependents.has(job.id));
  for (const { job, priority, chain } of settled) {
    for (const id of job.blocked_by) {
      const [awaited, unsettled] = [ranks.get(id), dependents.get(id)];
      if (!awaited || !unsettled) continue;
      awaited.priority = Math.min(awaited.priority, priority);
      awaited.chain = Math.max(awaited.chain, chain + 1);
      dependents.set(id, unsettled - 1);
      if (unsettled === 1) settled.push(awaited);
    }
  }
  return settled.sort(byUrgency).map(({ job }) => job);
}

function byUrgency(a: Rank, b: Rank): number {
  if (a.priority !== b.priority) return a.priority < b.priority ? -1 : 1;
  return b.chain - a.chain || b.contention - a.contention || (a.job.id < b.job.id ? -1 : 1);
}

/** How many entries of other jobs stand in a job's way. Counting by entry spares listing the pairs. */
function contentionAmong(jobs: Job[], rivals: Rivals): (job: Job) => number {
  const holders = new Map<string, number>();
  for (const { files } of jobs) for (const entry of files) holders.set(entry, (holders.get(entry) ?? 0) + 1);
  const counts = new Map<string, number>();
  for (const entry of holders.keys()) {
    let count = 0;
    for (const rival of rivals.get(entry) ?? []) count += (holders.get(rival) ?? 0) - (rival === entry ? 1 : 0);
    counts.set(entry, count);
  }
  return ({ files }) => files.reduce((sum, entry) => sum + (counts.get(entry) ?? 0), 0);
}

/** Waves only fill up, so one that was found closed is skipped from then on, with path compression. */
class OpenWaves {
  readonly #skips = new Map<number, number>();

  constructor(private readonly isClosed: (wave: number) => boolean) {}

  firstFrom(start: number): number {
    const passed: number[] = [];
    let wave = start;
    while (this.#skips.has(wave) || this.isClosed(wave)) {
      passed.push(wave);
      wave = this.#skips.get(wave) ?? wave + 1;
    }
    for (const each of passed) this.#skips.set(each, wave);
    return wave;
  }
}

/** Puts each job into the first wave that follows its dependencies, has room, and holds no rival. */
export class Waves {
  readonly #waves: { ids: string[]; entries: Set<string> }[] = [];
  readonly #waveOf = new Map<string, number>();
  readonly #openTo = new Map<string, OpenWaves>();
  readonly #withRoom: OpenWaves;

  constructor(
    private readonly rivals: Rivals,
    maxParallel = Infinity,
  ) {
    this.#withRoom = new OpenWaves((wave) => (this.#waves[wave]?.ids.length ?? 0) >= maxParallel);
  }

  /** There is always a first wave, which may be empty. */
  get ids(): string[][] {
    return this.#waves.length > 0 ? this.#waves.map(({ ids }) => ids) : [[]];
  }

  add({ id, files, blocked_by }: Job): void {
    const constraints = [this.#withRoom, ...files.map((entry) => this.#openWavesOf(entry))];
    let at = blocked_by.reduce((first, awaited) => Math.max(first, (this.#waveOf.get(awaited) ?? -1) + 1), 0);
    for (let tried = -1; tried !== at; ) {
      tried = at;
      for (const open of constraints) at = open.firstFrom(at);
    }
    const wave = this.#waves[at] ?? { ids: [], entries: new Set<string>() };
    this.#waves[at] = wave;
    wave.ids.push(id);
    for (const entry of files) wave.entries.add(entry);
    this.#waveOf.set(id, at);
  }

  #openWavesOf(entry: string): OpenWaves {
    const open =
      this.#openTo.get(entry) ?? new OpenWaves((wave) => meet(this.rivals.get(entry), this.#waves[wave]?.entries));
    this.#openTo.set(entry, open);
    return open;
  }
}

function meet(a: ReadonlySet<string> | undefined, b: ReadonlySet<string> | undefined): boolean {
  if (!a || !b) return false;
  const [smaller, larger] = a.size < b.size ? [a, b] : [b, a];
  for (const entry of smaller) if (larger.has(entry)) return true;
  return false;
}
