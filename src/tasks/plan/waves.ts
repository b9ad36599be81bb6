import type { Plan } from "../../model/fleet.js";
import type { Task } from "../../model/task.js";
import { type Chances, Risks } from "../predict/risks.js";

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

/** Guesses may stretch a plan to this many times the waves that `max_parallel` needs, or to `LEAST_REACH` waves. */
const STRETCH = 1.5;
const LEAST_REACH = 3;
/** How many shared files a job must expect to avoid, to add a wave; and to move across all those that are needed anyway. */
const COST_OF_EXTRA_WAVE = 0.08;
const COST_OF_LATENESS = 0.02;
const NO_CHANCES: Chances = new Map();

interface Wave {
  ids: string[];
  /** Each entry that is claimed, and the first job to claim it. */
  entries: Map<string, string>;
}

/**
 * Puts each job into the first wave that follows its dependencies, has room, and holds no rival. A file that two jobs are
 * certain to change parts them as a claim does. Lesser chances only choose among the waves within reach.
 */
export class Waves {
  readonly deferred: Plan["deferred"] = [];
  readonly #waves: Wave[] = [];
  readonly #waveOf = new Map<string, number>();
  readonly #openTo = new Map<string, OpenWaves>();
  readonly #openToPath = new Map<string, OpenWaves>();
  readonly #withRoom: OpenWaves;
  readonly #risks = new Risks();
  readonly #needed: number;

  constructor(
    private readonly rivals: Rivals,
    private readonly maxParallel = Infinity,
    jobCount = 0,
  ) {
    this.#withRoom = new OpenWaves((wave) => (this.#waves[wave]?.ids.length ?? 0) >= maxParallel);
    this.#needed = Math.max(1, Math.ceil(jobCount / maxParallel));
  }

  /** There is always a first wave, which may be empty. */
  get ids(): string[][] {
    return this.#waves.length > 0 ? this.#waves.map(({ ids }) => ids) : [[]];
  }

  add(job: Job, chances = NO_CHANCES): void {
    const { id, files, blocked_by } = job;
    const certain = [...chances].flatMap(([path, chance]) => (chance === 1 ? [this.#openWavesAt(path)] : []));
    const constraints = [this.#withRoom, ...files.map((entry) => this.#openWavesOf(entry)), ...certain];
    const openFrom = (from: number) => {
      let at = from;
      for (let tried = -1; tried !== at; ) {
        tried = at;
        for (const open of constraints) at = open.firstFrom(at);
      }
      return at;
    };
    const start = blocked_by.reduce((first, awaited) => Math.max(first, (this.#waveOf.get(awaited) ?? -1) + 1), 0);
    const at = this.#leastRisky(start, openFrom, chances);
    if (at > 0) this.deferred.push({ task_id: id, wave: at, reason: this.#whyLater(job, chances, start, at) });
    const wave = this.#waves[at] ?? { ids: [], entries: new Map<string, string>() };
    this.#waves[at] = wave;
    wave.ids.push(id);
    for (const entry of files) if (!wave.entries.has(entry)) wave.entries.set(entry, id);
    this.#waveOf.set(id, at);
    this.#risks.add(at, id, chances);
  }

  #leastRisky(start: number, openFrom: (wave: number) => number, chances: Chances): number {
    const reach = Math.max(Math.floor(STRETCH * this.#needed), LEAST_REACH, start + 2);
    let best = { wave: openFrom(start), cost: Infinity };
    for (let wave = best.wave; wave < reach; wave = openFrom(wave + 1)) {
      const delay = (COST_OF_LATENESS * wave) / this.#needed + (wave < this.#needed ? 0 : COST_OF_EXTRA_WAVE);
      if (delay >= best.cost) break;
      const cost = delay + (this.#risks.of(wave, chances)?.total ?? 0);
      if (cost < best.cost) best = { wave, cost };
    }
    return best.wave;
  }

  /** What kept a job out of the first wave that had room for it. */
  #whyLater({ files, blocked_by }: Job, chances: Chances, start: number, at: number): string {
    if (at === start) return `depends on task ${blocked_by.toSorted().find((id) => this.#waveOf.get(id) === at - 1)}`;
    const passed = this.#withRoom.firstFrom(start);
    const entries = this.#waves[passed]?.entries;
    if (passed < at) {
      for (const entry of files.toSorted()) {
        const rival = shared(this.rivals.get(entry), entries);
        if (rival === undefined) continue;
        const holder = `task ${entries?.get(rival)}`;
        return `claims ${entry}, ${rival === entry ? `which ${holder} claims too` : `and ${holder} claims ${rival}`}`;
      }
      const worst = this.#risks.of(passed, chances)?.worst;
      if (worst)
        return files.length > 0
          ? `claims ${worst.path}, which task ${worst.taskId} is likely to change`
          : `is likely to change ${worst.path}, as task ${worst.taskId} is`;
    }
    return `the earlier waves that it could join are full, at ${this.maxParallel} at once`;
  }

  #openWavesOf(entry: string): OpenWaves {
    const isClosed = (wave: number) => shared(this.rivals.get(entry), this.#waves[wave]?.entries) !== undefined;
    const open = this.#openTo.get(entry) ?? new OpenWaves(isClosed);
    this.#openTo.set(entry, open);
    return open;
  }

  #openWavesAt(path: string): OpenWaves {
    const open = this.#openToPath.get(path) ?? new OpenWaves((wave) => this.#risks.isCertain(wave, path));
    this.#openToPath.set(path, open);
    return open;
  }
}

/** The least entry that both hold, so that the order of the input does not show. */
function shared(a: ReadonlySet<string> | undefined, b: ReadonlyMap<string, string> | undefined): string | undefined {
  if (!a || !b) return undefined;
  const [smaller, larger] = a.size < b.size ? [a, b] : [b, a];
  let least: string | undefined;
  for (const entry of smaller.keys()) if (larger.has(entry) && (least === undefined || entry < least)) least = entry;
  return least;
}
